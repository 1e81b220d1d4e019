"""`symbolic derive`, `symbolic simulate` and `symbolic families`."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symbolic.cli.output import check_target, emit, write_whole
from symbolic.config import check_timeout
from symbolic.errors import InputError

if TYPE_CHECKING:
    from symbolic.families import Family

_PICTURES = ("png", "pdf", "svg")
_FAMILY_OPTIONS = (
    click.argument("name", required=False),
    click.option("--density", metavar="LATEX", help="A density or mass function in x, in place of NAME."),
    click.option("--support", metavar="LATEX", help=r"Where it is not zero: 'x > 0', 'x \in \{0,1,\ldots\}'."),
    click.option("--estimate", multiple=True, metavar="LATEX", help="An unknown parameter; the others are known."),
    click.option("--given", multiple=True, metavar="LATEX", help=r"A parameter's domain, such as '\theta > 0'."),
    click.option("--at", multiple=True, metavar="SYMBOL=NUMBER", help=r"A value, such as '\sigma^2=1.7'."),
    click.option(
        "--timeout", default=10.0, show_default=True, metavar="SECONDS", help="Processor time for one result."
    ),
)


def _with_family(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_FAMILY_OPTIONS):
        command = option(command)
    return command


def _family(
    name: str | None, density: str | None, support: str | None, estimate: tuple[str, ...], given: tuple[str, ...]
) -> "Family":
    from dataclasses import replace

    from symbolic.families import Family, named

    if name is not None and density is None and support is None:
        family = named(name)
        return replace(family, estimate=estimate or family.estimate, given=(*family.given, *given))
    if name is not None:
        raise click.UsageError("give either NAME or --density with --support, not both")
    if density is None or support is None or not estimate:
        raise click.UsageError("give NAME (see `symbolic families`), or --density, --support and --estimate")
    return Family(density, support, estimate, given)


def _values(settings: tuple[str, ...]) -> dict[str, float]:
    values = {}
    for setting in settings:
        name, _, number = (part.strip() for part in setting.rpartition("="))
        if name in values:
            raise InputError(f"--at gives {name} a value twice")
        try:
            values[name] = float(Fraction(number) if "/" in number else number)
        except (ValueError, ArithmeticError):
            name = ""
        if not name:
            raise InputError(rf"--at '{setting}' is not SYMBOL=NUMBER, such as 'N=7' or '\sigma^2=1.7'")
    return values


@click.command()
@_with_family
@click.option("--data", type=click.Path(path_type=Path), metavar="FILE", help="A CSV file of observations.")
@click.option("--column", metavar="NAME", help="The column that holds the observations.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option(
    "--format", "form", type=click.Choice(["text", "latex", "markdown", "json"]), default="text", show_default=True
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def derive(
    at: tuple[str, ...],
    data: Path | None,
    column: str | None,
    header: bool | None,
    form: str,
    output: Path | None,
    timeout: float,
    **which: Any,
) -> None:
    """Derive the MLE of a distribution, with its bias, variance and information.

    NAME is one of `symbolic families`; with it, --estimate chooses among its parameters. The sample size is N.
    The formats latex and markdown write the whole derivation.
    """
    from symbolic import deriving
    from symbolic.deriving.writing import document, text
    from symbolic.deriving.writing.data import as_json

    inputs = [data] if data else []
    if output:
        check_target(output, inputs)
    derivation = deriving.derive(
        _family(**which),
        at=_values(at),
        data=data,
        column=column,
        header=header,
        timeout=check_timeout(timeout, "--timeout"),
    )
    writers = {"text": text.as_text, "latex": document.as_latex, "markdown": document.as_markdown, "json": as_json}
    emit(writers[form](derivation), output, inputs=inputs)


@click.command()
@_with_family
@click.option("--experiments", type=click.IntRange(min=1), default=10, show_default=True, help="How many samples.")
@click.option("--size", type=click.IntRange(min=1), default=100, show_default=True, help="Observations in each.")
@click.option("--seed", type=click.IntRange(min=0), default=1, show_default=True)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw to this PNG, PDF or SVG file.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
def simulate(
    at: tuple[str, ...],
    experiments: int,
    size: int,
    seed: int,
    plot: Path | None,
    form: str,
    timeout: float,
    **which: Any,
) -> None:
    """Repeat an experiment, and set its estimates beside what was derived.

    --at gives the true value of every parameter.
    """
    from symbolic import deriving
    from symbolic.deriving.writing.data import simulation_as_json
    from symbolic.deriving.writing.text import simulation_as_text

    picture_form = plot.suffix.lower().removeprefix(".") if plot else ""
    if plot:
        check_target(plot, ())
        if picture_form not in _PICTURES:
            raise InputError(f"cannot draw to {plot}: its name must end in .png, .pdf or .svg")
    simulation = deriving.simulate(
        _family(**which),
        _values(at),
        experiments=experiments,
        size=size,
        seed=seed,
        curves=plot is not None,
        timeout=check_timeout(timeout, "--timeout"),
    )
    if plot:
        from symbolic.deriving.writing.plot import picture

        write_whole(plot, picture(simulation, picture_form))
    emit(simulation_as_json(simulation) if form == "json" else simulation_as_text(simulation))


@click.command()
@click.option("--format", "form", type=click.Choice(["text", "json", "markdown"]), default="text", show_default=True)
def families(form: str) -> None:
    """List the distributions that are known by name.

    JSON gives their densities too. Markdown derives each one's MLE, bias and variance, and makes a table of them.
    """
    from symbolic.deriving.writing.data import catalogue_as_json
    from symbolic.deriving.writing.table import as_table
    from symbolic.deriving.writing.text import catalogue_as_text
    from symbolic.families import catalogue

    emit({"text": catalogue_as_text, "json": catalogue_as_json, "markdown": as_table}[form](catalogue()))
