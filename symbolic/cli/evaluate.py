"""`symbolic eval`."""

import click

from symbolic.cli.derive import values_at
from symbolic.cli.output import emit
from symbolic.config import check_timeout

_NOT_FOUND = 3


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("latex")
@click.option("--given", multiple=True, metavar="LATEX", help=r"An assumption, such as 'X \sim \mathrm{Exp}(a)'.")
@click.option("--at", multiple=True, metavar="SYMBOL=NUMBER", help=r"A value, such as '\sigma^2=1.7'.")
@click.option("--timeout", default=10.0, show_default=True, metavar="SECONDS", help="Processor time for the search.")
@click.option("--format", "form", type=click.Choice(["text", "latex", "json"]), default="text", show_default=True)
def eval(latex: str, given: tuple[str, ...], at: tuple[str, ...], timeout: float, form: str) -> None:
    """Find the closed form of an expectation, a probability, a sum, an integral, a derivative or a limit.

    The exit status is 3 where neither a formula nor a number was found.
    """
    from symbolic.workers.worker import start_ahead

    start_ahead(["symbolic.deriving.judging.closed_forms"])
    from symbolic import deriving
    from symbolic.deriving.writing.data import result_as_json
    from symbolic.deriving.writing.document import evaluation_as_latex

    found = deriving.evaluate(latex, given, at=values_at(at), timeout=check_timeout(timeout, "--timeout"))
    emit(
        result_as_json(found)
        if form == "json"
        else evaluation_as_latex(found.asked, found)
        if form == "latex"
        else repr(found)
    )
    if found.formula is None and found.value is None:
        raise SystemExit(_NOT_FOUND)
