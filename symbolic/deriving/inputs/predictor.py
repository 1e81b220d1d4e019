"""Finding the linear predictor of a model with covariates."""

from symbolic.deriving.inputs.names import fresh_name
from symbolic.deriving.inputs.problem import Predictor, Problem, names_in, with_parts
from symbolic.terms import Apply, Op, Term, Var, build, free_names, map_children, subterms

Linear = dict[str, Term]  # what multiplies each coefficient; the offset is under ""


def predictor_of(problem: Problem) -> Predictor | None:
    """The linear part with the most coefficients, all of which stand nowhere else."""
    name, law = fresh_name((r"\eta", r"\xi", r"\zeta"), problem.names), problem.law
    parts = [part for part in subterms(law.density) if problem.letter not in free_names(part)]
    found = []
    for part in dict.fromkeys(parts):
        linear = None if _is_negated(part) else _linear(part, frozenset(problem.estimated))
        if linear and (coefficients := tuple(each for each in problem.estimated if each in linear)):
            columns = tuple(linear[each] for each in coefficients)
            predictor = Predictor(name, part, coefficients, columns, linear.get("", build.ZERO))
            if names_in(with_parts(law, predictor.named_in)).isdisjoint(coefficients):
                found.append(predictor)
    # A mean is written once, and a scale twice.
    return min(found, key=lambda each: (-len(each.coefficients), parts.count(each.term), _size(each)), default=None)


def _size(predictor: Predictor) -> int:
    """A lone coefficient takes its covariate along; a sum leaves a common factor behind."""
    return sum(1 for _ in subterms(predictor.term)) * (1 if len(predictor.coefficients) > 1 else -1)


def _is_negated(term: Term) -> bool:
    return isinstance(term, Apply) and term.op is Op.NEG


def _linear(term: Term, names: frozenset[str]) -> Linear | None:
    if free_names(term).isdisjoint(names):
        return {"": term}
    if isinstance(term, Var):
        return {term.name: build.ONE}
    if not isinstance(term, Apply):
        return None
    if term.op is Op.ADD:
        parts = [_linear(arg, names) for arg in term.args]
        keys = dict.fromkeys(key for part in parts for key in part or ())
        sums = {key: build.add(*(part[key] for part in parts if part and key in part)) for key in keys}
        return None if None in parts else sums
    varying = [k for k, arg in enumerate(term.args) if not free_names(arg).isdisjoint(names)]
    if not ((term.op is Op.MUL and len(varying) == 1) or (term.op in (Op.NEG, Op.DIV) and varying == [0])):
        return None
    before, inner, after = term.args[: varying[0]], _linear(term.args[varying[0]], names), term.args[varying[0] + 1 :]
    return inner and {key: Apply(term.op, (*before, value, *after)) for key, value in inner.items()}


def grouped(term: Term, letter: str) -> Term:
    """With y − (α + βt) for y − α − βt, so that the predictor is one part."""
    term = map_children(term, lambda child: grouped(child, letter))
    if not (isinstance(term, Apply) and term.op is Op.ADD):
        return term
    own = [arg for arg in term.args if letter in free_names(arg)]
    negated = [arg.args[0] for arg in term.args if arg not in own and isinstance(arg, Apply) and _is_negated(arg)]
    is_residual = own and len(negated) > 1 and len(own) + len(negated) == len(term.args)
    return build.add(*own, build.neg(build.add(*negated))) if is_residual else term
