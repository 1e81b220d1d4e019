"""Values for an instance's letters that meet its conditions: by construction where possible, else by Newton's rule."""

import graphlib
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from symbolic.numeric.matrices.chance import Array, Cubature
from symbolic.numeric.matrices.draws import MatrixDice
from symbolic.numeric.matrices.evaluation import TOLERANCE, MatrixEvaluator, least_eigenvalue, transposed
from symbolic.numeric.matrices.instances import Unfit, dimensions
from symbolic.records import record, replace
from symbolic.terms import Apply, Num, Op, Term, Var, build, children, free_names
from symbolic.terms.shapes import diagonal_blocks, shape_of
from symbolic.terms.walk import distinct_subterms, summary

NEWTON_STEPS = 30
FAILURES = (Unfit, np.linalg.LinAlgError)
_DEFINITE = (Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE)


@record
class MatrixPoint:
    evaluation: MatrixEvaluator
    is_solved: bool = False  # Newton's rule placed it, so it may be a little off


class Conditions:
    def __init__(self, chance: Cubature) -> None:
        self.chance = chance
        self.definitions: dict[str, Term] = {}
        self.rest = [part for term in chance.conditions for part in _by_blocks(term) if not self._defines(part)]
        self.drawn = [name for name in chance.letters if name not in self.definitions]
        self._tests: dict[str, list[Term]] = {}
        for condition in self.rest:
            if (names := self._letters(condition)) and names <= set(self.drawn):
                is_own = len(names) == 1 or _residual(condition) is None
                self._tests.setdefault(max(names, key=self.drawn.index), []).extend([condition] * is_own)
        for base in _under_roots(*chance.instance.sides):
            self._tests.setdefault(base.name, []).append(build.apply(Op.POSITIVE_DEFINITE, base))

    def _letters(self, term: Term) -> set[str]:
        """With those behind the laws of its random letters."""
        parts = (part for r in self.chance.behind(term) for part in (r.mean, r.factor, r.mixing) if part is not None)
        return set(free_names(term)).union(*map(free_names, parts))

    def _defines(self, condition: Term) -> bool:
        if not (isinstance(condition, Apply) and condition.op is Op.EQUAL):
            return False
        for name, value in (condition.args, condition.args[::-1]):
            if isinstance(name, Apply) and name.op is Op.INVERSE:
                name, value = name.args[0], build.apply(Op.INVERSE, value)
            if isinstance(name, Var) and name.name not in self.definitions:
                extended = self.definitions | {name.name: value}
                with suppress(graphlib.CycleError):
                    order = graphlib.TopologicalSorter(
                        {key: sorted(self._letters(body)) for key, body in extended.items()}
                    )
                    self.definitions = {key: extended[key] for key in order.static_order() if key in extended}
                    return True
        return False

    def point(self, dice: MatrixDice, seed: int) -> MatrixPoint:
        values: dict[str, Array] = {}
        evaluation = MatrixEvaluator(values, self.chance, seed)
        for name in self.drawn:
            for candidate in dice.candidates(*dimensions(self.chance.letters[name])):
                values[name] = candidate
                evaluation.known.clear()
                if _all_hold(self._tests.get(name, ()), evaluation):
                    break
            else:
                values[name] = dice.entries(*values[name].shape)
                evaluation.known.clear()
        return self.settled(evaluation)

    def settled(self, evaluation: MatrixEvaluator) -> MatrixPoint:
        evaluation = self.completed(evaluation)
        if any(_only_fades(gap, evaluation) for term in self.rest if (gap := _residual(term))):
            raise Unfit
        broken = [term for term in self.rest if not _all_hold([term], evaluation)]
        if not broken:
            return MatrixPoint(evaluation)
        equations = [residual for term in self.rest if (residual := _residual(term)) is not None]
        unmet = [term for term in broken if (gap := _residual(term)) and abs(evaluation.value(gap)).max() > TOLERANCE]
        involved = set[str]().union(*map(self._letters, unmet))
        for name in reversed(self.definitions):
            involved |= self._letters(self.definitions[name]) if name in involved else set()
        movable = [name for name in reversed(self.drawn) if name in involved and name not in self.chance.randoms]
        # One letter is moved if that is enough, so that the others stay simple.
        for names in [[name] for name in movable[:3] if len(movable) > 1] + [movable] * bool(movable):
            with suppress(*FAILURES):
                moved = self._solved(evaluation, names, equations)
                is_degenerate = len(names) < len(movable) and abs(moved.values[names[0]]).max() < 1e-6
                if _all_hold(self.rest, moved) and not (is_degenerate and not names[0].startswith("#")):
                    return MatrixPoint(moved, is_solved=True)
        raise Unfit

    def completed(self, evaluation: MatrixEvaluator) -> MatrixEvaluator:
        values = dict(evaluation.values)
        evaluation = replace(evaluation, values=values)
        for name, body in self.definitions.items():
            values[name] = evaluation.value(body)
        return evaluation

    def _solved(self, evaluation: MatrixEvaluator, names: Sequence[str], equations: Sequence[Term]) -> MatrixEvaluator:
        shapes = [evaluation.values[name].shape for name in names]
        cuts = np.cumsum([rows * columns for rows, columns in shapes])

        def placed(entries: Array) -> dict[str, Array]:
            parts = zip(names, np.split(entries, cuts[:-1], axis=-1), shapes, strict=True)
            return {name: part.reshape(*entries.shape[:-1], *shape) for name, part, shape in parts}

        entries = np.concatenate([evaluation.values[name].ravel() for name in names])
        moves, before = np.vstack([np.zeros(cuts[-1]), 1e-6 * np.eye(cuts[-1]), -1e-6 * np.eye(cuts[-1])]), np.inf
        for step in range(NEWTON_STEPS):
            inner = self.completed(evaluation.along(len(moves), placed(entries + moves)))
            gaps = np.hstack([inner.spread(inner.value(term)).reshape(len(moves), -1) for term in equations])
            error = abs(gaps[0]).max()
            if not np.isfinite(gaps).all():
                break
            slopes = (gaps[1 : 1 + cuts[-1]] - gaps[1 + cuts[-1] :]).T / 2e-6
            move = np.linalg.lstsq(slopes, gaps[0], rcond=1e-7)[0]
            if error < 1e-13 or (error < 1e-11 and error > before / 2):
                if (
                    abs(move).max() > 1e-5 or abs(slopes).max() < 1e-6
                ):  # it is running away to where the equation only fades
                    break
                return self.completed(replace(evaluation, values={**evaluation.values, **placed(entries)}))
            if abs(error - before) < 1e-6 * error or (step > 10 and error > before):
                break
            entries, before = entries - move, error
        raise Unfit


def _under_roots(*sides: Term) -> list[Var]:
    """The matrices that must be definite for a power to have a value. The others stay general."""
    powers = (part.args for part in distinct_subterms(*sides) if isinstance(part, Apply) and part.op is Op.POW)
    bases = (base for base, exponent in powers if Op.DIV in summary(exponent).kinds or _is_a_fraction(exponent))
    return [base for base in dict.fromkeys(bases) if isinstance(base, Var) and dimensions(base) != (1, 1)]


def _is_a_fraction(exponent: Term) -> bool:
    return any(isinstance(part, Num) and part.value.denominator > 1 for part in distinct_subterms(exponent))


def _by_blocks(condition: Term) -> list[Term]:
    """What a condition on a partitioned matrix says of its blocks, which can then be drawn or computed one by one."""
    match condition:
        case Apply(op, (matrix,)) if op in _DEFINITE:
            return [*(build.apply(op, corner) for corner in diagonal_blocks(matrix)), condition]
        case Apply(Op.EQUAL, (matrix, Apply(Op.BLOCKS, rows)) | (Apply(Op.BLOCKS, rows), matrix)):
            heights, widths = [shape_of(row)[0] for row in rows], [shape_of(cell)[1] for cell in children(rows[0])]
            cells = ((i, j, cell) for i, row in enumerate(rows) for j, cell in enumerate(children(row)))
            return [
                build.equal(x, build.mul(_picking(heights, i), matrix, build.transpose(_picking(widths, j))))
                for i, j, x in cells
            ]
    return [condition]


def _picking(sizes: list[Term], position: int) -> Term:
    cells = [build.apply(Op.ZEROS, sizes[position], size) for size in sizes]
    cells[position] = build.apply(Op.IDENTITY, sizes[position])
    return Apply(Op.ROW, tuple(cells))


def _residual(condition: Term) -> Term | None:
    """What the condition needs to be zero."""
    match condition:
        case Apply(Op.EQUAL, (left, right)):
            return build.sub(left, right)
        case Apply(op, (matrix,)) if op in _DEFINITE:
            return build.sub(matrix, build.transpose(matrix))
    return None


def _only_fades(residual: Term, evaluation: MatrixEvaluator) -> bool:
    """Whether it is tiny without being 0 up to rounding, as e^{-x} is for large x."""
    gap = evaluation.value(residual)
    if not 0 < abs(gap).max() <= TOLERANCE:
        return False
    disturbed = replace(evaluation, jitter=np.random.default_rng(0)).value(residual)
    return bool(abs(gap).max() > 1e4 * abs(disturbed - gap).max())


def _all_hold(conditions: Iterable[Term], evaluation: MatrixEvaluator) -> bool:
    try:
        return all(_holds(condition, evaluation) for condition in conditions)
    except FAILURES:
        return False


def _holds(condition: Term, evaluation: MatrixEvaluator) -> bool:
    match condition:
        case Apply(Op.AND | Op.OR as op, parts):
            return (all if op is Op.AND else any)(_holds(part, evaluation) for part in parts)
        case Apply(Op.LESS | Op.LESS_EQUAL as op, (left, right)):
            gap = (evaluation.value(right) - evaluation.value(left)).min()
            return bool(gap > (TOLERANCE if op is Op.LESS else -TOLERANCE))
        case Apply(op, (body,)) if op in _DEFINITE:
            matrix = evaluation.value(body)
            least = 1e-6 if op is Op.POSITIVE_DEFINITE else -TOLERANCE
            return bool(abs(matrix - transposed(matrix)).max() <= TOLERANCE and least_eigenvalue(matrix).item() > least)
        case Apply(Op.IS_DIAGONAL, (body,)):
            matrix = evaluation.value(body)
            return bool(abs(matrix - np.diag(np.diag(matrix))).max() <= TOLERANCE)
    return bool((evaluation.value(condition) == 1).all())
