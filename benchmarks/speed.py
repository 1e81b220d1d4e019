"""Measures the speed targets side by side, as ratios to U, the time of `python -c "import sympy"`.

    python benchmarks/speed.py [CORPUS] [--text FILE] [--only ROW]...

CORPUS is a folder with `normal-bias-post.txt`, `book/`, `wild/` and `wild.json`, and FILE is one long text. The
rows that need them are skipped without them. A run has an empty cache, unless its row says "cached".
It needs Linux, to hold a run to one core or two, and an otherwise idle machine. It exits 1 if a target is missed.

It says how long each group of rows took. Expect about 20 minutes in all, most of it in `book`, `cores`, `wild` and
`server`.
"""

import argparse
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from typing_session import type_slips

from symbolic.families import catalogue

SYMBOLIC = ("-m", "symbolic")
CHECKED = (0, 1, 3)  # the exit statuses of a check that read its file
CORES = sorted(os.sched_getaffinity(0))


class Run(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    output: str


class Row(NamedTuple):
    work: str
    figure: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def holds(self) -> bool:
        return self.figure <= self.at_most if self.at_most else self.figure >= (self.at_least or 0)

    def __str__(self) -> str:
        target = f"at most {self.at_most:g}" if self.at_most else f"at least {self.at_least:g}"
        return f"{self.work:58} {self.figure:8.2f} {self.unit:3} {target:14} {'ok' if self.holds() else 'MISSED'}"


def python(*args: object, cores: int = 2, statuses: Container[int] = (0,), cache: str | None = None) -> Run:
    """Run Python afresh. A run that ends otherwise than expected is no measurement."""
    command = [sys.executable, *map(str, args)]
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **confined(cores, cache or empty)) as process:
            output = process.stdout.read()
            _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(ending) not in statuses:
        sys.exit(f"{' '.join(command)} ended with {os.waitstatus_to_exitcode(ending)}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def confined(cores: int, cache: str) -> dict[str, object]:
    environment = os.environ | {"SYMBOLIC_CACHE_DIR": cache}
    return {"env": environment, "preexec_fn": lambda: os.sched_setaffinity(0, CORES[:cores])}


def in_units(*args: object, repeats: int = 5, **options: object) -> float:
    """The median ratio to U, which is measured again beside each run."""
    return statistics.median(python(*args, **options).seconds / unit(1) for _ in range(repeats))


def unit(repeats: int = 5) -> float:
    return statistics.median(python("-c", "import sympy").seconds for _ in range(repeats))


def start(_: Path | None) -> Iterator[Row]:
    yield Row("symbolic --help", in_units(*SYMBOLIC, "--help"), "U", at_most=0.5)
    yield Row("symbolic derive normal", in_units(*SYMBOLIC, "derive", "normal"), "U", at_most=4)


def post(corpus: Path) -> Iterator[Row]:
    command = (*SYMBOLIC, "check", corpus / "normal-bias-post.txt")
    yield Row("the blog post, cold, with its fix", in_units(*command, statuses=[1]), "U", at_most=3.5)
    with tempfile.TemporaryDirectory() as cache:
        if "fix: " not in python(*command, statuses=[1], cache=cache).output:
            sys.exit("the blog post got no fix")
        yield Row("the blog post, cached", in_units(*command, statuses=[1], cache=cache), "U", at_most=1)


def book(corpus: Path) -> Iterator[Row]:
    command = (*SYMBOLIC, "check", corpus / "book", "--format=json")
    with tempfile.TemporaryDirectory() as cache:
        two = python(*command, statuses=[1], cache=cache)
        yield Row("the book, cold", two.seconds / unit(), "U", at_most=250)
        cached = python(*command, statuses=[1], cache=cache)
        yield Row("the book, cached", cached.seconds / unit(), "U", at_most=30)
    yield Row("the book, largest process", max(two.megabytes, cached.megabytes), "MB", at_most=400)
    if two.output != cached.output:
        sys.exit("the book's report differs when it comes from the cache")


def cores(corpus: Path) -> Iterator[Row]:
    command = (*SYMBOLIC, "check", *sorted((corpus / "book").glob("*.md"))[::4], "--format=json")
    one, two = (python(*command, statuses=CHECKED, cores=count) for count in (1, 2))
    yield Row("every fourth proof of the book, 2 cores against 1", one.seconds / two.seconds, "×", at_least=1.7)
    if one.output != two.output:
        sys.exit("the book's report differs between 1 core and 2")


def wild(corpus: Path) -> Iterator[Row]:
    entries = json.loads((corpus / "wild.json").read_text(encoding="utf-8"))
    paths = {entry["id"]: corpus / "wild" / entry["id"] / entry["run"] for entry in entries}
    runs = {name: python(*SYMBOLIC, "check", path, statuses=CHECKED) for name, path in paths.items()}
    slowest = max(runs, key=lambda name: runs[name].seconds)
    yield Row(f"the slowest public document ({slowest}), cold", runs[slowest].seconds / unit(), "U", at_most=60)
    yield Row("the public documents, largest process", max(run.megabytes for run in runs.values()), "MB", at_most=400)


def text(file: Path) -> Iterator[Row]:
    run = python(*SYMBOLIC, "check", file, statuses=CHECKED)
    yield Row(f"the long text ({file.name}), cold", run.seconds / unit(), "U", at_most=150)
    yield Row("the long text, largest process", run.megabytes, "MB", at_most=400)


def server(_: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        delays, megabytes = type_slips(500, **confined(2, cache))
    seconds, percentiles = unit(), statistics.quantiles(delays, n=100)
    yield Row("the server, from an edit to its mark: median", percentiles[49] / seconds, "U", at_most=1)
    yield Row("the same, 95th percentile", percentiles[94] / seconds, "U", at_most=4)
    yield Row("the server with its workers, after 500 edits", sum(megabytes), "MB", at_most=1024)
    yield Row("the same, largest process", max(megabytes), "MB", at_most=400)


def families(_: Path | None) -> Iterator[Row]:
    ratios = {family.name: in_units(*SYMBOLIC, "derive", family.name, repeats=1) for family in catalogue()}
    slowest = max(ratios, key=ratios.get)
    yield Row(f"derive, median of {len(ratios)} families", statistics.median(ratios.values()), "U", at_most=10)
    yield Row(f"derive, slowest family ({slowest})", ratios[slowest], "U", at_most=60)


def regression(_: Path | None) -> Iterator[Row]:
    small, large = _logistic(100_000), _logistic(1_000_000)
    yield Row("logistic regression, 100,000 rows and 10 covariates", small.seconds / unit(), "U", at_most=25)
    yield Row("  its memory", small.megabytes, "MB", at_most=500)
    yield Row("  ten times the rows", large.seconds / small.seconds, "×", at_most=12)


def _logistic(rows: int) -> Run:
    generator, places = random.Random(0), range(1, 11)
    predictor = " + ".join(["a", *(f"b_{{{k}}} x_{{i,{k}}}" for k in places)])
    with tempfile.TemporaryDirectory() as folder, Path(folder, "data.csv").open("w") as file:
        print("y", *(f"x{k}" for k in places), sep=",", file=file)
        for _ in range(rows):
            row = [round(generator.gauss(), 4) for _ in places]
            odds = math.exp(sum((k / 5 - 1) * x for k, x in zip(places, row, strict=True)))
            print(int(generator.random() < odds / (1 + odds)), *row, sep=",", file=file)
        file.flush()
        model = rf"y_i \sim \mathrm{{Bernoulli}}(1 / (1 + e^{{-({predictor})}}))"
        return python(*SYMBOLIC, "derive", "--model", model, "--data", file.name)


def length(_: Path | None) -> Iterator[Row]:
    short, long = _long_document(1_000), _long_document(10_000)
    yield Row("10,000 steps against 1,000: time", long.seconds / short.seconds, "×", at_most=12)
    yield Row("10,000 steps against 1,000: memory", long.megabytes / short.megabytes, "×", at_most=12)


def _long_document(steps: int) -> Run:
    """Every step is different, so that no cache makes the longer document cheaper."""
    total = r"\sum_{i=1}^N"
    chains = (
        rf"$${total} (x_i + {k}) = {total} x_i + {k} N = N \left({k} + \frac{{1}}{{N}} {total} x_i\right)$$"
        if k % 2
        else rf"$$(a + {k})^2 = (a + {k})(a + {k}) = a^2 + {2 * k} a + {k * k}$$"
        for k in range(steps // 2)
    )
    with tempfile.TemporaryDirectory() as folder:
        document = Path(folder, "long.md")
        document.write_text("\n\nNext,\n\n".join(chains), encoding="utf-8")
        run = python(*SYMBOLIC, "check", document, "--format=json")
    if (proved := json.loads(run.output)["summary"]["proved"]) != steps:
        sys.exit(f"only {proved} of the long document's {steps} steps were proved")
    return run


def variance(_: Path | None) -> Iterator[Row]:
    script = Path(__file__).with_name("variance.py")
    ours, stats, sparse = (float(python(script, way).output) for way in ("symbolic", "stats", "sparse"))
    yield Row("Var(σ²_MLE) for every N, against sympy.stats at N = 10", stats / ours, "×", at_least=100)
    yield Row("the same, against sparse polynomials at N = 20", sparse / ours, "×", at_least=1)


MEASURES = (start, post, families, regression, book, cores, wild, text, server, length, variance)
ROWS = {measure.__name__: measure for measure in MEASURES}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", type=Path)
    parser.add_argument("--text", type=Path)
    parser.add_argument("--only", action="append", choices=ROWS)
    args = parser.parse_args()
    python("-m", "compileall", "-q", Path(__file__).parents[1] / "symbolic")  # as an installed package is
    print(f"U = {unit():.3f} s; Python {sys.version.split()[0]}; {min(len(CORES), 2)} cores")
    missed = False
    for name in args.only or ROWS:
        source = args.text if name == "text" else args.corpus
        if name in ("post", "book", "cores", "wild", "text") and source is None:
            print(f"{name}: skipped, because its input was not named")
            continue
        began = time.monotonic()
        for row in ROWS[name](source):
            print(row, flush=True)
            missed |= not row.holds()
        print(f"({name}: {time.monotonic() - began:.0f} s)", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
