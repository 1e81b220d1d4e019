"""Sums and integrals over all values, and substitution under them."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import permutations, product

from sympy import Add, Expr, Mul, S, Symbol, expand

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.probability.algebra import MarginalAlgebra, factors, monomials
from symbolic.exact.probability.atoms import (
    Atom,
    BoundSum,
    Denominator,
    Entry,
    Exp,
    Log,
    Marginal,
    OpenFunction,
    RandomName,
    Range,
)
from symbolic.exact.probability.independence import Powers

MAX_BOUND = 6


def total(algebra: MarginalAlgebra, bound: Sequence[Symbol], body: Expr) -> Expr:
    if not bound:
        return body
    return Add(*(_of_monomial(algebra, list(bound), term) for term in algebra.cancelled(body)))


def opened(algebra: MarginalAlgebra, atom: BoundSum) -> tuple[list[Symbol], Expr]:
    """With bound variables that nothing else has."""
    fresh = {symbol: algebra.fresh(algebra.ranges[symbol]) for symbol in atom.bound}
    return list(fresh.values()), substituted(algebra, atom.body, fresh)


def substituted(algebra: MarginalAlgebra, expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Puts values for variables or atoms, at any depth."""
    changed = {
        symbol: values[symbol] if symbol in values else _rebuilt(algebra, algebra.atoms[symbol], values)
        for symbol in expr.free_symbols
        if not algebra.inside(symbol).isdisjoint(values)
    }
    if all(value.is_Symbol for value in changed.values()):
        return expr.xreplace(changed)
    terms = (Mul(*(algebra.power(base.xreplace(changed), e) for base, e in factors(term))) for term in monomials(expr))
    return Add(*terms)


def _rebuilt(algebra: MarginalAlgebra, atom: Atom, values: Mapping[Symbol, Expr]) -> Expr:
    def put(exprs: Sequence[Expr]) -> tuple[Expr, ...]:
        return tuple(expand(substituted(algebra, expr, values)) for expr in exprs)

    match atom:
        case Marginal(law, entries, parameters, orders):
            moved = (
                Entry(RandomName(name, put(indices)), put([value])[0], order)
                for (name, indices), value, order in entries
            )
            return algebra.marginal(Marginal(law, distinct(list(moved)), put(parameters), orders))
        case OpenFunction(name, args, orders, smooth):
            return algebra.function(OpenFunction(name, put(args), orders, smooth))
        case Log(argument):
            return algebra.log(*put([argument]))
        case Exp(argument):
            return algebra.exp(*put([argument]))
        case Denominator(argument):
            return 1 / algebra.power(put([argument])[0], S.NegativeOne)
    if any(
        algebra.inside(*over) & values.keys() for over in map(algebra.ranges.get, atom.bound) if isinstance(over, tuple)
    ):
        raise Unsupported("a value is put for the length of a sum")
    bound, body = opened(algebra, atom)
    return total(algebra, bound, substituted(algebra, body, values))


def distinct(entries: Sequence[Entry]) -> frozenset[Entry]:
    """Refuses entries that may be of one variable, as those of x_i and x_j may."""
    for (first, *_), (second, *_) in permutations(entries, 2):
        gaps = [expand(a - b) for a, b in zip(first.indices, second.indices, strict=False)]
        is_alike = first.name == second.name and len(first.indices) == len(second.indices)
        if is_alike and not any(gap.is_number and gap != 0 for gap in gaps):
            raise Unsupported("two variables of a probability may be the same")
    return frozenset(entries)


def _of_monomial(algebra: MarginalAlgebra, bound: list[Symbol], term: Expr) -> Expr:
    for base, times in factors(term):
        inner = algebra.atoms.get(base)
        if (
            isinstance(inner, BoundSum)
            and times.is_Integer
            and times > 0
            and not algebra.inside(base).isdisjoint(bound)
        ):
            more, body = opened(algebra, inner)
            return total(algebra, [*bound, *more], term / base * body)
    for variable in bound:
        varying = Mul(*(part for part in Mul.make_args(term) if variable in algebra.inside(part)))
        if (value := _summed_out(algebra, variable, varying)) is not None:
            return total(algebra, [other for other in bound if other != variable], term / varying * value)
    return Mul(*(_canonical(algebra, own, part) if own else part for own, part in _components(algebra, bound, term)))


def _summed_out(algebra: MarginalAlgebra, variable: Symbol, varying: Expr) -> Expr | None:
    over = algebra.ranges[variable]
    if isinstance(over, tuple):
        return over[1] - over[0] + 1 if varying == 1 else None
    found = [(algebra.atoms.get(base), times) for base, times in factors(varying)]
    marginals = [(atom, times) for atom, times in found if isinstance(atom, Marginal)]
    if len(marginals) < len(found) or len({(atom.law, atom.parameters) for atom, _ in marginals}) > 1:
        return None
    first = marginals[0][0]
    entries = frozenset[Entry]().union(*(atom.entries for atom, _ in marginals))
    own = next((entry for entry in entries if entry.value == variable and entry.label.name == over), None)
    if own is None or own.order:
        return None
    others = (part for entry in entries - {own} for part in (*entry.label.indices, entry.value))
    if variable in algebra.inside(*others, *own.label.indices, *first.parameters):
        return None
    if marginals == [(first, 1)]:
        algebra.used("marginalising")
        return algebra.over(first, entries - {own})
    whole, known = Marginal(first.law, entries, first.parameters, first.orders), algebra.independences.get(first.law)
    if known is None or len(whole.labels) < len(entries) or any(atom.is_derivative for atom, _ in marginals):
        return None
    # The factors may be the joint law of their variables, times what is free of this one.
    ratio: Powers = {atom.labels: Fraction(times.p, times.q) for atom, times in marginals}
    ratio[whole.labels] = ratio.get(whole.labels, Fraction(0)) - 1
    rest = known.reduced(ratio, own.label)
    if any(own.label in labels or not labels <= whole.labels for labels in rest):
        return None
    algebra.used("independence")
    algebra.used("marginalising")
    return algebra.over(whole, entries - {own}) * algebra.product(whole, rest)


def _components(algebra: MarginalAlgebra, bound: list[Symbol], term: Expr) -> Iterator[tuple[frozenset[Symbol], Expr]]:
    """A sum of a product is a product of sums, where the factors share no bound variable."""
    groups = [(frozenset([variable]), S.One) for variable in bound]
    for part in Mul.make_args(term):
        own = algebra.inside(part).intersection(bound)
        joined = [group for group in groups if group[0] & own]
        groups = [group for group in groups if not group[0] & own]
        groups.append((own.union(*(variables for variables, _ in joined)), Mul(part, *(body for _, body in joined))))
    yield from groups


def _canonical(algebra: MarginalAlgebra, bound: frozenset[Symbol], body: Expr) -> Expr:
    """The bound variables are named after their ranges and the depth of the sums inside, in the least order."""
    if len(bound) > MAX_BOUND:
        raise Unsupported("too many nested sums")
    inner = (algebra.atoms.get(symbol) for symbol in algebra.inside(body))
    depths = (int(atom.bound[0].name.split("#")[1]) for atom in inner if isinstance(atom, BoundSum))
    depth = 1 + max(depths, default=0)
    alike: dict[Range, list[Symbol]] = {}
    for variable in sorted(bound, key=lambda variable: str(algebra.ranges[variable])):
        alike.setdefault(algebra.ranges[variable], []).append(variable)
    names = {Symbol(f"%#{depth}#{over}#{k}"): over for over, group in alike.items() for k in range(len(group))}
    algebra.ranges.update(names)
    orders = (
        [variable for group in each for variable in group] for each in product(*map(permutations, alike.values()))
    )
    renamed = [substituted(algebra, body, dict(zip(order, names, strict=True))) for order in orders]
    return algebra.symbol(BoundSum(tuple(names), min(renamed, key=str)))
