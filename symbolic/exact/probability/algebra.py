"""The normal form: sums of products of powers of atoms."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from sympy import Abs, Add, Expr, Max, Min, Mul, Rational, S, Symbol, cancel, expand, factor, factorint, together

from symbolic.exact.expressions.nodes import Unsupported
from symbolic.exact.probability.atoms import (
    Atom,
    BoundSum,
    Denominator,
    Entry,
    Exp,
    Log,
    Marginal,
    OpenFunction,
    Range,
    parts,
)
from symbolic.exact.probability.independence import Independences, Powers

MAX_ATOMS = 3_000
MAX_TERMS = 2_000
_OF_NUMBERS = {"%ABS": Abs, "%MAX": Max, "%MIN": Min}


def factors(monomial: Expr) -> Iterator[tuple[Expr, Expr]]:
    return (part.as_base_exp() for part in Mul.make_args(monomial))


def monomials(expr: Expr) -> tuple[Expr, ...]:
    if _width(expr) > MAX_TERMS:
        raise Unsupported("too many terms")
    return tuple(term for term in Add.make_args(expand(expr)) if term != 0)


def _width(expr: Expr) -> int:
    """A bound on the number of terms that it expands to."""
    if expr.is_Add:
        return sum(map(_width, expr.args))
    if expr.is_Pow and expr.exp.is_Rational:
        return int(_width(expr.base) ** min(abs(int(expr.exp)), 20))
    return int(Mul(*map(_width, expr.args))) if expr.is_Mul else 1


class MarginalAlgebra:
    def __init__(self, finite: Mapping[str, tuple[Expr, ...]], independences: Mapping[str, Independences]) -> None:
        self.finite, self.independences = finite, independences
        self.atoms: dict[Expr, Atom] = {}
        self.ranges: dict[Symbol, Range] = {}  # of the bound variables
        self.positive: set[Expr] = set()
        self.positive_functions: set[str] = set()
        self.divisors: set[Expr] = set()  # irreducible, and not zero where the claim has a value
        self.rules: dict[str, None] = {}
        self._symbols: dict[Atom, Symbol] = {}
        self._inside: dict[Expr, frozenset[Symbol]] = {}

    def used(self, rule: str) -> None:
        self.rules[rule] = None

    def symbol(self, atom: Atom) -> Symbol:
        if atom not in self._symbols:
            if len(self.atoms) > MAX_ATOMS:
                raise Unsupported("too many atoms")
            symbol = self._symbols[atom] = Symbol(f"%{len(self.atoms):04}")
            self.atoms[symbol] = atom
            self._inside[symbol] = self.inside(*parts(atom))
        return self._symbols[atom]

    def inside(self, *exprs: Expr) -> frozenset[Symbol]:
        """The symbols in them, and in their atoms at any depth."""
        own = frozenset[Symbol]().union(*(expr.free_symbols for expr in exprs))
        return own.union(*(self._inside.get(symbol, ()) for symbol in own))

    def fresh(self, over: Range) -> Symbol:
        symbol = Symbol(f"%v{len(self.ranges)}")
        self.ranges[symbol] = over
        return symbol

    def plain(self, expr: Expr) -> Expr:
        """With its denominators written out, as a rational function."""
        atoms = ((symbol, self.atoms.get(symbol)) for symbol in expr.free_symbols)
        return expr.xreplace({symbol: atom.argument for symbol, atom in atoms if isinstance(atom, Denominator)})

    def numerator(self, expr: Expr) -> Expr:
        top, bottom = together(self.plain(expr)).as_numer_denom()
        if top.has(S.NaN, S.ComplexInfinity) or not monomials(bottom):
            raise Unsupported("a division by zero")
        return Add(*monomials(top))

    def is_zero(self, expr: Expr) -> bool:
        return not monomials(expr) or bool(self.numerator(expr) == 0)

    def factored(self, expr: Expr) -> list[tuple[Expr, Expr]]:
        if self.numerator(expr) == 0:
            raise Unsupported("zero has no factors")
        plain = self.plain(expr)
        return list(factors(factor(plain) if plain.has(Add) else plain))

    def power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_Integer and exponent >= 0:
            return base**exponent
        if exponent.is_Integer:
            self.divisors.update(each for each, times in self.factored(base) if times > 0)
            grouped = (
                (self.symbol(Denominator(b)) if b.is_Add else b, b, e * exponent) for b, e in self.factored(base)
            )
            return Mul(*((atom if times < 0 else written) ** times for atom, written, times in grouped))
        if self.is_positive(base):
            return self.exp(exponent * self.log(base))
        return self.opaque("power", base, exponent)

    def function(self, atom: OpenFunction) -> Expr:
        is_known = atom.name in _OF_NUMBERS and all(arg.is_Rational for arg in atom.args)
        return _OF_NUMBERS[atom.name](*atom.args) if is_known else self.symbol(atom)

    def opaque(self, name: str, *args: Expr) -> Expr:
        return self.function(OpenFunction(f"%{name}", tuple(map(expand, args)), (0,) * len(args), smooth=False))

    def log(self, argument: Expr) -> Expr:
        return Add(*(times * self._log_of_factor(base) for base, times in self.factored(argument)))

    def _log_of_factor(self, base: Expr) -> Expr:
        if base.is_Rational:
            primes = (*factorint(abs(base.p)).items(), *((p, -e) for p, e in factorint(base.q).items()))
            return Add(*(times * self.symbol(Log(S(prime))) for prime, times in primes))
        atom = self.atoms.get(base)
        return atom.argument if isinstance(atom, Exp) else self.symbol(Log(base))

    def exp(self, argument: Expr) -> Expr:
        value = S.One
        for term in monomials(argument):
            times, rest = term.as_coeff_Mul(rational=True)
            atom = self.atoms.get(rest)
            if isinstance(atom, Log) and self.is_positive(atom.argument) and times.is_Integer:
                value *= self.power(atom.argument, times)
            elif isinstance(atom, Log) and self.is_positive(atom.argument) and not atom.argument.is_Add:
                value *= atom.argument**times
            else:
                value *= self.symbol(Exp(rest)) ** times
        return value

    def is_positive(self, expr: Expr) -> bool:
        if expr in self.positive or expr.is_number:
            return expr in self.positive or bool(expr.is_positive)
        if expr.is_Add or expr.is_Mul or expr.is_Pow:
            return all(map(self.is_positive, expr.args[:1] if expr.is_Pow else expr.args))
        match self.atoms.get(expr):
            case Marginal() as marginal:
                return not marginal.is_derivative
            case OpenFunction(name, _, orders):
                return name in self.positive_functions and not any(orders)
            case Denominator(inner) | BoundSum(_, inner):
                return self.is_positive(inner)
            case Log(argument):
                return bool(argument.is_Integer)
            case atom:
                return isinstance(atom, Exp)

    def marginal(self, atom: Marginal) -> Expr:
        """The first of a variable's listed values is what the others leave, and independent parts are factors."""
        if not atom.entries:
            return S.Zero if atom.is_derivative else S.One
        for entry in atom.entries:
            values = self.finite.get(entry.label.name, ())
            if values and entry.value.is_number and not entry.order and entry.value not in values[1:]:
                rest = atom.entries - {entry}
                others = (self.over(atom, rest | {Entry(entry.label, value)}) for value in values[1:])
                return self.over(atom, rest) - Add(*others) if entry.value == values[0] else S.Zero
        known = self.independences.get(atom.law)
        found = known.reduced({atom.labels: Fraction(1)}) if known and not atom.is_derivative else {}
        if found and all(labels < atom.labels for labels in found):
            self.used("independence")
            return self.product(atom, found)
        return self.symbol(atom)

    def over(self, atom: Marginal, entries: Iterable[Entry]) -> Expr:
        """Another marginal of the same law."""
        return self.marginal(Marginal(atom.law, frozenset(entries), atom.parameters, atom.orders))

    def product(self, atom: Marginal, powers: Powers) -> Expr:
        """Of marginals at the atom's values."""
        if not all(labels <= atom.labels for labels in powers):
            raise Unsupported("a factor has a variable with no value")
        return Mul(
            *(
                self.power(self.over(atom, (entry for entry in atom.entries if entry.label in labels)), Rational(times))
                for labels, times in powers.items()
            )
        )

    def cancelled(self, expr: Expr) -> tuple[Expr, ...]:
        """The monomials, with each denominator cancelled where it divides all that stands over it."""
        groups: dict[Expr, Expr] = {}
        for term in monomials(expr):
            below = Mul(*(b**e for b, e in factors(term) if isinstance(self.atoms.get(b), Denominator)))
            groups[below] = groups.get(below, S.Zero) + term
        for below, group in groups.items():
            if below != 1 and group.is_Add:
                top, bottom = cancel(self.plain(group)).as_numer_denom()
                groups[below] = top * self.power(bottom, S.NegativeOne)
        return monomials(Add(*groups.values()))
