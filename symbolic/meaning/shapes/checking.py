"""Types a term, once each letter's kind has been chosen."""

from collections.abc import Mapping, Sequence

from symbolic.meaning.shapes.functions import as_letter, calls, is_mean, key_of_call
from symbolic.meaning.shapes.letters import Key, Kind, is_bold, is_capital, key_of, letter_in, variables, whole_of
from symbolic.meaning.shapes.sizes import Sizes
from symbolic.records import replace
from symbolic.terms import (
    Apply,
    Bind,
    Binder,
    Call,
    Matrix,
    Num,
    Op,
    Term,
    Var,
    build,
    children,
    free_names,
    map_children,
    subterms,
)
from symbolic.terms.build import ONE, UNDEFINED, apply, transpose
from symbolic.terms.shapes import SCALAR, Shape, has_matrices
from symbolic.terms.tree import op_of

Shaped = tuple[Term, Shape]
Bound = Mapping[str, Term | None]  # each bound scalar, with the end of its range if it counts from 1
_GENERAL: dict[Kind, Shape] = {
    Kind.VECTOR: (UNDEFINED, ONE),
    Kind.ROW: (ONE, UNDEFINED),
    Kind.MATRIX: (UNDEFINED, UNDEFINED),
}
_OVER_INDICES = (Binder.SUM, Binder.PRODUCT, Binder.MAXIMUM, Binder.MINIMUM, Binder.STACK, Binder.EVERY)
_OF_SQUARES = (Op.TRACE, Op.DETERMINANT, Op.LEAST_EIGENVALUE)
_PROPERTIES = (Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE, Op.IS_DIAGONAL)


class Misfit(Exception):
    """The term has no shape with these kinds. With `parts`, the reason is that their shapes do not go together."""

    def __init__(self, term: Term, parts: Sequence[Shaped] = (), need: Op | None = None) -> None:
        self.term, self.parts, self.need = term, parts, need


class Checker:
    """A `loose` one takes a number for a vector of it in a sum, and the trace of a number for that number."""

    def __init__(self, kinds: Mapping[Key, Kind], declared: Mapping[Key, Shape], sizes: Sizes, *, loose: bool) -> None:
        self.kinds, self.declared, self.sizes, self.loose = kinds, declared, sizes, loose
        self.meant: dict[Term, Term] = {}  # what was written loosely, as it is written strictly
        self.values: dict[Var, Call] = {}  # the letters that stand for values of functions
        self._names: dict[Term, str] = {}
        self.shapes: dict[Key, Shape] = {}
        self.traced: list[tuple[Term, bool]] = []  # the size under each trace or determinant, and if a letter shows it
        self.progress = 0  # how many terms it has come to
        self._known: dict[Term, tuple[Shaped, int]] = {}  # with no bound letter in them, each with its number of terms

    def shape(self, key: Key) -> Shape:
        if key not in self.shapes:
            general = _GENERAL.get(self.kinds.get(key, Kind.SCALAR), SCALAR)
            rows, columns = self.declared.get(key, general)
            self.shapes[key] = self.sizes.or_unknown(rows), self.sizes.or_unknown(columns)
        return self.shapes[key]

    def typed(self, term: Term, bound: Bound) -> Shaped:
        if bound and free_names(term).isdisjoint(bound):
            bound = {}
        if not bound and (known := self._known.get(term)):
            self.progress += known[1]
            return known[0]
        before, unknowns = self.progress, len(self.sizes.unknowns)
        self.progress += 1
        shaped = self._typed(term, bound)
        if not bound and unknowns == len(self.sizes.unknowns):  # each identity has a size of its own
            self._known[term] = shaped, self.progress - before
        return shaped

    def settle_identities(self) -> None:
        """The I of tr(I) is as large as the other matrices of its step, where those are squares of one size."""
        lengths = (size for shape in self.shapes.values() if ONE not in shape for size in shape)
        shown = set(map(self.sizes.resolved, lengths))
        for size, has_letter in self.traced:
            is_open = not has_letter and getattr(self.sizes.resolved(size), "name", "") in self.sizes.unknowns
            if is_open and not (len(shown) == 1 and self.sizes.unify(size, *shown)):
                raise Misfit(build.ZERO)

    def _typed(self, term: Term, bound: Bound) -> Shaped:
        match term:
            case Var():
                return self._variable(term, bound)
            case Apply():
                return self._applied(term, bound)
            case Bind():
                return self._bound(term, bound)
            case Call():
                return self._called(term, bound)
            case Num():
                return term, SCALAR
        raise Misfit(build.ZERO)

    def scalar(self, term: Term, bound: Bound) -> Term:
        typed, shape = self.typed(term, bound)
        if shape != SCALAR:
            raise Misfit(term)
        return typed

    def _called(self, call: Call, bound: Bound) -> Shaped:
        if (shape := self.shape(key_of_call(call))) != SCALAR:
            letter = as_letter(call, bound, self._names)
            self.values[typed := replace(letter, type=Matrix(*shape))] = call
            return typed, shape
        args = [self.typed(arg, bound)[0] for arg in call.args]
        if is_mean(call):
            args[0] = self.scalar(call.args[0], bound)
        return replace(call, args=tuple(args)), SCALAR

    def _guard_values(self, term: Bind) -> None:
        """A letter cannot stand for a value that varies smoothly with the bound variable."""
        for call in calls(term.body):
            if term.variable.name in free_names(call) and self.shape(key_of_call(call)) != SCALAR:
                raise Misfit(call)

    def _variable(self, variable: Var, bound: Bound) -> Shaped:
        if not variable.indices and variable.name in bound:
            return Var(variable.name), SCALAR
        key = key_of(variable)
        if self.kinds.get(key) is Kind.ENTRY and (whole := whole_of(key, self.kinds)):
            # In x^{(i)}_j the index that picks the vector comes last.
            places = variable.indices[:: -1 if whole[1] and "^" in variable.name else 1]
            return self._entry(apply(Op.ENTRY, Var(whole[0], places[: whole[1]]), *places[whole[1] :]), bound, variable)
        indices, shape = tuple(self.scalar(index, bound) for index in variable.indices), self.shape(key)
        return (Var(variable.name, indices) if shape == SCALAR else Var(variable.name, indices, Matrix(*shape))), shape

    def _entry(self, term: Apply, bound: Bound, written: Term) -> Shaped:
        (matrix, shape), indices = self.typed(term.args[0], bound), term.args[1:]
        if shape[0] == ONE and len(indices) == 1:
            matrix, shape = transpose(matrix), shape[::-1]
        if shape[0] == ONE or (shape[1] == ONE) != (len(indices) == 1):
            raise Misfit(written)
        for index, size in zip(indices, shape, strict=False):
            if isinstance(index, Var) and (end := bound.get(index.name)):
                self.sizes.unify(size, end)
        return apply(Op.ENTRY, matrix, *(self.scalar(index, bound) for index in indices)), SCALAR

    def alike(self, term: Term, args: Sequence[Term], bound: Bound) -> tuple[list[Term], Shape]:
        """Terms of one shape. A zero takes that of the others."""
        parts = {k: self.typed(arg, bound) for k, arg in enumerate(args) if not _is_zero(arg)}
        if self.loose and op_of(term) is Op.ADD and any(shape[1] == ONE != shape[0] for _, shape in parts.values()):
            spread = [k for k, (_, shape) in parts.items() if shape == SCALAR]
            args = [build.mul(arg, Apply(Op.ONES)) if k in spread else arg for k, arg in enumerate(args)]
            parts |= {k: self.typed(args[k], bound) for k in spread}
            self.meant |= {term: build.add(*args)} if spread else {}
        first = next(iter(parts.values()), (build.ZERO, SCALAR))
        for part in parts.values():
            if not all(map(self.sizes.unify, first[1], part[1])):
                raise Misfit(term, (first, part), Op.ADD)
        return [parts[k][0] if k in parts else _zero(first[1]) for k in range(len(args))], first[1]

    def square(self, term: Apply, bound: Bound) -> Shaped:
        body, shape = self.typed(term.args[0], bound)
        if not self.sizes.unify(*shape):
            raise Misfit(term, [(body, shape)], term.op)
        return body, shape

    def _applied(self, term: Apply, bound: Bound) -> Shaped:
        op, args = term.op, term.args
        match op:
            case Op.ADD | Op.NEG | Op.HADAMARD:
                parts, shape = self.alike(term, args, bound)
                return Apply(Op.MUL if op is Op.HADAMARD and shape == SCALAR else op, tuple(parts)), shape
            case Op.MUL:
                return self._product(term, bound)
            case Op.DIV:
                top, shape = self.typed(args[0], bound)
                return apply(op, top, self.scalar(args[1], bound)), shape
            case Op.POW:
                (base, shape), exponent = self.square(term, bound), self.scalar(_plain(args[1]), bound)
                is_inverse = shape != SCALAR and exponent in (build.neg(ONE), build.num(-1))
                return (apply(Op.INVERSE, base) if is_inverse else apply(op, base, exponent)), shape
            case Op.EXPECTATION | Op.VARIANCE | Op.COVARIANCE:
                typed = [self.typed(arg, bound) for arg in args]
                first, second = typed[0][1], typed[op is Op.COVARIANCE][1]
                if op is not Op.EXPECTATION and (first[1], second[1]) != SCALAR:
                    raise Misfit(term)
                return Apply(op, tuple(x for x, _ in typed)), first if op is Op.EXPECTATION else (first[0], second[0])
            case Op.ENTRY:
                return self._entry(term, bound, term)
            case Op.BLOCKS:
                return self._blocks(term, bound)
        found = self._of_matrix(term, bound) or self._constructed(term, bound) or self._condition(term, bound)
        return found or (Apply(op, tuple(self.scalar(arg, bound) for arg in args)), SCALAR)

    def _of_matrix(self, term: Apply, bound: Bound) -> Shaped | None:
        op = term.op
        if op in _OF_SQUARES or op is Op.INVERSE:
            body, shape = self.square(term, bound)
            is_small = self.loose and not any(is_capital(x.name) for x in variables(body))
            if is_small and op is Op.TRACE and op_of(body) is Op.MUL and not has_matrices(body):
                self.meant[term] = term.args[0]
            elif not has_matrices(body):
                raise Misfit(term)
            if op is not Op.INVERSE and shape != SCALAR:
                self.traced.append((shape[0], any(map(has_matrices, variables(body)))))
            if shape == SCALAR:
                return (build.div(ONE, body) if op is Op.INVERSE else body), SCALAR
            return apply(op, body), shape if op is Op.INVERSE else SCALAR
        if op not in (Op.TRANSPOSE, Op.ABS, Op.NORM, Op.FROBENIUS_NORM, Op.RANK, Op.VEC, Op.DIAG):
            return None
        body, (rows, columns) = self.typed(term.args[0], bound)
        is_vector = ONE in (rows, columns)
        if (rows, columns) == SCALAR:
            if op is not Op.ABS and (op in (Op.RANK, Op.DIAG) or not has_matrices(body)):
                raise Misfit(term)
            return (body if op in (Op.TRANSPOSE, Op.VEC) else apply(Op.ABS, body)), SCALAR
        if op is Op.ABS and not is_vector and not self.sizes.unify(rows, columns):
            raise Misfit(term, [(body, (rows, columns))], Op.DETERMINANT)
        if (op is Op.NORM and not is_vector) or (op is Op.DIAG and columns != ONE):
            # A matrix has several norms, and its diag is a vector or a matrix. Only some capitals may be vectors.
            may_be_vector = any(not is_capital(x.name) or letter_in(x.name) in "UVWXYZ" for x in variables(body))
            raise Misfit(term if may_be_vector else build.ZERO)
        shapes = {Op.TRANSPOSE: (columns, rows), Op.VEC: (_times(rows, columns), ONE), Op.DIAG: (rows, rows)}
        bars = Op.NORM if is_vector else Op.DETERMINANT
        return apply(bars if op is Op.ABS else op, body), shapes.get(op, SCALAR)

    def _constructed(self, term: Apply, bound: Bound) -> Shaped | None:
        match term.op, term.args:
            case Op.IDENTITY | Op.ONES | Op.ZEROS as op, sizes:
                rows = self.scalar(sizes[0], bound) if sizes else self.sizes.unknown()
                columns = rows if op is Op.IDENTITY else self.scalar(sizes[1], bound) if sizes else ONE
                if (rows, columns) == SCALAR:
                    return build.num(op is not Op.ZEROS), SCALAR
                return Apply(op, (rows,) if op is Op.IDENTITY else (rows, columns)), (rows, columns)
            case Op.KRONECKER, (left, right):
                (a, first), (b, second) = self.typed(left, bound), self.typed(right, bound)
                return apply(Op.KRONECKER, a, b), (_times(first[0], second[0]), _times(first[1], second[1]))
        return None

    def _condition(self, term: Apply, bound: Bound) -> Shaped | None:
        match term.op, term.args:
            case Op.EQUAL, (Apply(Op.LAW_OF, (subject,)), Apply(Op.NORMAL, (mean, covariance))):
                (x, m), (rows, columns) = self.alike(term, (subject, mean), bound)
                spread, shape = self.typed(covariance, bound)
                if columns != ONE or not all(map(self.sizes.unify, shape, (rows, rows))):
                    raise Misfit(term)
                return build.equal(apply(Op.LAW_OF, x), apply(Op.NORMAL, m, spread)), SCALAR
            case Op.EQUAL, (Apply(Op.LAW_OF, (subject,)), Apply(Op.CHI_SQUARED, (degrees,))):
                law = apply(Op.CHI_SQUARED, self.scalar(degrees, bound))
                return build.equal(apply(Op.LAW_OF, self.scalar(subject, bound)), law), SCALAR
            case Op.EQUAL | Op.UNEQUAL as op, args:
                return Apply(op, tuple(self.alike(term, args, bound)[0])), SCALAR
            case op, _ if op in _PROPERTIES:
                body, shape = self.square(term, bound)
                if shape == SCALAR:
                    raise Misfit(term)
                return apply(op, body), SCALAR
            case Op.LESS | Op.LESS_EQUAL as op, (low, high) if _is_zero(low):
                body, shape = self.typed(high, bound)
                if ONE not in shape and self.sizes.unify(*shape):
                    return apply(Op.POSITIVE_DEFINITE if op is Op.LESS else Op.POSITIVE_SEMIDEFINITE, body), SCALAR
        return None

    def _product(self, term: Apply, bound: Bound) -> Shaped:
        """A run from a row to a column is a scalar, and gets a node of its own."""
        runs: list[list[Shaped]] = [[]]
        for factor in (self.typed(arg, bound) for arg in term.args):
            rows, columns = factor[1]
            if rows == ONE and columns != ONE:
                runs.append([])
            elif (rows, columns) != SCALAR:
                self._follow(term, runs[-1], factor)
            runs[-1].append(factor)
            if rows != ONE and columns == ONE and len(runs) > 1:
                run = runs.pop()
                runs[-1].append((build.mul(*(part for part, _ in run)), SCALAR))
        factors = runs[0]
        for run in runs[1:]:
            self._follow(term, factors, run[0])
            factors += run
        shapes = [shape for _, shape in factors if shape != SCALAR] or [SCALAR]
        return build.mul(*(part for part, _ in factors)), (shapes[0][0], shapes[-1][1])

    def _follow(self, term: Term, factors: list[Shaped], factor: Shaped) -> None:
        last = next((each for each in reversed(factors) if each[1] != SCALAR), None)
        if last and not self.sizes.unify(last[1][1], factor[1][0]):
            raise Misfit(term, (last, factor), Op.MUL)

    def _blocks(self, term: Apply, bound: Bound) -> Shaped:
        if any(op_of(row) is not Op.ROW for row in term.args):  # as after an edit that took a row for a value
            raise Misfit(build.ZERO)
        table = list(map(children, term.args))
        typed = {
            (i, j): self.typed(x, bound) for i, row in enumerate(table) for j, x in enumerate(row) if not _is_zero(x)
        }
        lengths: tuple[dict[int, Term], ...] = ({}, {})
        for place, (_, shape) in typed.items():
            if not all(self.sizes.unify(lengths[k].setdefault(place[k], shape[k]), shape[k]) for k in (0, 1)):
                raise Misfit(term)
        if len(set(map(len, table))) > 1:
            raise Misfit(build.ZERO)
        for k, count in enumerate((len(table), len(table[0]))):
            for position in set(range(count)) - lengths[k].keys():
                is_plain = all(shape[k] == ONE for _, shape in typed.values())
                lengths[k][position] = ONE if is_plain else self.sizes.unknown()
        heights, widths = ([size for _, size in sorted(found.items())] for found in lengths)
        rows = (
            Apply(Op.ROW, tuple(typed[i, j][0] if (i, j) in typed else _zero((h, w)) for j, w in enumerate(widths)))
            for i, h in enumerate(heights)
        )
        return Apply(Op.BLOCKS, tuple(rows)), (build.add(*heights), build.add(*widths))

    def _bound(self, term: Bind, bound: Bound) -> Shaped:
        binder, name = term.binder, term.variable.name
        if binder in (Binder.DERIVATIVE, Binder.JACOBIAN):
            return self._derivative(term, bound)
        limits = tuple(self.scalar(limit, bound) for limit in term.limits)
        counts = binder is Binder.STACK or (binder in (Binder.SUM, Binder.PRODUCT) and limits[:1] == (ONE,))
        if binder is not Binder.EVERY and is_bold(name) and name in free_names(outside_calls(term.body)):
            raise Misfit(build.ZERO)
        if binder not in _OVER_INDICES:
            self._guard_values(term)
            if _may_range_over_vectors(term):
                raise Misfit(build.ZERO)
        body, shape = self.typed(term.body, {**bound, name: limits[-1] if counts else None})
        if (binder is Binder.STACK and shape[0] != ONE) or (
            binder not in (Binder.STACK, Binder.SUM) and shape != SCALAR
        ):
            raise Misfit(term)
        return Bind(binder, Var(name), body, limits), (limits[0], shape[1]) if binder is Binder.STACK else shape

    def _derivative(self, term: Bind, bound: Bound) -> Shaped:
        """JACOBIAN marks one that was written in a transposed variable."""
        self._guard_values(term)
        inner = {name: end for name, end in bound.items() if name != term.variable.name}
        (variable, own), (body, shape) = self.typed(term.variable, inner), self.typed(term.body, inner)
        point, place = (_zero(own), own) if _is_zero(term.limits[0]) else self.typed(term.limits[0], bound)
        assert isinstance(variable, Var)
        if not all(map(self.sizes.unify, own, place)):
            raise Misfit(term)
        if own == SCALAR:
            return Bind(Binder.DERIVATIVE, variable, body, (point,)), shape
        is_marked = term.binder is Binder.JACOBIAN
        if shape == SCALAR:
            found: Term = Bind(Binder.GRADIENT, variable, body, (point,))
            return (transpose(found), own[::-1]) if is_marked else (found, own)
        if own[1] != ONE or ONE not in shape:
            raise Misfit(term)
        is_row = shape[0] == ONE
        found, length = Bind(Binder.JACOBIAN, variable, transpose(body) if is_row else body, (point,)), shape[is_row]
        is_turned = is_row and not is_marked
        return (transpose(found), (own[0], length)) if is_turned else (found, (length, own[0]))


def outside_calls(term: Term) -> Term:
    return ONE if isinstance(term, Call) else map_children(term, outside_calls)


def _may_range_over_vectors(term: Bind) -> bool:
    """A letter that is a vector elsewhere is a number here, if it runs along a line and is not between bars."""
    body, name = outside_calls(term.body), term.variable.name
    if not any(x.name == name and has_matrices(x) for x in variables(body)):
        return False
    bars = (part for part in subterms(body) if op_of(part) is Op.ABS)
    is_on_a_line = bool(term.limits) and not any(calls(*term.limits))
    return not is_on_a_line or any(name in free_names(part) for part in bars)


def _plain(exponent: Term) -> Term:
    """Where a whole formula is set in bold, so is the 1 of its inverses."""
    return build.neg(ONE) if exponent == build.neg(Apply(Op.ONES)) else exponent


def _is_zero(term: Term) -> bool:
    return term.op is Op.ZEROS if isinstance(term, Apply) else isinstance(term, Num) and not term.value


def _zero(shape: Shape) -> Term:
    return build.ZERO if shape == SCALAR else apply(Op.ZEROS, *shape)


def _times(one: Term, other: Term) -> Term:
    return build.mul(*(size for size in (one, other) if size != ONE))
