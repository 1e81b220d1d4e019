"""The two ways to the mean of an estimator: expanding a polynomial, or integrating against the law of a statistic."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import sympy
from sympy import Expr, Symbol

from symbolic.deriving.algebra.expectations import MeanFound, Means
from symbolic.deriving.algebra.statistics import N, Total, average
from symbolic.deriving.algebra.tidying import is_finite, tidy, with_short_gammas
from symbolic.deriving.inputs.problem import INDEX, SIZE
from symbolic.deriving.narration.phrasing import as_symbol, chain, in_math, mean, variance
from symbolic.deriving.results import Paragraph
from symbolic.exact import work_out
from symbolic.exact.context.trace import ByLaw, Statistic
from symbolic.terms import Op, Term, build

_REASONS = {
    "the law of a sum": "The moment generating functions of independent terms multiply, and their product shows that",
    "the χ² law of a sum of squares": "By Cochran's theorem these are independent, and",
    "exponential spacings": "The exponential law has no memory, so these are independent, and",
    "the law of a maximum or minimum": (
        "An extreme stays on one side of a value only if every observation does, and those probabilities multiply. So"
    ),
}


@dataclass
class InAverages:
    """An estimator as a polynomial of degree 1 or 2 in averages, each of one function of an observation."""

    means: Means
    polynomial: Expr
    functions: dict[Symbol, Expr]

    def average(self, symbol: Symbol) -> Expr:
        model, function = self.means.model, self.functions[symbol]
        return average(model.x) if function == model.x and not model.covariates else Total(function) / N

    @property
    def shown(self) -> Expr:
        return self.polynomial.xreplace({symbol: self.average(symbol) for symbol in self.functions})

    @property
    def is_linear(self) -> bool:
        return bool(len(self.functions) == 1 and self.polynomial.as_poly(*self.functions).total_degree() == 1)

    def of_one(self, op: Op, *symbols: Symbol) -> Expr | None:
        """A moment of one observation."""
        model, context = self.means.model, self.means.problem.context()
        inside = (build.is_integer(INDEX), build.at_most(build.ONE, INDEX), build.at_most(INDEX, SIZE))
        term = build.apply(op, *(model.term.in_row(self.functions[symbol]) for symbol in symbols))
        worked = work_out(term, replace(context, conditions=context.conditions + inside))
        if worked is None or worked.positive:
            return None
        value = model.adopted(worked.value)
        return tidy(value.xreplace({each: model.symbols[each.base.name] for each in value.atoms(sympy.Indexed)}))


def _joined(product: Expr) -> Expr:
    """With one power of each base."""
    joined = sympy.powsimp(product, combine="exp")
    return joined.replace(sympy.exp, lambda power: sympy.exp(min(power, sympy.factor(power), key=sympy.count_ops)))


def expansion_of(means: Means, term: Term) -> InAverages | None:
    model, worked = means.model, work_out(term, means.problem.context())
    if worked is None:
        return None
    form = model.adopted(worked.value)
    sums = sorted((each for each in form.atoms(Total) if each.has(model.x)), key=sympy.default_sort_key)
    symbols = {each: Symbol(f"#average{k}", real=True) for k, each in enumerate(sums)}
    polynomial = form.xreplace({each: N * symbol for each, symbol in symbols.items()})
    terms = polynomial.as_poly(*symbols.values()) if sums and not polynomial.has(model.x, sympy.Indexed) else None
    if terms is None or terms.total_degree() > 2 or any(sum(map(bool, powers)) > 1 for powers in terms.monoms()):
        return None
    if terms.total_degree() == 2 and model.covariates:
        return None
    whole = sympy.Add(*(tidy(weight) * sympy.Mul(*map(pow, terms.gens, powers)) for powers, weight in terms.terms()))
    return InAverages(means, whole, {symbol: each.args[0] for each, symbol in symbols.items()})


@dataclass
class Routes:
    """It remembers what has been said, so that each law and moment is given once in the whole derivation."""

    means: Means
    said: set[str] = field(default_factory=set)
    names: dict[Expr, Symbol] = field(default_factory=dict)

    def _once(self, words: str, rows: tuple[str, ...], given: tuple[str, ...] = ()) -> Iterator[Paragraph]:
        if rows[0] not in self.said:
            self.said.add(rows[0])
            yield Paragraph(words, rows, given)

    def by_expanding(
        self, name: str, written: Expr | None, expansion: InAverages, value: Expr
    ) -> list[Paragraph] | None:
        model, passages, parts, numbers = self.means.model, list[Paragraph](), {}, {}
        latex = model.latex
        if not expansion.is_linear:
            passages.append(
                Paragraph("Expand the square:", chain(name, *self._squares_opened(written), latex(expansion.shown)))
            )
        for symbol, function in expansion.functions.items():
            if (first := expansion.of_one(Op.EXPECTATION, symbol)) is None:
                return None
            one = mean(model.one(function))
            passages += self._once("One observation has", chain(one, *self._as_integral(function), model.one(first)))
            parts[symbol], numbers[symbol] = Total(as_symbol(one)) / N, model.total(first) / N
            if expansion.polynomial.has(symbol**2):
                if (spread := expansion.of_one(Op.VARIANCE, symbol)) is None:
                    return None
                own, square = latex(expansion.average(symbol)), mean(latex(expansion.average(symbol) ** 2))
                rows = chain(square, f"{variance(own)} + {mean(own)}^2", latex(spread / N + first**2))
                words = "The variances of independent terms add, so that of an average is the variance of one term, "
                words += f"${latex(spread)}$, over $N$. Hence"
                passages += self._once(words, rows)
                parts[symbol**2], numbers[symbol**2] = as_symbol(square), spread / N + first**2
        rows = chain(mean(name), latex(expansion.polynomial.xreplace(parts)), latex(value))
        return [*passages, Paragraph("Expectation is linear, so", rows)]

    def variance_of_one(self, expansion: InAverages) -> Iterator[Paragraph]:
        [(symbol, function)], model = expansion.functions.items(), self.means.model
        if (spread := expansion.of_one(Op.VARIANCE, symbol)) is not None:
            yield from self._once("One observation has", chain(variance(model.one(function)), model.one(spread)))

    def _squares_opened(self, written: Expr | None) -> list[str]:
        squares = [each for each in written.atoms(Total) if each.args[0].is_Pow] if written is not None else []
        opened = {each: Total(sympy.expand(each.args[0], log=False)) for each in squares}
        return [self.means.model.latex(written.xreplace(opened))] if opened and written is not None else []

    def _as_integral(self, function: Expr) -> list[str]:
        model = self.means.model
        if model.covariates:
            return []
        lower, upper = model.latex(model.lower), model.latex(model.upper)
        inner = f"{model.shown_as_factor(function)} \\, f({model.x})"
        if model.discrete:
            return [rf"\sum_{{{model.x}={lower}}}^{{{upper}}} {inner}"]
        return [rf"\int_{{{lower}}}^{{{upper}}} {inner} \, \mathrm{{d}}{model.x}"]

    def by_laws(self, found: MeanFound, given: tuple[str, ...]) -> Iterator[Paragraph]:
        for step in found.worked.trace if found.worked else ():
            parts = (*(each.definition for each in step.statistics), step.value)
            if is_finite(step.value) and not any(":" in symbol.name for part in parts for symbol in part.free_symbols):
                yield from self._by_law(step, given)

    def _by_law(self, step: ByLaw, given: tuple[str, ...]) -> Iterator[Paragraph]:
        model = self.means.model
        new = [each for each in step.statistics if model.adopted(each.definition) not in self.names]
        for each in new:
            taken = {symbol.name for symbol in self.names.values()} | {name.upper() for name in model.symbols}
            letters = "SQUVRHG" if each.law else "UVRHGSQ"
            self.names[model.adopted(each.definition)] = Symbol(
                next((k for k in letters if k not in taken), f"S_{len(taken)}"), positive=True
            )
        names = {each.symbol: self.names[model.adopted(each.definition)] for each in step.statistics}
        if new:
            rows = tuple(
                f"{names[each.symbol]} = {model.latex(model.adopted(each.definition))}" for each in step.statistics
            )
            yield Paragraph("Put", rows)
            subjects = ("the first", "the second") if len(names) > 1 else ("it",)
            laws = [self._law(each, names, subject) for each, subject in zip(step.statistics, subjects, strict=True)]
            yield Paragraph(f"{_REASONS[step.rule]} {', and '.join(laws)}.")
        body, value = self._without_constant(step, names)
        used = [each for each in step.statistics if body.has(names[each.symbol])]
        middle = [self._against(used[0], body, names)] if len(used) == 1 == len(step.statistics) else []
        rows = chain(mean(model.latex(body)), *middle, model.latex(with_short_gammas(value)))
        yield from self._once("Then" if new else f"By the law of {in_math(map(str, names.values()))},", rows, given)

    def in_statistics(self, found: MeanFound) -> list[str]:
        """The mean as a known multiple of the one that `by_laws` has just given, where it is that."""
        model, trace = self.means.model, found.worked.trace if found.worked else ()
        if len(trace) != 1 or any(model.adopted(each.definition) not in self.names for each in trace[0].statistics):
            return []
        names = {each.symbol: self.names[model.adopted(each.definition)] for each in trace[0].statistics}
        body, value = self._without_constant(trace[0], names)
        ratio = (
            model.free_of(tidy(model.adopted(found.worked.value) / value), model.estimated) if found.worked else None
        )
        is_plain = value != 0 and ratio is not None and not ratio.has(sympy.gamma, sympy.hyper, sympy.Sum)
        return [model.latex(ratio * as_symbol(mean(model.latex(body))))] if is_plain else []

    def _without_constant(self, step: ByLaw, names: dict[Symbol, Symbol]) -> tuple[Expr, Expr]:
        """A function of the statistics, and its mean."""
        model = self.means.model
        constant, body = tidy(model.adopted(step.rewritten.xreplace(names))).as_independent(
            *names.values(), as_Add=False
        )
        return body, model.adopted(step.value) / constant

    def _point(self, statistic: Statistic, names: dict[Symbol, Symbol]) -> Symbol:
        return Symbol(names[statistic.symbol].name.lower(), **statistic.symbol.assumptions0)

    def _density(self, statistic: Statistic, names: dict[Symbol, Symbol]) -> Expr:
        law = statistic.density
        density = law.formula.xreplace({**names, law.point: self._point(statistic, names)})
        return _joined(self.means.model.adopted(density))

    def _law(self, statistic: Statistic, names: dict[Symbol, Symbol], subject: str) -> str:
        model = self.means.model
        if statistic.law:
            return f"{subject} has " + statistic.law.format(
                *(f"${model.latex(tidy(model.adopted(each)))}$" for each in statistic.parameters)
            )
        held = [other for other in names.values() if self._density(statistic, names).has(other)]
        noun = "probability" if statistic.density.discrete else "density"
        density, point = model.latex(self._density(statistic, names)), self._point(statistic, names)
        words = f"{subject} has the {noun} ${density}$ at ${point}$"
        return f"given that, {words}" if held else words

    def _against(self, statistic: Statistic, body: Expr, names: dict[Symbol, Symbol]) -> str:
        model, point, law = self.means.model, self._point(statistic, names), statistic.density
        integrand = _joined(body.xreplace({names[statistic.symbol]: point}) * self._density(statistic, names))
        limits = (point, model.adopted(law.lower), model.adopted(law.upper))
        return model.latex((sympy.Sum if law.discrete else sympy.Integral)(integrand, limits))
