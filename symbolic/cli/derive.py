"""`symbolic derive`, `symbolic simulate` and `symbolic families`."""

import re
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

_WHICH = ("name", "density", "support", "estimate", "given")
_PICTURES = ("png", "pdf", "svg")
_FAMILY_OPTIONS = (
    click.argument("name", required=False),
    click.option("--density", metavar="LATEX", help="A density or mass function in x, in place of NAME."),
    click.option("--support", metavar="LATEX", help=r"Where it is not zero: 'x > 0', 'x \in \{0,1,\ldots\}'."),
    click.option("--estimate", multiple=True, metavar="LATEX", help="An unknown parameter; the others are known."),
    click.option("--given", multiple=True, metavar="LATEX", help=r"A parameter's domain, such as '\theta > 0'."),
    click.option("--at", multiple=True, metavar="SYMBOL=NUMBER", help=r"A value, such as '\sigma^2=1.7'."),
    click.option("--target", multiple=True, metavar="LATEX", help=r"A function of the parameters: 'e^{-\lambda}'."),
    click.option("--estimator", multiple=True, metavar="LATEX", help=r"Your own estimator of it: '2 \bar{x}'."),
    click.option("--method", type=click.Choice(["mle", "moments"]), default="mle", help="Also match moments."),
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
        raise click.UsageError(
            "give NAME (see `symbolic families`), or --model, or --density, --support and --estimate"
        )
    return Family(density, support, estimate, given)


def values_at(settings: tuple[str, ...]) -> dict[str, float]:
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
@click.option(
    "--model", metavar="LATEX", help=r"A law with covariates, in place of NAME: 'y_i \sim \mathrm{Exp}(b t_i)'."
)
@click.option("--prior", metavar="LATEX", help=r"For a posterior: '\lambda \sim \mathrm{Gamma}(a, b)'.")
@click.option("--data", type=click.Path(path_type=Path), metavar="FILE", help="A CSV file of observations.")
@click.option(
    "--column", multiple=True, metavar="[LETTER=]NAME", help="The column of the observations, or of a letter."
)
@click.option("--observed", metavar="NAME", help="The column that is 1 for an event and 0 for a right-censored time.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option(
    "--format", "form", type=click.Choice(["text", "latex", "markdown", "json"]), default="text", show_default=True
)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--sections", default="", metavar="LIST", help="Write only these, such as model,maximum,bias.")
@click.option("--letters", default="", metavar="LIST", help="Write in these letters, such as n,X_i.")
@click.option("--fragment", is_flag=True, help="Write no preamble or title, for pasting into a document.")
def derive(
    form: str, output: Path | None, sections: str, letters: str, fragment: bool, model: str | None, **options: Any
) -> None:
    """Derive the MLE of a distribution or a model, with its bias, variance and information.

    NAME is one of `symbolic families`; with it, --estimate chooses among its parameters. The sample size is N.
    The formats latex and markdown write the whole derivation.
    """
    _start_worker()
    from symbolic import deriving
    from symbolic.deriving.writing import document, text
    from symbolic.deriving.writing.data import as_json

    inputs = [options["data"]] if options["data"] else []
    if output:
        check_target(output, inputs)
    if not inputs and (options["column"] or options["header"] is not None):
        raise click.UsageError("--column and --header speak of a file: give it with --data")
    if form in ("text", "json") and (sections or letters or fragment):
        raise click.UsageError("--sections, --letters and --fragment need --format latex or --format markdown")
    style = document.DocumentStyle(_listed(sections), _listed(letters), fragment)
    which = {key: options.pop(key) for key in _WHICH}
    if model and any(which[key] for key in ("name", "density", "support")):
        raise click.UsageError("give either --model, or NAME or --density, not both")
    family = deriving.Model(model, which["estimate"], which["given"]) if model else _family(**which)
    options |= {"at": values_at(options["at"]), "column": _columns(options["column"])}
    check_timeout(options["timeout"], "--timeout")
    derivation = deriving.derive(family, **options)
    if form in ("text", "json"):
        emit(as_json(derivation) if form == "json" else text.as_text(derivation), output, inputs=inputs)
    else:
        emit((document.as_latex if form == "latex" else document.as_markdown)(derivation, style), output, inputs=inputs)


def _listed(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def _columns(settings: tuple[str, ...]) -> dict[str, str]:
    """A letter is short, so that a column's own name may hold an equals sign."""
    found = [re.fullmatch(r"(?:(\\?[A-Za-z]\w*?(?:_\{\w+\})?)=)?(.*)", each, re.DOTALL) for each in settings]
    columns = {each[1] or "": each[2] for each in found if each}
    if len(columns) < len(settings):
        raise InputError("--column names two columns for one letter")
    return columns


def _start_worker() -> None:
    """Its imports then overlap those of this process."""
    from symbolic.workers.worker import start_ahead

    start_ahead(["symbolic.deriving.judging.judge", "symbolic.deriving.judging.preparing"])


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
    **options: Any,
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
        _family(**{key: options.pop(key) for key in _WHICH}),
        values_at(at),
        experiments=experiments,
        size=size,
        seed=seed,
        curves=plot is not None,
        timeout=check_timeout(timeout, "--timeout"),
        **options,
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
