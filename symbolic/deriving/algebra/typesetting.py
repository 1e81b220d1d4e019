"""SymPy expressions as a lecturer writes them: one fraction bar, one radical, 1 − p rather than −(p − 1)."""

import re
from collections.abc import Callable
from enum import IntEnum

import sympy
from sympy import Add, Expr, Mul, S, Symbol

from symbolic.deriving.algebra.dialects import Dialect
from symbolic.deriving.algebra.statistics import AVERAGE, Largest, Median, N, Smallest, Total

_OVER_THE_SAMPLE = {Total: "total", Largest: "largest", Smallest: "smallest", Median: "median"}
_CONSTANTS = {S.Pi: "pi", S.Infinity: "infinity", S.NaN: "undefined", S.EulerGamma: "euler"}
_ENCLOSING = {sympy.floor: "floor", sympy.ceiling: "ceiling", sympy.binomial: "binomial"}
_COMMANDS = {"Max": "max", "Min": "min", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}
_COMMANDS |= {name: name for name in ("sin", "cos", "tan", "cot", "sinh", "cosh", "tanh")}
_INDICES = "ijl"
_LONGEST_EXPONENT = 16


class Expected(sympy.Function):  # type: ignore[misc]
    """An expectation that is shown and not yet worked out."""


class Hold(IntEnum):
    """How tightly a piece holds together. An open one, such as `ln x`, would swallow a factor after it."""

    SUM = 0
    OPEN = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


Piece = tuple[str, Hold]


class Typesetter:
    """`seems_positive` only chooses between b − a and −(a − b), so a guess will do."""

    def __init__(self, dialect: Dialect, x: Symbol, seems_positive: Callable[[Expr], bool]) -> None:
        self._dialect, self._x, self._seems_positive = dialect, x, seems_positive
        self._indices = ""  # of the sums over the sample that are open
        self._in_exponent = False

    def __call__(self, expr: Expr) -> str:
        return self._piece(sympy.S.One * expr if isinstance(expr, int) else expr)[0]

    def at_observation(self, expr: Expr, hold: Hold = Hold.SUM) -> str:
        """With x_i for x."""
        outer, self._indices = self._indices, _INDICES[: len(self._indices) + 1]
        text = self._at_least(hold, self._piece(expr))
        self._indices = outer
        return text

    def _at_least(self, hold: Hold, piece: Piece) -> str:
        return piece[0] if piece[1] >= hold else self._dialect.bracketed(piece[0])

    def _piece(self, expr: Expr) -> Piece:
        if expr in _CONSTANTS:
            return self._dialect.spell(_CONSTANTS[expr]), Hold.ATOM
        if expr is S.Exp1:
            return "e", Hold.ATOM
        if expr.is_Integer and expr >= 0:
            return str(expr), Hold.ATOM
        if expr.is_Symbol:
            name = f"x_{self._indices[-1]}" if expr == self._x and self._indices else expr.name
            return self._dialect.name(name), Hold.POWER if "^" in name else Hold.ATOM
        if expr.is_Relational:
            return self._dialect.spell(expr.rel_op, self(expr.lhs), self(expr.rhs)), Hold.SUM
        if expr.is_Add:
            return self._over_one_number(expr) or (self._sum(expr), Hold.SUM)
        if expr.is_Mul or expr.is_Pow or expr.is_Number:
            negative, piece = self._product(expr)
            return (self._dialect.spell("minus") + self._at_least(Hold.OPEN, piece), Hold.SUM) if negative else piece
        return self._function(expr)

    def _over_one_number(self, expr: Expr) -> Piece | None:
        """(N − 1)/2 for N/2 − 1/2."""
        denominators = {term.as_numer_denom()[1] for term in expr.args}
        denominator = denominators.pop()
        if (
            denominators
            or not denominator.is_Integer
            or denominator == 1
            or expr.has(Total, sympy.log, sympy.polygamma)
        ):
            return None
        return self._fraction([(expr * denominator, S.One)], [(denominator, S.One)])

    def _sum(self, expr: Expr) -> str:
        ordered = sorted(expr.as_ordered_terms(), key=lambda term: (term.has(Total), not term.has(self._x, AVERAGE)))
        if len(ordered) == 2 and expr.has(self._x) and S.One in ordered:
            ordered.sort(key=lambda term: term != 1)
        terms = [self._product(term) for term in ordered]
        if terms[0][0] and (first := next((term for term in terms if not term[0]), None)):
            terms.remove(first)
            terms.insert(0, first)
        text = self._dialect.spell("minus") if terms[0][0] else ""
        for place, (negative, piece) in enumerate(terms):
            sign = self._dialect.spell("less" if negative else "plus") if place else ""
            text += sign + self._at_least(Hold.OPEN, piece)
        return text

    def _product(self, expr: Expr) -> tuple[bool, Piece]:
        """Whether a minus sign goes in front, and the rest."""
        if expr is S.NegativeInfinity:
            return True, self._piece(S.Infinity)
        coefficient, powers = self._powers(expr)
        coefficient, roots = _take_radical(coefficient, powers)
        above, below = ([(S(part), S.One)] if part != 1 else [] for part in (abs(coefficient.p), coefficient.q))
        for base, exponent in sorted(powers + roots, key=_place):
            is_below = all(term.could_extract_minus_sign() for term in Add.make_args(exponent))
            (below if is_below else above).append((base, -exponent if is_below else exponent))
        return bool(coefficient < 0), self._fraction(above, below)

    def _powers(self, expr: Expr) -> tuple[Expr, list[tuple[Expr, Expr]]]:
        coefficient, powers = S.One, []
        for factor in Mul.make_args(expr):
            base, exponent = factor.args if factor.is_Pow else (factor, S.One)
            if factor.is_Rational:
                coefficient *= factor
            elif base.is_Add and exponent.is_Integer and self._reads_better_negated(base, exponent):
                coefficient *= (-1) ** exponent
                powers.append((-base, exponent))
            else:
                powers.append((base, exponent))
        for place, (base, exponent) in enumerate(powers):
            is_difference = base.is_Add and exponent == 1 and any(t.could_extract_minus_sign() for t in base.args)
            if coefficient < 0 and is_difference and not base.has(N, self._x) and not self._is_positive(base):
                coefficient, powers[place] = -coefficient, (-base, exponent)
        return coefficient, powers

    def _reads_better_negated(self, base: Expr, exponent: Expr) -> bool:
        if all(term.could_extract_minus_sign() for term in base.args) or self._is_positive(-base):
            return True
        observed = [term for term in base.args if term.has(self._x, AVERAGE)]
        return bool(observed) and all(t.could_extract_minus_sign() for t in observed) and not self._is_positive(base)

    def _is_positive(self, expr: Expr) -> bool:
        is_plain = all(
            isinstance(call, sympy.exp | sympy.log) for call in expr.atoms(sympy.Function, sympy.Sum, sympy.Integral)
        )
        return is_plain and self._seems_positive(expr)

    def _fraction(self, above: list[tuple[Expr, Expr]], below: list[tuple[Expr, Expr]]) -> Piece:
        tops, bottoms = ([self._power(*power) for power in side] for side in (above, below))
        if not bottoms:
            return self._side_by_side(tops)
        if not self._dialect.is_latex or self._in_exponent:
            top = self._at_least(Hold.PRODUCT, self._side_by_side(tops))
            return f"{top}/{self._at_least(Hold.POWER, self._side_by_side(bottoms))}", Hold.OPEN
        # Sums, logarithms and tall brackets stand beside the fraction, unless the denominator is as large.
        is_large = any(hold is Hold.OPEN or self._dialect.is_tall(text) for text, hold in bottoms)
        beside = [] if is_large else [top for top, power in zip(tops, above, strict=True) if self._is_long(top, *power)]
        top = self._side_by_side([top for top in tops if top not in beside])[0]
        return self._side_by_side(
            [(self._dialect.spell("fraction", top, self._side_by_side(bottoms)[0]), Hold.POWER), *beside]
        )

    def _is_long(self, piece: Piece, base: Expr, exponent: Expr) -> bool:
        if base.func in (Total, Expected, sympy.log, sympy.exp, sympy.hyper, sympy.binomial) or _is_estimate(base):
            return bool(exponent == 1)
        return base.func is not sympy.gamma and self._dialect.is_tall(piece[0])

    def _side_by_side(self, pieces: list[Piece]) -> Piece:
        if len(pieces) < 2:
            return pieces[0] if pieces else ("1", Hold.ATOM)
        texts = [*(self._at_least(Hold.PRODUCT, piece) for piece in pieces[:-1]), self._at_least(Hold.OPEN, pieces[-1])]
        text = texts[0]
        for following in texts[1:]:
            text = self._dialect.beside(text, following)
        return text, Hold.OPEN if pieces[-1][1] is Hold.OPEN else Hold.PRODUCT

    def _power(self, base: Expr, exponent: Expr) -> Piece:
        if exponent == 1:
            return self._piece(base)
        if base.is_Symbol and (power := re.fullmatch(r"(.+)\^\{?(\d+)\}?", base.name)):
            return self._power(Symbol(power[1]), exponent * int(power[2]))
        if exponent == S.Half:
            inner = self(base) if self._dialect.is_latex else self._at_least(Hold.ATOM, self._piece(base))
            return self._dialect.spell("root", inner), Hold.POWER
        return self._dialect.raised(self._at_least(Hold.ATOM, self._piece(base)), self._inline(exponent)), Hold.POWER

    def _inline(self, expr: Expr) -> str:
        outer, self._in_exponent = self._in_exponent, True
        text = self(expr)
        self._in_exponent = outer
        return text

    def _function(self, expr: Expr) -> Piece:
        spell, args = self._dialect.spell, expr.args
        if expr.func in _OVER_THE_SAMPLE:
            return spell(
                _OVER_THE_SAMPLE[expr.func], _INDICES[len(self._indices)], self.at_observation(args[0], Hold.OPEN)
            ), Hold.OPEN
        if expr.func in _ENCLOSING:
            return spell(_ENCLOSING[expr.func], *map(self, args)), Hold.POWER
        match expr:
            case sympy.Abs():
                flipped = args[0].is_Add and self._reads_better_negated(args[0], S.One)
                return spell("bars", self(-args[0] if flipped else args[0])), Hold.ATOM
            case sympy.exp() if len(re.sub(r"\\\w+", "a", exponent := self._inline(args[0]))) <= _LONGEST_EXPONENT:
                if not args[0].has(Total, sympy.exp) and not (args[0].has(sympy.Pow) and "^" in exponent):
                    return self._dialect.raised("e", exponent), Hold.POWER
            case sympy.log() if (args[0].is_Atom and args[0].is_integer is not False) or args[0].is_Symbol:
                return f"{spell('function', 'ln')} {self(args[0])}", Hold.OPEN
            case sympy.log() if args[0].func in (sympy.gamma, sympy.binomial) or args[0] is S.Pi:
                return f"{spell('function', 'ln')} {self(args[0])}", Hold.OPEN
            case sympy.factorial():
                return self._at_least(Hold.ATOM, self._piece(args[0])) + "!", Hold.POWER
            case sympy.Sum() | sympy.Integral():
                body = self._at_least(Hold.OPEN, self._piece(args[0]))
                return spell(expr.func.__name__.lower(), *map(self, args[1]), body), Hold.OPEN
            case sympy.hyper():
                lists = "; ".join(", ".join(map(self, group)) for group in (expr.ap, expr.bq, args[2:]))
                return self._dialect.name(spell("hyper", len(expr.ap), len(expr.bq))) + self._dialect.bracketed(
                    lists
                ), Hold.POWER
            case Expected():
                return spell("expectation") + self._dialect.bracketed(self(args[0]), "[", "]"), Hold.ATOM
        name, arguments = self._call(expr)
        return name + self._dialect.bracketed(", ".join(map(self, arguments))), Hold.ATOM if name[
            -1
        ] != "n" else Hold.POWER

    def _call(self, expr: Expr) -> tuple[str, tuple[Expr, ...]]:
        spell, args, name = self._dialect.spell, expr.args, expr.func.__name__
        if name == "polygamma":
            return spell(("psi", "psi1", "psi2")[args[0]]) if args[0] in range(3) else spell(name, args[0]), args[1:]
        if name == "Derivative":
            return self._call(args[0])[0] + "'" * int(expr.derivative_count), args[0].args
        if name == "besseli":
            return spell("bessel", self(args[0])), args[1:]
        if name in ("gamma", "zeta"):
            return spell(name), args
        command = {"log": "ln", "exp": "exp", **_COMMANDS}.get(name)
        return spell("function", command) if command else spell("operator", name), args


def _take_radical(coefficient: Expr, powers: list[tuple[Expr, Expr]]) -> tuple[Expr, list[tuple[Expr, Expr]]]:
    """Moves the factors that share a root out of `powers` and under one radical: √2 √S / (2 √N) is √(S / 2N)."""
    roots = []
    for size in dict.fromkeys(-e if e.could_extract_minus_sign() else e for _, e in powers):
        shared = [(base, exponent) for base, exponent in powers if exponent in (size, -size)]
        if size.as_numer_denom()[0] != 1 or size == 1:
            continue
        powers[:] = [power for power in powers if power not in shared]
        radicand = Mul(*(base if exponent == size else 1 / base for base, exponent in shared))
        number = radicand.as_coeff_Mul()[0]
        if size.is_Rational and (common := sympy.igcd(number.p, coefficient.q)) > 1:
            coefficient, radicand = coefficient * common, radicand / common**size.q
        top, bottom = radicand.as_numer_denom()
        roots.append((bottom, -size) if top == 1 else (radicand, size))
    return coefficient, roots


def _is_estimate(expr: Expr) -> bool:
    return bool(expr.is_Symbol and expr.name.startswith(r"\hat"))


def _place(power: tuple[Expr, Expr]) -> tuple[int, object]:
    """Numbers and letters lead a product; brackets, functions and sums follow."""
    base, exponent = power
    if _is_estimate(base):
        return 6, sympy.default_sort_key(base)
    kinds = (
        base.is_number and exponent.is_number and not base.is_Add and not base.is_Function,
        base == N and exponent.is_Integer,
        base.is_Symbol and base.name != "x" and base != AVERAGE and exponent.is_Integer,
        base.is_Symbol and base.name != "x" and exponent != S.Half,
        base.is_Symbol and exponent != S.Half,
        not base.is_Function and not isinstance(base, sympy.Sum | sympy.Integral),
        not isinstance(base, (sympy.log, sympy.exp, sympy.Sum, sympy.Integral, *_OVER_THE_SAMPLE)),
        isinstance(base, sympy.exp),
        isinstance(base, sympy.log),
        True,
    )
    return kinds.index(True), sympy.default_sort_key(base)
