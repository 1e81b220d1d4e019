"""The value of a term in the entries of a sample, for many samples at once."""

from collections.abc import Callable

import numpy as np

from symbolic.deriving.findings import MEDIAN
from symbolic.deriving.inputs.problem import INDEX, SIZE
from symbolic.deriving.numerics.density import Array, Columns, Values, evaluated
from symbolic.terms import Bind, Binder, Call, Term, Var, build, free_names, map_children, sequence_names

_REDUCTIONS: dict[Binder, tuple[Callable[..., Array], float]] = {
    Binder.SUM: (np.sum, 0.0),
    Binder.PRODUCT: (np.prod, 1.0),
    Binder.MAXIMUM: (np.max, -np.inf),
    Binder.MINIMUM: (np.min, np.inf),
}


def statistic(term: Term, columns: Columns, at: Values) -> Array:
    """One value for each sample. A column with two axes holds one sample in each of its own columns."""
    tables = {letter: column.reshape(len(column), -1) for letter, column in columns.items()}
    with np.errstate(all="ignore"):
        value = _Samples(tables, at).value(term, {}, 0)
    return np.broadcast_to(value, max(table.shape[1:] for table in tables.values()))


def of_sample(term: Term, columns: Columns, at: Values) -> float:
    return float(statistic(term, columns, at)[0])


class _Samples:
    """Each open index has an axis of its own, before the one that counts the samples."""

    def __init__(self, tables: Columns, at: Values) -> None:
        self._tables, self._size = tables, len(next(iter(tables.values())))
        self._at = {**at, "N": float(self._size)}
        self._closed: dict[Term, Array] = {}

    def value(self, term: Term, indices: Columns, depth: int) -> Array:
        values = {**self._at, **indices}

        def plain(part: Term) -> Term:
            if not sequence_names(part):
                return part
            if not isinstance(part, Var | Bind | Call):
                return map_children(part, plain)
            name = f"#{len(values)}"
            values[name] = self._part(part, indices, depth)
            return Var(name)

        shape = plain(term)
        return np.asarray(values[shape.name]) if isinstance(shape, Var) else evaluated(shape, values)

    def _part(self, part: Var | Bind | Call, indices: Columns, depth: int) -> Array:
        if isinstance(part, Var):
            rows = np.atleast_1d(self.value(part.indices[0], indices, depth))[..., 0].astype(int) - 1
            is_there = (rows >= 0) & (rows < self._size)
            return np.where(is_there[..., None], self._tables[part.name][rows * is_there], np.nan)
        if isinstance(part, Bind) and not free_names(part).isdisjoint(indices):
            return self._over_rows(part, indices, depth)
        if part not in self._closed:
            self._closed[part] = self._over_rows(part, {}, 0) if isinstance(part, Bind) else self._median(part)
        return self._closed[part]

    def _median(self, call: Call) -> Array:
        assert call.name == MEDIAN
        return np.asarray(np.median(self.value(call.args[0], {INDEX.name: self._rows(0)}, 1), axis=0))

    def _rows(self, depth: int) -> Array:
        return np.arange(1.0, self._size + 1).reshape(-1, *(1,) * (depth + 1))

    def _over_rows(self, part: Bind, indices: Columns, depth: int) -> Array:
        if part.binder not in _REDUCTIONS:
            return np.array(np.nan)
        (reduce, neutral), rows = _REDUCTIONS[part.binder], self._rows(depth)
        terms = self.value(part.body, {**indices, part.variable.name: rows}, depth + 1) + 0 * rows
        if part.limits == (build.ONE, SIZE):
            return np.asarray(reduce(terms, axis=0))
        lower, upper = (self.value(limit, indices, depth) for limit in part.limits)
        value = reduce(np.where((rows >= lower) & (rows <= upper), terms, neutral), axis=0)
        return np.where((lower >= 1) & (upper <= self._size), value, np.nan)
