"""The `symbolic` command. Its modules import the mathematics inside each command, so that --help is quick."""

import sys
from importlib import import_module
from typing import Any

import click

from symbolic import __version__
from symbolic.cli.output import complain
from symbolic.errors import InputError

_COMMANDS = {
    "check": "check",
    "prove": "check",
    "eval": "evaluate",
    "derive": "derive",
    "simulate": "derive",
    "families": "derive",
    "server": "server",
}
_BAD_INPUT, _INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"symbolic.cli.{_COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            if sys.stdout is None:
                raise InputError("standard output is closed")
            return super().invoke(ctx)
        except InputError as error:
            complain(str(error))
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:  # click would exit with 1, which says that a step is refuted
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands)
@click.version_option(__version__, prog_name="symbolic")
def main() -> None:
    """Verify written statistical derivations, and derive estimators from a density."""
