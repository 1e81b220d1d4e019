"""The two things that a check asks of a worker, and what stands in for an answer that does not come."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from symbolic.checking.judge import judge
from symbolic.checking.results import FileReport, Judgement, Mistake, Verdict
from symbolic.checking.workers import Stopped, Worker

if TYPE_CHECKING:
    from symbolic.meaning import Question, Reading

_NUMERIC = (__name__, "symbolic.numeric")
ENGINES = (*_NUMERIC, "symbolic.exact")


def judge_within(question: Question, seconds: float, worker: Worker) -> Judgement:
    """Judge with both engines. Where that is stopped, the numeric one alone gets a budget of its own."""
    try:
        worker.load(ENGINES)
        return worker.call(judge, question, seconds=seconds)
    except Stopped as stop:
        cause = str(stop)
    try:
        worker.load(_NUMERIC)
        judgement = worker.call(_judge_numerically, question, seconds=seconds)
    except Stopped:
        return Judgement(Verdict.UNDECIDED, f"checking it {cause}")
    return replace(judgement, reason=f"{judgement.reason}; the search for a proof {cause}")


def _judge_numerically(question: Question) -> Judgement:
    return judge(question, exact=False)


def mend_within(mender: Callable[[int], Mistake], index: int, seconds: float, worker: Worker) -> Mistake:
    """`mender` is a `partial` of `mend_one`, the same for all of a file's mistakes, so that it is sent once."""
    worker.load(ENGINES)
    return worker.call(mender, index, seconds=seconds)


def mend_one(reading: Reading, report: FileReport, index: int) -> Mistake:
    from symbolic.repair import mend  # a clean document never loads it

    return mend(reading, report, index)
