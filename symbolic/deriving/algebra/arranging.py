"""SymPy expressions as terms, arranged as a lecturer writes them: one fraction bar, 1 − p rather than −(p − 1)."""

import re
from collections.abc import Callable, Collection
from fractions import Fraction

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbolic.deriving.algebra.statistics import Largest, Median, N, OverRows, Smallest, Total
from symbolic.deriving.findings import MEDIAN
from symbolic.deriving.formulas import latex_of
from symbolic.deriving.inputs.problem import INDEX, SIZE, bar, mean_of
from symbolic.exact import Extreme, Unsupported
from symbolic.terms import Apply, Bind, Binder, Call, Form, Num, Op, Term, Var, build, subterms

EULER = r"\gamma_{\mathrm{E}}"
_CONSTANTS = {S.Pi: Op.PI, S.Exp1: Op.E, S.EulerGamma: Op.EULER_GAMMA, S.Infinity: Op.INFINITY, S.NaN: Op.UNDEFINED}
_OPERATIONS = {
    getattr(sympy, name): Op[name.upper()]
    for name in "exp log sign sin cos tan sinh cosh tanh floor ceiling factorial binomial gamma polygamma erf".split()  # noqa: SIM905
}
_OPERATIONS |= {sympy.Max: Op.MAX, sympy.Min: Op.MIN, sympy.Abs: Op.ABS, sympy.And: Op.AND, sympy.Or: Op.OR}
_OPERATIONS |= {sympy.asin: Op.ARCSIN, sympy.acos: Op.ARCCOS, sympy.atan: Op.ARCTAN, sympy.erfinv: Op.ERF_INVERSE}
_OPERATIONS |= {sympy.beta: Op.BETA, sympy.lowergamma: Op.LOWER_GAMMA, sympy.besseli: Op.BESSEL_I, sympy.zeta: Op.ZETA}
_OPERATIONS |= {sympy.Lt: Op.LESS, sympy.Le: Op.LESS_EQUAL, sympy.Eq: Op.EQUAL, sympy.Ne: Op.UNEQUAL}
_BINDERS = {sympy.Sum: Binder.SUM, sympy.Product: Binder.PRODUCT, sympy.Integral: Binder.INTEGRAL}
_OVER_ROWS = {Total: Binder.SUM, Largest: Binder.MAXIMUM, Smallest: Binder.MINIMUM}
_U, _K = Symbol("#u", positive=True), Symbol("#k", integer=True, nonnegative=True)
_SPELLED_OUT: dict[type, Callable[..., Expr]] = {
    sympy.erfc: lambda z: 1 - sympy.erf(z),
    sympy.uppergamma: lambda s, z: sympy.gamma(s) - sympy.lowergamma(s, z),
    sympy.loggamma: lambda z: sympy.log(sympy.gamma(z)),
    sympy.atanh: lambda z: sympy.log((1 + z) / (1 - z)) / 2,
    sympy.asinh: lambda z: sympy.log(z + sympy.sqrt(1 + z**2)),
    sympy.cot: lambda z: sympy.cos(z) / sympy.sin(z),
    sympy.RisingFactorial: lambda a, n: sympy.gamma(a + n) / sympy.gamma(a),
}
_LONGEST_EXPONENT = 16

Power = tuple[Expr, Expr]


class Arranger:
    """Inside a statistic, `letters` stand for the entries of a row.

    A term `to_show` may use notation that only a reader knows; any other is for the engines.
    `seems_positive` only chooses between b − a and −(a − b), so a guess will do.
    """

    def __init__(
        self, letters: tuple[Symbol, ...], seems_positive: Callable[[Expr], bool], taken: Collection[str], to_show: bool
    ) -> None:
        self._letters, self._seems_positive, self._to_show = letters, seems_positive, to_show
        self._observed = (letters[0], Symbol(bar(letters[0].name), real=True)) if letters else ()
        self._means = {bar(letter.name): letter.name for letter in letters}
        self._indices = [Var(name) for name in "ijlrsq" if name not in taken] if to_show else [INDEX] * 9
        self._depth = 0

    def __call__(self, expr: Expr) -> Term:
        expr = sympy.sympify(expr, strict=True)
        if expr in _CONSTANTS:
            return Var(EULER) if expr is S.EulerGamma and self._to_show else build.apply(_CONSTANTS[expr])
        if expr.is_Integer and expr >= 0:
            return build.num(int(expr))
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr.is_Add:
            return self._over_one_number(expr) or self._sum(expr)
        if expr.is_Mul or expr.is_Pow or expr.is_Number:
            negative, term = self._product(expr)
            return build.neg(term) if negative else term
        return self._function(expr)

    def in_row(self, expr: Expr) -> Term:
        self._depth += 1
        term = self(expr)
        self._depth -= 1
        return term

    def _symbol(self, symbol: Symbol) -> Term:
        if symbol.name in self._means and not self._to_show:
            return mean_of(Var(self._means[symbol.name], (INDEX,)))
        if symbol not in self._letters or not self._depth:
            return Var(symbol.name)
        index, (stem, _, script) = self._indices[self._depth - 1], symbol.name.partition("_")
        return Var(stem, (index, Var(script.strip("{}")))) if script and self._to_show else Var(symbol.name, (index,))

    def _over_one_number(self, expr: Expr) -> Term | None:
        """(N − 1)/2 for N/2 − 1/2."""
        denominator, *others = {term.as_numer_denom()[1] for term in expr.args}
        if others or not denominator.is_Integer or denominator == 1 or expr.has(Total, sympy.log, sympy.polygamma):
            return None
        return self._fraction([(expr * denominator, S.One)], [(denominator, S.One)])

    def _sum(self, expr: Expr) -> Term:
        ordered = sorted(expr.as_ordered_terms(), key=self._place_in_a_sum)
        if len(ordered) == 2 and expr.has(*self._observed[:1], sympy.exp, sympy.erf) and S.One in ordered:
            ordered.sort(key=lambda term: term != 1)
        terms = [self._product(term) for term in ordered]
        if terms[0][0] and (first := next((term for term in terms if not term[0]), None)):
            terms.remove(first)
            terms.insert(0, first)
        return build.add(*(build.neg(term) if negative else term for negative, term in terms))

    def _place_in_a_sum(self, term: Expr) -> tuple[bool, ...]:
        own = (not term.has(*self._observed), not term.has(*self._observed[:1]), term.has(*self._observed[1:]))
        return term.has(Total), *own, term.has(*self._letters[1:]) and not term.is_Symbol

    def _product(self, expr: Expr) -> tuple[bool, Term]:
        """Whether a minus sign goes in front, and the rest."""
        if expr is S.NegativeInfinity:
            return True, build.INFINITY
        if expr.is_Float or expr is S.ComplexInfinity:
            raise Unsupported("not an exact number")
        coefficient, powers = self._powers(expr)
        coefficient, roots = _take_radical(coefficient, powers)
        above, below = ([(S(part), S.One)] if part != 1 else [] for part in (abs(coefficient.p), coefficient.q))
        for base, exponent in sorted(powers + roots, key=self._place):
            is_below = all(term.could_extract_minus_sign() for term in Add.make_args(exponent))
            (below if is_below else above).append((base, -exponent if is_below else exponent))
        return bool(coefficient < 0), self._fraction(above, below)

    def _powers(self, expr: Expr) -> tuple[Expr, list[Power]]:
        coefficient, powers = S.One, []
        for factor in Mul.make_args(expr):
            base, exponent = factor.args if factor.is_Pow else (factor, S.One)
            if factor.is_Rational:
                coefficient *= factor
            elif base.is_Add and exponent.is_Integer and self._reads_better_negated(base):
                coefficient *= (-1) ** exponent
                powers.append((-base, exponent))
            else:
                powers.append((base, exponent))
        for place, (base, exponent) in enumerate(powers):
            is_difference = base.is_Add and exponent in (1, -1) and any(t.could_extract_minus_sign() for t in base.args)
            if coefficient < 0 and is_difference and not base.has(N, *self._letters) and not self._is_positive(base):
                coefficient, powers[place] = -coefficient, (-base, exponent)
        return coefficient, powers

    def _reads_better_negated(self, base: Expr) -> bool:
        if all(term.could_extract_minus_sign() for term in base.args):
            return True
        if base.has(Total):
            return False
        observed = [term for term in base.args if term.has(*self._observed)]
        if len(self._letters) > 1 and base.has(*self._letters):
            leading = observed or [term for term in base.args if term.has(*self._letters)]
            return all(term.could_extract_minus_sign() for term in leading) and S.One not in base.args
        is_backwards = bool(observed) and all(term.could_extract_minus_sign() for term in observed)
        return self._is_positive(-base) or (is_backwards and not self._is_positive(base))

    def _is_positive(self, expr: Expr) -> bool:
        calls = expr.atoms(sympy.Function, sympy.Sum, sympy.Integral, sympy.Indexed)
        return self._to_show and all(isinstance(c, sympy.exp | sympy.log) for c in calls) and self._seems_positive(expr)

    def _fraction(self, above: list[Power], below: list[Power]) -> Term:
        tops, bottoms = ([self._power(*power) for power in side] for side in (above, below))
        if not bottoms:
            return build.mul(*tops)
        if any(base in self._observed or base.has(sympy.exp) for base, _ in below):
            return build.div(build.mul(*tops), build.mul(*bottoms))
        # Sums, logarithms and tall brackets stand beside the fraction, unless the denominator is as large.
        is_long = [
            not any(map(_is_tall, bottoms)) and _is_long(top, *power) for top, power in zip(tops, above, strict=True)
        ]
        top, beside = (
            [each for each, long in zip(tops, is_long, strict=True) if long == wanted] for wanted in (False, True)
        )
        return build.mul(build.div(build.mul(*top), build.mul(*bottoms)), *beside)

    def _power(self, base: Expr, exponent: Expr) -> Term:
        if exponent == 1:
            return self(base)
        if self._to_show and base.is_Symbol and (power := re.fullmatch(r"([^\[]+)\^\{?(\d+)\}?", base.name)):
            return self._power(Symbol(power[1]), exponent * int(power[2]))
        if exponent.is_Rational and exponent > 0:
            return build.power(self(base), Num(Fraction(exponent.p, exponent.q)))
        return build.power(self(base), self(exponent))

    def _place(self, power: Power) -> tuple[int, object]:
        """Numbers and letters lead a product; brackets, functions and sums follow."""
        base, exponent = power
        is_letter = base.is_Symbol and base not in self._letters
        kinds = (
            base.is_number and exponent.is_number and not base.is_Add and not base.is_Function,
            base == N and exponent.is_Integer,
            is_letter and base.name not in self._means and exponent.is_Integer and not _is_named(base),
            is_letter and base.name not in self._means and exponent != S.Half,
            base.is_Symbol and exponent != S.Half and base not in self._observed,
            base.is_Symbol and exponent != S.Half,
            not base.is_Function and not isinstance(base, sympy.Sum | sympy.Integral) and not base.has(*self._observed),
            not base.is_Function and not isinstance(base, sympy.Sum | sympy.Integral),
            not isinstance(base, sympy.log | sympy.exp | sympy.Sum | sympy.Integral | OverRows),
            isinstance(base, sympy.exp),
            isinstance(base, sympy.log),
            True,
        )
        return kinds.index(True), sympy.default_sort_key(base)

    def _function(self, expr: Expr) -> Term:
        args = expr.args
        if isinstance(expr, OverRows):
            index, body = self._indices[self._depth], self.in_row(args[0])
            is_median = isinstance(expr, Median)
            return Call(MEDIAN, (body,)) if is_median else Bind(_OVER_ROWS[expr.func], index, body, (build.ONE, SIZE))
        if expr.func in _BINDERS:
            *inner, (variable, *limits) = expr.limits
            body = expr.func(expr.function, *inner) if inner else expr.function
            return Bind(_BINDERS[expr.func], Var(variable.name), self(body), tuple(map(self, limits)))
        match expr:
            case Extreme():
                binder = Binder.MAXIMUM if args[4] > 0 else Binder.MINIMUM
                return Bind(binder, Var(args[1].name), self(args[0]), (self(args[2]), self(args[3])))
            case sympy.Indexed():
                return Var(expr.base.name, tuple(map(self, expr.indices)))
            case sympy.Piecewise():
                rest = self(sympy.Piecewise(*args[1:])) if args[1:] else build.UNDEFINED
                return build.apply(Op.IF, self(args[0].cond), self(args[0].expr), rest)
            case sympy.Gt() | sympy.Ge():
                return self._function(expr.reversed)
            case sympy.Abs() if args[0].is_Add and self._reads_better_negated(args[0]):
                return build.apply(Op.ABS, self(-args[0]))
            case sympy.exp() if self._to_show and _is_short(exponent := self(args[0])):
                return build.power(build.apply(Op.E), exponent)
            case sympy.betainc() if args[2] == 0:
                return build.apply(Op.LOWER_BETA, self(args[3]), self(args[0]), self(args[1]))
        if expr.func in _OPERATIONS and (expr.func is not sympy.zeta or len(args) == 1):
            return Apply(_OPERATIONS[expr.func], tuple(map(self, args)))
        if expr.func in _SPELLED_OUT:
            return self(_SPELLED_OUT[expr.func](*args))
        return self._special_to_show(expr) if self._to_show else self._special(expr)

    def _special_to_show(self, expr: Expr) -> Term:
        match expr:
            case sympy.hyper():
                lists = (", ".join(latex_of(self(each)) for each in part) for part in (expr.ap, expr.bq, expr.args[2:]))
                return Call(f"{{}}_{len(expr.ap)}F_{len(expr.bq)}({'; '.join(lists)})", (), Form.OPAQUE)
            case sympy.besselk():
                return Call(f"K_{{{latex_of(self(expr.args[0]))}}}", (self(expr.args[1]),))
            case sympy.Derivative(expr=sympy.zeta() as call):
                return Call(r"\zeta" + "'" * int(expr.derivative_count), (self(call.args[0]),))
            case sympy.Function():
                return Call(rf"\operatorname{{{expr.func.__name__}}}", tuple(map(self, expr.args)))
        raise Unsupported(f"{expr.func.__name__} has no notation here")

    def _special(self, expr: Expr) -> Term:
        match expr:
            case sympy.hyper():
                above, below = (Mul(*(sympy.rf(a, _K, evaluate=False) for a in part)) for part in (expr.ap, expr.bq))
                return self(sympy.Sum(above / below * expr.argument**_K / sympy.factorial(_K), (_K, 0, S.Infinity)))
            case sympy.besselk():
                order, z = expr.args
                return self(
                    sympy.Integral(_U ** (order - 1) * sympy.exp(-z * (_U + 1 / _U) / 2) / 2, (_U, 0, S.Infinity))
                )
        raise Unsupported(f"{expr.func.__name__} has no numeric value here")


def _is_tall(term: Term) -> bool:
    parts = subterms(term)
    return any(isinstance(p, Bind) or (isinstance(p, Apply) and p.op in (Op.DIV, Op.BINOMIAL)) for p in parts)


def _is_long(term: Term, base: Expr, exponent: Expr) -> bool:
    if base.func in (Total, sympy.log, sympy.exp, sympy.hyper, sympy.binomial) or _is_named(base):
        return bool(exponent == 1)
    has_fraction = any(isinstance(part, Apply) and part.op is Op.DIV for part in subterms(term))
    return base.func is not sympy.gamma and has_fraction


def _is_short(exponent: Term) -> bool:
    text = re.sub(r"\\\w+", "a", latex_of(exponent))
    return len(text) <= _LONGEST_EXPONENT and "^" not in text and not _is_tall(exponent)


def _is_named(expr: Expr) -> bool:
    """An estimate, or an expectation that is shown and not yet worked out."""
    return bool(expr.is_Symbol and expr.name.startswith((r"\hat", r"\mathbb", r"\operatorname", "[")))


def _take_radical(coefficient: Expr, powers: list[Power]) -> tuple[Expr, list[Power]]:
    """Moves the factors that share a root out of `powers` and under one radical: √2 √S / (2 √N) is √(S / 2N)."""
    roots = []
    for size in dict.fromkeys(-e if e.could_extract_minus_sign() else e for _, e in powers):
        shared = [(base, exponent) for base, exponent in powers if exponent in (size, -size)]
        is_shared = not size.is_number and len(shared) > 2 and all(base.is_positive for base, _ in shared)
        if not is_shared and (size.as_numer_denom()[0] != 1 or size == 1):
            continue
        powers[:] = [power for power in powers if power not in shared]
        radicand = Mul(*(base if exponent == size else 1 / base for base, exponent in shared))
        number = radicand.as_coeff_Mul()[0]
        if size.is_Rational and (common := sympy.igcd(number.p, coefficient.q)) > 1:
            coefficient, radicand = coefficient * common, radicand / common**size.q
        top, bottom = radicand.as_numer_denom()
        roots.append((bottom, -size) if top == 1 else (radicand, size))
    return coefficient, roots
