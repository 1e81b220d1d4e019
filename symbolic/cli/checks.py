"""Runs `symbolic check` and `symbolic prove`, and sends what they find to the chosen format."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from symbolic.checking.outcome import Outcome
from symbolic.cli.output import check_target, emit, wants_colour
from symbolic.cli.progress import Watcher
from symbolic.cli.targets import is_report, refuse_document
from symbolic.documents import decode
from symbolic.documents.limits import MAX_FILE_BYTES
from symbolic.errors import InputError
from symbolic.report import github, words
from symbolic.report.data import as_json
from symbolic.report.diff import as_patch
from symbolic.report.latex import as_latex
from symbolic.report.plain import printable
from symbolic.report.text import Text
from symbolic.runs.jobs import Job, claim_job, file_jobs, text_job
from symbolic.runs.runner import run


def collect(
    paths: Sequence[str], stdin_name: str, given: Sequence[str], timeout: float | None, output: Path | None
) -> list[Job]:
    named = [Path(path) for path in paths if path != "-"]
    jobs = file_jobs(named, given, timeout)
    if "-" in paths:
        text = decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b"", "standard input")
        jobs.append(text_job(text, stdin_name, given, timeout))
    if output:
        if is_report(output):  # an earlier report in a folder that is checked is no document
            jobs = [job for job in jobs if Path(job.path).absolute() != output.absolute()]
        check_target(output, [*named, *(path for job in jobs for path in (Path(job.path), *job.settings))])
        refuse_document(output)
    return jobs


def check(
    jobs: Sequence[Job],
    form: str,
    output: Path | None,
    *,
    workers: int | None,
    cached: bool,
    explain: bool,
    strict: bool,
) -> Outcome:
    text = Text(colour=output is None and wants_colour(), explain=explain, strict=strict)
    streams = form == "text" and output is None
    with Watcher(len(jobs), text.file if streams else None) as watcher:
        outcome = run(jobs, workers=workers, cached=cached, listener=watcher)
    if output and outcome.interrupted:
        _summarise(outcome)
        click.echo(printable(f"nothing was written to {output}"), err=True)
        return outcome
    rest: str | bytes
    if form == "text":
        rest = text.summary(outcome) if streams else text.outcome(outcome)
    elif form == "github":
        rest = github.annotations(outcome, strict=strict) + text.summary(outcome)
    elif form == "json":
        rest = as_json(outcome)
    elif form == "html":
        rest = _page(outcome)
    else:
        rest = _patch(outcome, shown=output is None)
    emit(rest, output, inputs={formula.source.path for file in outcome.files for formula in file.formulas})
    if not jobs:
        click.echo("note: no documents were found", err=True)
    if output or form in ("html", "diff"):
        _summarise(outcome)
    return outcome


def prove(claim: str, given: Sequence[str], timeout: float | None, form: str) -> Outcome:
    outcome = run([claim_job(claim, words.CLAIM, given, timeout)], workers=1)
    for file in outcome.files:  # none after an early Ctrl-C
        if file.error:
            raise InputError(file.error)
        if form == "json":
            emit(as_json(outcome, claim=True))
        else:
            emit(as_latex(file) if form == "latex" else Text(colour=wants_colour()).claim(file))
    return outcome


def _page(outcome: Outcome) -> str:
    from symbolic.report.page import as_page  # loads latex2mathml

    return as_page(outcome)


def _patch(outcome: Outcome, shown: bool) -> str | bytes:
    patch, remarks = as_patch(outcome)
    for remark in remarks:
        click.echo(printable(remark), err=True)
    if shown and sys.stdout.isatty():  # a patch must be exact, but not where it could steer a terminal
        return "\n".join(map(printable, patch.decode(errors="replace").split("\n")))
    return patch


def _summarise(outcome: Outcome) -> None:
    """For the terminal, where the report itself has gone elsewhere."""
    errors = (Text().file(file) for file in outcome.files if file.error)
    click.echo("".join(errors) + words.summary(outcome), err=True)
