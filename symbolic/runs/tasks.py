"""The three things that a check asks of a worker, and what stands in for an answer that does not come."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from symbolic.checking.judge import judge
from symbolic.checking.outcome import PROOF_STOPPED
from symbolic.checking.results import FileReport, Judgement, Mistake, Verdict
from symbolic.config import Project
from symbolic.documents import read_text
from symbolic.meaning import Question, Reading, read_document
from symbolic.workers import Stopped, Worker

_NUMERIC = (__name__, "symbolic.numeric")
ENGINES = (*_NUMERIC, "symbolic.exact")
_READING_SECONDS = 120.0  # for a whole document, at least
_CHARACTERS_A_SECOND = 2000


def read_within(text: str, path: str, suffix: str, project: Project, given: Sequence[str], worker: Worker) -> Reading:
    seconds = max(_READING_SECONDS, len(text) // _CHARACTERS_A_SECOND, project.timeout)
    return worker.call(_read, os.getcwd(), text, path, suffix, project, given, seconds=seconds)


def _read(folder: str, text: str, path: str, suffix: str, project: Project, given: Sequence[str]) -> Reading:
    os.chdir(folder)  # a warm worker may have been started elsewhere
    document = read_text(text, path, suffix, root=project.root, macro_files=project.macros)
    return read_document(document, [*project.given, *given])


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
    return replace(judgement, reason=f"{judgement.reason}; {PROOF_STOPPED} {cause}")


def _judge_numerically(question: Question) -> Judgement:
    return judge(question, exact=False)


def mend_within(mender: Callable[[int], Mistake], index: int, seconds: float, worker: Worker) -> Mistake:
    """`mender` is a `partial` of `mend_one`, the same for all of a file's mistakes, so that it is sent once."""
    worker.load(ENGINES)
    return worker.call(mender, index, seconds=seconds)


def mend_one(reading: Reading, report: FileReport, index: int) -> Mistake:
    from symbolic.repair import mend  # a clean document never loads it

    return mend(reading, report, index)
