"""The options of `symbolic check` and `symbolic prove`. What they do is in `checks`."""

from pathlib import Path

import click

from symbolic.config import DEFAULT_TIMEOUT, check_timeout


def _seconds(_: click.Context, __: click.Parameter, value: float | None) -> float | None:
    return None if value is None else check_timeout(value, "--timeout")


_given = click.option(
    "--given", multiple=True, metavar="LATEX", help=r"A statement to assume, such as 'x_i \sim N(\mu, \sigma^2)'."
)
_strict = click.option("--strict", is_flag=True, help="Exit with 3 unless every step is proved or assumed.")
_timeout = click.option(
    "--timeout",
    type=float,
    callback=_seconds,
    metavar="SECONDS",
    help=f"Processor time for one step.  [default: {DEFAULT_TIMEOUT:g}]",
)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@_given
@_strict
@click.option("--allow-empty", is_flag=True, help="Exit with 0, not 3, where nothing could be checked.")
@click.option("--explain", is_flag=True, help="List every step: how it was read, its assumptions, proof and values.")
@click.option("--format", "form", type=click.Choice(["text", "json", "html", "github"]), help="[default: text]")
@click.option("--diff", is_flag=True, help="Print the proved fixes as a patch for `git apply`.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file, not the terminal."
)
@click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Most worker processes.  [default: one a core]"
)
@_timeout
@click.option("--no-cache", is_flag=True, help="Judge everything afresh, and keep nothing.")
@click.option("--stdin-name", default="stdin.md", metavar="NAME", help="Name and format of `-`.  [default: stdin.md]")
def check(
    paths: tuple[str, ...],
    given: tuple[str, ...],
    strict: bool,
    allow_empty: bool,
    explain: bool,
    form: str | None,
    diff: bool,
    output: Path | None,
    jobs: int | None,
    timeout: float | None,
    no_cache: bool,
    stdin_name: str,
) -> None:
    """Check each step of the derivations in documents.

    PATH is a Markdown, text, TeX, R Markdown, Quarto, notebook or HTML file, a folder, or - for standard input.

    \b
    Exit status:
      0  nothing is refuted, and something was proved or tested
      1  a step is refuted
      2  wrong usage, or a file could not be read
      3  nothing could be checked, or --strict is not met
    """
    from symbolic.workers.serve import load
    from symbolic.workers.worker import start_ahead

    start_ahead(["symbolic.runs.parsing", "symbolic.documents.loading", "chardet", "markdown_it"])
    load(["symbolic.cli.checks"])
    from symbolic.cli import checks

    if diff and form:
        raise click.UsageError("--diff is a format of its own; leave out --format")
    work = checks.collect(paths, stdin_name, given, timeout, output)
    form = "diff" if diff else form or "text"
    outcome = checks.check(work, form, output, workers=jobs, cached=not no_cache, explain=explain, strict=strict)
    raise SystemExit(outcome.exit_status(strict=strict, allow_empty=allow_empty))


# A claim may start with a minus sign, so this command has no one-letter options.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("claim", metavar="LATEX")
@_given
@_strict
@click.option("--format", "form", type=click.Choice(["text", "json", "latex"]), default="text", show_default=True)
@_timeout
def prove(claim: str, given: tuple[str, ...], strict: bool, form: str, timeout: float | None) -> None:
    """Prove or refute one claim, written in LaTeX.

    LATEX is a relation or a chain of them. The givens are taken as complete. The exit status is that of `check`.
    """
    from symbolic.cli import checks

    raise SystemExit(checks.prove(claim, given, timeout, form).exit_status(strict=strict))
