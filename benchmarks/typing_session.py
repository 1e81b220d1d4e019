"""Plays an editor to `symbolic server`: slips are typed into a long document, and each one's mark is timed."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

TOTAL = r"\sum_{i=1}^N"
OPENING = r"Let $x_i \sim \mathcal{N}(\mu, \sigma^2)$ be independent, for $i = 1, \dots, N$."


def chain(k: int) -> list[str]:
    """The lines of one display with three steps. No two displays are alike."""
    rows = [
        [
            rf"\mathrm{{Var}}\left({TOTAL} {k} x_i\right) &= {TOTAL} \mathrm{{Var}}({k} x_i)",
            rf"&= {TOTAL} {k * k} \sigma^2",
            rf"&= {k * k} N \sigma^2",
        ],
        [
            rf"E[(x_1 + {k})^2] &= E[x_1^2 + {2 * k} x_1 + {k * k}]",
            rf"&= E[x_1^2] + {2 * k} \mu + {k * k}",
            rf"&= \sigma^2 + (\mu + {k})^2",
        ],
        [
            rf"\frac{{d}}{{dt}} \log((t^2 + {k})^3) &= 3 \frac{{d}}{{dt}} \log(t^2 + {k})",
            rf"&= 3 \frac{{2t}}{{t^2 + {k}}}",
            rf"&= \frac{{6t}}{{t^2 + {k}}}",
        ],
    ][k % 3]
    return ["", "Next,", "$$", r"\begin{aligned}", rows[0] + r" \\", rows[1] + r" \\", rows[2], r"\end{aligned}", "$$"]


class Session:
    def __init__(self, server: subprocess.Popen, uri: str) -> None:
        self.server, self.uri, self.version = server, uri, 0

    def send(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def wait_for(self, method: str | None) -> dict:
        while True:
            headers = dict(line.split(b": ") for line in iter(lambda: self.server.stdout.readline().strip(), b""))
            message = json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))
            if message.get("method") == method:
                return message.get("params")

    def change(self, lines: list[str]) -> None:
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": "\n".join(lines)}]})

    def marked_lines(self) -> list[int]:
        """Wait for the first marks on the present text."""
        while True:
            published = self.wait_for("textDocument/publishDiagnostics")
            errors = [each for each in published["diagnostics"] if each["severity"] == 1]
            if published.get("version") == self.version and errors:
                return [each["range"]["start"]["line"] for each in errors]


def type_slips(edits: int, **options: object) -> tuple[list[float], list[float]]:
    """The seconds from each edit to its mark, and then the megabytes of the server and of each worker.

    An edit changes one row, as soon as the last slip has been marked. Each slip is new, and every fifth edit mends
    the row instead. The author then waits until the document is all proved, and goes to another row.
    """
    lines = [OPENING, *(line for k in range(2, 102) for line in chain(k))]
    rows = [number for number, line in enumerate(lines) if line.startswith("&=") and line.endswith("\\\\")]
    chance, delays = random.Random(1), []
    command = [sys.executable, "-m", "symbolic", "server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, **pipes, **options) as server:
        session = Session(server, Path(folder, "notes.md").as_uri())
        session.send("initialize", {"processId": None, "rootUri": None, "capabilities": {}}, id=1)
        session.wait_for(None)
        item = {"uri": session.uri, "languageId": "markdown", "version": 0, "text": "\n".join(lines)}
        session.send("textDocument/didOpen", {"textDocument": item})
        if "(300 proved)" not in (summary := session.wait_for("$/symbolic/checked")["summary"]):
            sys.exit(f"the server's document is not all proved: {summary}")
        for first in range(1, edits + 1, 5):
            row = chance.choice(rows)
            for edit in range(first, first + 4):
                start = time.perf_counter()
                session.change([*lines[:row], lines[row].replace("&=", f"&= {edit} +"), *lines[row + 1 :]])
                if (marked := session.marked_lines()) not in ([row], [row + 1]):
                    sys.exit(f"a slip in line {row + 1} was marked in lines {[line + 1 for line in marked]}")
                delays.append(time.perf_counter() - start)
            session.change(lines)
            while "(300 proved)" not in session.wait_for("$/symbolic/checked")["summary"]:
                pass
        processes = [psutil.Process(server.pid), *psutil.Process(server.pid).children()]
        return delays, [process.memory_info().rss / 2**20 for process in processes]
