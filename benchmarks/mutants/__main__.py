"""Removes each named rule in turn, and shows whether a test notices: `python benchmarks/mutants`.

One run of the tests records where each rule fires. A mutant then gets only those tests, in a forked process, until one
fails. A failure counts if it is an assertion's and the rule was reached. The exit status is 1 if any rule survives.
"""

import argparse
import gc
import multiprocessing
import os
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import pytest
import rules
from _pytest.runner import runtestprotocol
from rules import Rule, Switch

# These call the rules in the test's own process. A worker would load the package without the switches.
TESTS = [
    *(f"tests/{each}" for each in ("cases", "checking", "exact", "matrices", "meaning", "probability", "repair")),
    "--ignore=tests/exact/scalar",
]
Firings = dict[int, tuple[float, set[Rule]]]  # for each test: its processor time, and the rules that fire in it


class MutationRun:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, switch: Switch, named: set[Rule], only: list[str]) -> None:
        self.switch, self.named, self.only = switch, named, only
        self.tests: list[pytest.Item] = []
        self.killers: dict[Rule, str | None] = {}
        self._error: BaseException | None = None

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            pytest.exit("some tests could not be collected", 2)
        self.tests = session.items
        gc.freeze()  # or each child would copy all of its parent's memory
        firings = forked(self.record)
        fired = {rule for _, each in firings.values() for rule in each if rule.kind == "proof"}  # some are computed
        for rule in sorted(each for each in self.named | fired if not self.only or each.name in self.only):
            tests = sorted(self.priority(rule, k, seconds) for k, (seconds, each) in firings.items() if rule in each)
            killer = self.killers[rule] = forked(self.first_to_fail, rule, [k for *_, k in tests]) if tests else None
            print(f"{rule.kind:7}{rule.name:56}{killer or f'SURVIVED; it fires in {len(tests)} tests'}", flush=True)
        return True

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and not self._error:
            self._error = call.excinfo.value

    def priority(self, rule: Rule, test: int, seconds: float) -> tuple[bool, float, int]:
        """Those that name the rule come first, and then the quickest."""
        item = self.tests[test]
        return rule.name not in f"{item.name} {getattr(item, 'callspec', '')}", seconds, test

    def error_of(self, test: int) -> BaseException | None:
        self._error = None
        item = self.tests[test]
        runtestprotocol(item, log=False, nextitem=item.session)
        return self._error

    def record(self) -> Firings:
        firings = {}
        for test, item in enumerate(self.tests):
            self.switch.fired, start = set(), time.process_time()
            if error := self.error_of(test):
                print(f"{item.nodeid} is left out, since it does not pass as it is: {error!r}"[:300], flush=True)
            else:
                firings[test] = time.process_time() - start, self.switch.fired
        return firings

    def first_to_fail(self, rule: Rule, tests: list[int]) -> str | None:
        self.switch.removed, self.switch.fired = rule, set()
        for test in tests:
            if isinstance(self.error_of(test), AssertionError | pytest.fail.Exception) and rule in self.switch.fired:
                return self.tests[test].nodeid[:160]
        return None


_work: Callable[[], Any]


def _do_work() -> Any:
    return _work()


def forked(function: Callable[..., Any], *args: Any) -> Any:
    """So that no mutant sees what another has left in a cache."""
    global _work
    _work = lambda: function(*args)  # noqa: E731  (the child inherits it, since it cannot be pickled)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_do_work).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", default=[], metavar="RULE", help="remove only this rule")
    parser.add_argument("--list", action="store_true", help="only list the rules")
    options, tests = parser.parse_known_args()
    os.chdir(rules.ROOT)
    modules = rules.find()
    named = {rule for module in modules for rule in module.rules}
    if options.list:
        print("\n".join(f"{kind:7}{name}" for kind, name in sorted(named)))
        return 0
    run = MutationRun(rules.load(modules), named, options.only)
    pytest.main([*(tests or TESTS), "-qq", "--tb=no", "--disable-warnings", "--capture=no"], [run])
    total = Counter(rule.kind for rule in run.killers)
    noticed = Counter(rule.kind for rule, killer in run.killers.items() if killer)
    kinds = ", ".join(f"{kind} {noticed[kind]}/{count}" for kind, count in total.items())
    print(f"The tests notice {noticed.total()} of {total.total()} removals: {kinds}.")
    return int(not total or noticed != total)


if __name__ == "__main__":
    sys.exit(main())
