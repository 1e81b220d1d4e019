"""Trees of plain values and our own dataclasses: their digests, and their JSON. No field is known here by name."""

import json
import sys
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache
from hashlib import blake2b
from pathlib import PurePath
from typing import Any, TypeVar

T = TypeVar("T")
Memo = dict[int, tuple[object, str]]  # by id; each object is kept alive, so that its id stays its own

_PLAIN = (str, int, bool, float, type(None))
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "list": list, "frozenset": frozenset, "dict": dict}


class Unstorable(Exception):
    """A value that has no digest or no JSON, or JSON that is no value. Such a thing is just not cached."""


class Digest:
    """A key that only equal values share."""

    def __init__(self, *values: object, memo: Memo | None = None) -> None:
        """Digests of values that have parts in common are quicker with one `memo`, but then `shared` is not whole."""
        self._memo = {} if memo is None else memo
        self.shared: list[object] = []  # the objects met that are equal only to themselves, in order
        self.key = _hashed(self._spelled(values).encode())

    def _spelled(self, value: Any) -> str:
        kind: Any = type(value)
        if kind is tuple or kind is list:
            return f"({','.join(map(self._spelled, value))})" if value else "()"
        if kind in _PLAIN:
            return hex(value) if kind is int else ascii(value)  # a very long number has no decimal spelling
        if seen := self._memo.get(id(value)):
            return seen[1]
        if (names := _fields(kind)) is None:
            spelled = self._spelled_otherwise(value)
        else:
            parts = ",".join([self._spelled(getattr(value, name)) for name in names])
            spelled = "#" + _hashed(f"{_name(kind)}({parts})".encode()).hex()
            if kind.__eq__ is object.__eq__:
                self.shared.append(value)
        self._memo[id(value)] = value, spelled
        return spelled

    def _spelled_otherwise(self, value: object) -> str:
        match value:
            case Enum():
                return f"{_name(value.__class__)}.{value.name}"
            case Fraction():
                return f"{value.numerator:x}/{value.denominator:x}"
            case frozenset() | set():
                return f"{{{','.join(sorted(map(self._spelled, value)))}}}"
            case Mapping():
                return f"dict{self._spelled(list(value.items()))}"
            case array():
                return f"array {value.typecode}{_hashed(value.tobytes()).hex()}"
            case tuple():
                return f"{_name(value.__class__)}{self._spelled(tuple(value))}"
            case range() | bytes() | PurePath():
                return ascii(value)
        raise Unstorable(type(value))


def to_json(value: object, shared: Sequence[object] = ()) -> bytes:
    """The objects in `shared` are written as references; the reader must bring the same ones."""
    places = {id(each): place for place, each in enumerate(shared)}

    def written(part: Any) -> object:
        kind: Any = type(part)
        if kind in _PLAIN:
            return part
        if id(part) in places:
            return ["shared", places[id(part)]]
        if kind in _COLLECTIONS.values():
            return [kind.__name__, *map(written, part.items() if kind is dict else part)]
        if kind is Fraction:
            return ["fraction", part.numerator, part.denominator]
        if isinstance(part, Enum):
            return [_name(kind), written(part.value)]
        if (names := _fields(kind)) is None or kind.__eq__ is object.__eq__:
            raise Unstorable(kind)
        return [_name(kind), *(written(getattr(part, name)) for name in names)]

    try:
        return json.dumps(written(value), separators=(",", ":")).encode()
    except (ValueError, RecursionError) as error:
        raise Unstorable(error) from None


def from_json(data: bytes, expected: type[T], shared: Sequence[object] = ()) -> T:
    """It builds only our own dataclasses and enums, and imports nothing."""
    makers: dict[str, Any] = {"shared": shared.__getitem__, "fraction": Fraction}

    def read(part: Any) -> Any:
        if type(part) is not list:
            return part
        name, *parts = map(read, part)
        if name in _COLLECTIONS:
            return _COLLECTIONS[name](parts)
        if name in makers:
            return makers[name](*parts)
        kind = _class(name)
        return kind(*parts) if issubclass(kind, Enum) else kind(**dict(zip(_fields(kind) or (), parts, strict=True)))

    try:
        value = read(json.loads(data))
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise Unstorable(error) from None
    if not isinstance(value, expected):
        raise Unstorable(type(value))
    return value


def _hashed(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


@cache
def _fields(kind: Any) -> tuple[str, ...] | None:
    return tuple(field.name for field in fields(kind) if field.init) if is_dataclass(kind) else None


@cache
def _name(kind: Any) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


@cache
def _class(name: str) -> Any:
    module, _, qualified = name.partition(":")
    kind = getattr(sys.modules[module], qualified)
    if not (kind.__module__.startswith("symbolic.") and (issubclass(kind, Enum) or is_dataclass(kind))):
        raise LookupError(name)
    return kind
