"""The catalogue, and the two ways into it: by name, and by the symbol that a document writes."""

import difflib
import re
import tomllib
from functools import cache
from pathlib import Path

from symbolic.errors import InputError
from symbolic.families.family import Family


@cache
def catalogue() -> tuple[Family, ...]:
    text = Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8")
    return tuple(Family(**entry) for entry in tomllib.loads(text)["family"])


def named(name: str) -> Family:
    """The family with this name or alias, whatever its case, spaces and hyphens."""
    families = {_name_key(known): family for family in catalogue() for known in (family.name, *family.aliases)}
    if family := families.get(_name_key(name)):
        return family
    nearest = difflib.get_close_matches(_name_key(name), families, n=1, cutoff=0.5)
    suggestion = f" Did you mean '{families[nearest[0]].name}'?" if nearest else ""
    raise InputError(f"no family is named '{name}'.{suggestion} `symbolic families` lists them.")


@cache
def written_as(symbol: str, arguments: int) -> tuple[Family, ...]:
    """What `symbol(...)` with so many arguments may mean, the standard parametrisation first. A name picks one."""
    fitting = [family for family in catalogue() if family.symbols and len(family.parameters) == arguments]
    by_symbol = tuple(family for family in fitting if _symbol_key(symbol) in map(_symbol_key, family.symbols))
    return by_symbol or tuple(
        family for family in fitting if len(symbol) > 1 and _name_key(symbol) == _name_key(family.name)
    )


def _name_key(name: str) -> str:
    return re.sub(r"[\s_,-]", "", name).casefold()


def _symbol_key(symbol: str) -> str:
    r"""Case tells single letters apart, Greek ones too: `t` and `T`, `\Gamma` and `\gamma`."""
    bare = re.sub(r"[\s{}-]", "", symbol)
    return bare if len(bare) == 1 or bare.startswith("\\") else bare.casefold()
