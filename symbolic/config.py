"""A project's settings: `[tool.symbolic]` in the nearest pyproject.toml above a document."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbolic.errors import InputError

DEFAULT_TIMEOUT = 20.0  # seconds of processor time for one step
MAX_TIMEOUT = 86400.0
_FILE = "pyproject.toml"
_LISTS = ("given", "macros", "exclude")
_KEYS = (*_LISTS, "timeout")


@dataclass(frozen=True, slots=True)
class Project:
    root: Path | None = None  # the folder of the settings; nothing outside it is read on a document's behalf
    given: tuple[str, ...] = ()
    macros: tuple[Path, ...] = ()
    exclude: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT

    @property
    def files(self) -> tuple[Path, ...]:
        """What a check reads on the project's behalf."""
        return (self.root / _FILE, *self.macros) if self.root else ()


def find_project(folder: Path) -> Project:
    """The settings for the documents in `folder`. The search ends at the top of a Git repository."""
    folder = Path(os.path.realpath(folder))
    for root in (folder, *folder.parents):
        table = _read_table(root / _FILE) if os.path.isfile(root / _FILE) else None
        if table is not None:
            return _project_from(table, root / _FILE)
        if os.path.exists(root / ".git"):
            break
    return Project()


def check_timeout(seconds: object, origin: str) -> float:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= MAX_TIMEOUT:
        raise InputError(f"{origin} must be a number of seconds, above 0 and at most {MAX_TIMEOUT:g}")
    return float(seconds)


def _read_table(file: Path) -> Any:
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{file}: {error}") from None
    return tools.get("symbolic") if isinstance(tools, dict) else None


def _project_from(table: object, file: Path) -> Project:
    origin = f"{file}: [tool.symbolic]"
    if not isinstance(table, dict):
        raise InputError(f"{origin} must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(f"{origin} has no setting '{key}'; it takes {', '.join(_KEYS)}")
        if key in _LISTS and not (isinstance(value, list) and all(isinstance(entry, str) for entry in value)):
            raise InputError(f"{origin} {key} must be a list of strings")
    return Project(
        root=file.parent,
        given=tuple(table.get("given", ())),
        macros=tuple(_macro_file(name, file.parent, origin) for name in table.get("macros", ())),
        exclude=tuple(table.get("exclude", ())),
        timeout=check_timeout(table.get("timeout", DEFAULT_TIMEOUT), f"{origin} timeout"),
    )


def _macro_file(name: str, root: Path, origin: str) -> Path:
    path = root / name
    if not os.path.isfile(path) or not path.resolve().is_relative_to(root):
        raise InputError(f"{origin} macros: '{name}' is not a file inside the project")
    return path
