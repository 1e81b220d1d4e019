"""Workers are real processes here, and so are their faults. The calls are the standard library's, which pickle."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from symbolic.config import check_timeout
from symbolic.errors import InputError
from symbolic.workers import Crashed, Interrupted, OutOfTime, Worker, call_with_budget, close_idle_workers
from symbolic.workers.pool import Pool

STUCK = (pow, 9, 9**9)  # one call into C, which no signal handler of Python's could break into
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.close()


def pid_of(worker):
    return worker.call(os.getpid, seconds=None)


def test_a_warm_worker_is_used_again():
    first = call_with_budget(os.getpid, seconds=10)
    assert call_with_budget(os.getpid, seconds=10) == first != os.getpid()


def test_a_stuck_call_is_stopped_and_its_process_ended(worker):
    pid = pid_of(worker)
    with pytest.raises(OutOfTime, match=r"ran out of time \(0.05 s\)"):
        worker.call(*STUCK, seconds=0.05)
    assert not psutil.pid_exists(pid)
    assert worker.call(pow, 2, 5, seconds=10) == 32


def test_a_call_that_only_waits_is_stopped_too(worker):
    with pytest.raises(OutOfTime):
        worker.call(time.sleep, 600, seconds=0.01)


@posix
def test_waiting_for_a_busy_machine_does_not_use_up_the_budget(worker):
    assert worker.call(time.sleep, 0.6, seconds=0.4) is None


def test_a_library_that_hangs_while_loading_is_waited_for_once(worker, tmp_path, monkeypatch):
    (tmp_path / "hanging.py").write_text("import time\ntime.sleep(600)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("symbolic.workers.worker._LOADING_SECONDS", 0.5)
    for _ in range(2):
        with pytest.raises(OutOfTime, match="did not load"):
            worker.load(["hanging"])
        monkeypatch.setattr("symbolic.workers.worker._LOADING_SECONDS", 600)
    assert worker.call(pow, 2, 5, seconds=10) == 32


def test_a_worker_has_no_second_thread(worker):
    assert worker.call(threading.active_count, seconds=10) == 1


@posix
def test_a_worker_that_has_grown_large_is_replaced(worker):
    import resource

    inherited = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    first = pid_of(worker)
    worker.call(exec, f"b'x' * {inherited + 300 * 2**20}", seconds=60)
    assert pid_of(worker) != first


def test_a_budget_holds_from_a_thread():
    with ThreadPoolExecutor(1) as threads, pytest.raises(OutOfTime):
        threads.submit(call_with_budget, *STUCK, seconds=0.05).result()


def test_a_crash_costs_one_call(worker):
    with pytest.raises(Crashed, match="crashed"):
        worker.call(os._exit, 1, seconds=10)
    assert worker.call(pow, 2, 5, seconds=10) == 32


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_running_out_of_memory_costs_one_call(worker):
    with pytest.raises(Crashed, match="ran out of memory"):
        worker.call(bytes, 5 * 2**30, seconds=10)
    assert worker.call(pow, 2, 5, seconds=10) == 32


def test_a_worker_that_died_while_idle_costs_nothing():
    process = psutil.Process(call_with_budget(os.getpid, seconds=10))
    process.kill()
    while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
        time.sleep(0.01)
    assert call_with_budget(pow, 2, 5, seconds=10) == 32


def test_an_exception_is_described_and_an_input_error_passes_through(worker):
    with pytest.raises(Crashed, match=r"bug of ours \(ZeroDivisionError"):
        worker.call(divmod, 1, 0, seconds=10)
    with pytest.raises(InputError, match="patience must be"):
        worker.call(check_timeout, -1, "patience", seconds=10)


def test_what_a_call_prints_does_not_garble_its_answer(worker):
    assert worker.call(os.write, 1, b"noise", seconds=10) == 5


def test_a_function_is_remembered_only_as_long_as_its_process(worker):
    square = partial(pow, exp=2)
    assert [worker.call(square, n, seconds=10) for n in (2, 3)] == [4, 9]
    with pytest.raises(Crashed):
        worker.call(os._exit, 1, seconds=10)
    assert worker.call(square, 4, seconds=10) == 16


def test_a_worker_keeps_to_one_blas_thread(worker):
    assert worker.call(os.getenv, "OPENBLAS_NUM_THREADS", seconds=10) == "1"


def test_modules_in_the_working_folder_are_not_imported(worker, tmp_path, monkeypatch):
    (tmp_path / "colorsys.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry not in ("", ".")])
    worker.load(["colorsys"])
    assert worker.call(pow, 2, 5, seconds=10) == 32


@pytest.mark.parametrize("method", ["spawn", pytest.param("fork", marks=posix)])
def test_a_script_needs_no_main_guard(tmp_path, method):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing\n"
        "from symbolic.workers import OutOfTime, call_with_budget\n"
        f"multiprocessing.set_start_method({method!r})\n"
        "print('start')\n"
        "try:\n"
        "    call_with_budget(pow, 9, 9**9, seconds=0.05)\n"
        "except OutOfTime:\n"
        "    print(call_with_budget(pow, 2, 5, seconds=10))\n"
    )
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["start", "32"], "")


@posix
def test_a_forked_child_gets_a_worker_of_its_own():
    code = (
        "import os\n"
        "from symbolic.workers import call_with_budget as call\n"
        "first = call(os.getpid, seconds=10)\n"
        "if os.fork() == 0:\n"
        "    print(call(os.getpid, seconds=10) != first)\n"
        "else:\n"
        "    os.wait()\n"
        "    print(call(os.getpid, seconds=10) == first)\n"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120).split() == ["True", "True"]


def test_a_worker_that_is_stuck_in_c_ends_when_its_parent_is_killed():
    code = (
        "import os\n"
        "from symbolic.workers import call_with_budget as call\n"
        "print(call(os.getpid, seconds=10), flush=True)\n"
        "call(pow, 9, 9**9, seconds=120)\n"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        idle = child.cpu_times().user
        while child.cpu_times().user < idle + 0.1:
            time.sleep(0.02)
        parent.kill()
    deadline = time.monotonic() + 60
    while is_alive(child) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_alive(child)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_pool_starts_no_worker_without_work_and_one_for_little(monkeypatch):
    monkeypatch.setattr("symbolic.workers.pool._PATIENCE", 600)
    close_idle_workers()
    before = set(psutil.Process().children())
    with Pool(8):
        pass
    assert set(psutil.Process().children()) <= before
    with Pool(8) as pool:
        pids = [pool.submit(pid_of) for _ in range(10)]
        assert len({pid.result() for pid in pids}) == 1


def test_a_pool_adds_a_worker_when_tasks_have_to_wait(monkeypatch):
    monkeypatch.setattr("symbolic.workers.pool._PATIENCE", 0.05)
    both = threading.Barrier(2, timeout=60)
    with Pool(2) as pool:
        pids = [pool.submit(lambda worker: (both.wait(), pid_of(worker))[1]) for _ in range(2)]
        assert len({pid.result() for pid in pids}) == 2


def test_a_dropped_task_is_not_started_or_is_stopped_and_the_pool_goes_on(monkeypatch):
    monkeypatch.setattr("symbolic.workers.pool._GRACE", 0.01)
    begun = threading.Event()
    with Pool(1) as pool:
        running = pool.submit(lambda worker: (begun.set(), worker.call(time.sleep, 600, seconds=600)))
        waiting, wanted = pool.submit(pid_of), pool.submit(lambda worker: worker.call(pow, 2, 5, seconds=10))
        assert begun.wait(60)
        pool.drop(waiting)
        pool.drop(running)
        assert wanted.result(60) == 32
    assert waiting.cancelled()
    assert isinstance(running.exception(), Interrupted)


def test_leaving_a_pool_ends_the_calls_under_way():
    pids, begun = [], threading.Event()

    def endless(worker):
        pids.append(pid_of(worker))
        begun.set()
        worker.call(time.sleep, 600, seconds=600)

    with Pool(1) as pool:
        future = pool.submit(endless)
        assert begun.wait(60)
    assert not psutil.pid_exists(pids[0])
    assert isinstance(future.exception(60), Interrupted)
