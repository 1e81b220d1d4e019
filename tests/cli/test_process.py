"""The command as a process: what it loads, and how it meets signals, pipes and terminals."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

COMMAND = [sys.executable, "-m", "symbolic"]
FALSE = "$$(a+b)(a-b) = a^2 + b^2$$\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


@pytest.mark.parametrize("args", [["-c", "import symbolic"], ["-m", "symbolic", "--help"]])
def test_starting_loads_nothing_heavy(args):
    done = subprocess.run([sys.executable, "-X", "importtime", *args], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "symbolic" in loaded
    assert loaded.isdisjoint({"sympy", "numpy", "scipy", "mpmath", "rich", "matplotlib", "latex2mathml"})


@posix
def test_ctrl_c_prints_what_was_found_and_leaves_no_process(tmp_path):
    (tmp_path / "first.md").write_text(FALSE)
    (tmp_path / "long.md").write_text(
        "\n\nAlso\n\n".join(f"$$E[(X+{k})^3] = E[(X+{k})^2 X] + {k} E[(X+{k})^2]$$" for k in range(300))
    )
    with subprocess.Popen(
        [*COMMAND, "check", "first.md", "long.md", "--jobs=2"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        assert process.stdout.readline().startswith("first.md:1:")  # printed while the run goes on
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        rest, errors = process.stdout.read(), process.stderr.read()
    assert (process.returncode, errors) == (130, "")
    assert rest.splitlines()[-1].startswith("interrupted; ")
    assert ": 1 mistake" in rest.splitlines()[-1]
    assert workers
    assert not any(worker.is_running() for worker in workers)


@posix
def test_a_closed_pipe_prints_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "check", "-"], input=b"Only words.", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_colour_and_a_progress_bar(no_colour):
    code = "import symbolic.cli.progress as p, symbolic.cli as c; p._QUIET = 0; c.main()"
    ours, theirs = os.openpty()
    subprocess.run(
        [sys.executable, "-c", code, "check", "-"],
        input=b"Only words.",
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": no_colour},
    )
    os.write(theirs, b"END")
    shown = b""
    while not shown.endswith(b"END"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"/1 files" in shown
    assert (b"\x1b[1mnothing was checked" in shown) == (not no_colour)
