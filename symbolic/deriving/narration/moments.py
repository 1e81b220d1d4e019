"""Each estimator's bias and variance, in words and displays."""

from collections.abc import Iterator

from symbolic.deriving.algebra.expectations import MeanFound
from symbolic.deriving.algebra.model import hat, hatted
from symbolic.deriving.algebra.properties import Properties
from symbolic.deriving.algebra.statistics import N, Total
from symbolic.deriving.algebra.tidying import is_finite, tidy
from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.formulas import abbreviated_formula
from symbolic.deriving.inputs.problem import Candidate
from symbolic.deriving.narration.likelihood import with_means
from symbolic.deriving.narration.phrasing import as_symbol, chain, mean, squared, variance, where
from symbolic.deriving.narration.routes import InAverages, Routes, expansion_of
from symbolic.deriving.results import Paragraph, Section
from symbolic.latex.printer import bracketed


def _lead(found: MeanFound) -> str:
    """The start of a sentence about a mean that no law of a statistic has explained."""
    if found.argument == "symmetry":
        return "The law is symmetric about the parameter, so the"
    rules = found.worked.rules if found.worked and not found.worked.trace else ()
    if "cumulants of independent terms add up" in rules:
        return "Multiply out, and take the mean of each term by independence. The"
    if "the rules of products" in rules:
        return "It is a product with one factor for each observation, and by independence their means multiply. The"
    return "The"


class MomentNarrator:
    def __init__(self, workings: Workings, accepted: frozenset[Key]) -> None:
        self._workings, self._model, self._accepted = workings, workings.model, accepted
        self._routes, self._count = Routes(workings.means), 0

    def _section(self, topic: str, title: str, passages: Iterator[Paragraph] | list[Paragraph]) -> Section:
        return Section(topic, title, tuple(with_means(self._workings, list(passages))))

    def of_parameters(self) -> Iterator[Section]:
        for name in self._workings.problem.estimated:
            if ("bias", name) in self._accepted:
                own = hat(self._workings.estimand(name))
                yield self._section("bias", f"The bias of ${own}$", self._bias(name, own))
                yield self._section("variance", f"The variance of ${own}$", self._variance(name, own))

    def of_candidates(self) -> Iterator[Section]:
        problem, solution = self._workings.problem, self._workings.solution
        for name, _ in problem.targets:
            if ("estimate", name) in self._accepted:
                own, target = self._name(), self._workings.estimand(name)
                hats = {each: hatted(each) for each in self._model.estimated}
                sides = (target.xreplace(hats), solution.shown(solution.estimate_of(target)))
                words = "The MLE of a function of the parameters is that function of their MLEs:"
                opening = Paragraph(words, chain(own, *map(self._model.latex, sides)))
                yield self._estimator(f"The MLE of ${self._model.latex(target)}$", [opening], name, own)
        yield self._section("estimators", "The method of moments", self._matching())
        for candidate in problem.candidates:
            if ("estimate", candidate.name) in self._accepted:
                own, target = self._name(), self._model.latex(self._workings.estimand(candidate.target))
                title = f"{'An estimator' if candidate.term else 'The moment estimator'} of ${target}$"
                yield self._estimator(title, [self._definition(candidate, own)], candidate.name, own)

    def _name(self) -> str:
        self._count += 1
        problem = self._workings.problem
        return str(self._model.fresh("TAD").name) + f"_{{{self._count}}}" * (
            len(problem.targets) + len(problem.candidates) > 1
        )

    def _estimator(self, title: str, opening: list[Paragraph], name: str, own: str) -> Section:
        rest = [*self._bias(name, own), *self._variance(name, own)] if ("bias", name) in self._accepted else []
        return self._section("estimators", title, opening + rest)

    def _definition(self, candidate: Candidate, own: str) -> Paragraph:
        if candidate.term:
            return Paragraph("Consider", (f"{own} = {abbreviated_formula(candidate.term).latex}",))
        return Paragraph(
            "Solving those equations gives", (f"{own} = {self._model.latex(self._workings.by_moments(candidate))}",)
        )

    def _matching(self) -> Iterator[Paragraph]:
        is_asked = any(
            not each.term and ("estimate", each.name) in self._accepted for each in self._workings.problem.candidates
        )
        if is_asked and (matching := self._workings.matching):
            model, (clause, given) = self._model, where(self._model, matching.positive)
            rows = tuple(
                f"{mean(model.one(model.x**k))} = {model.latex(value)}" for k, value in matching.moments.items()
            )
            yield Paragraph(f"One observation has{clause} the moment{'s' * (len(rows) > 1)}", rows, given)
            yield Paragraph("The method sets each moment equal to the average of the same power over the sample.")

    def _properties(self, name: str) -> Properties:
        properties = self._workings.properties(name)
        assert properties
        return properties

    def _expansion(self, properties: Properties) -> InAverages | None:
        solution = self._workings.solution
        if solution.least_squares and not properties.term:
            return None
        term = properties.term or solution.term(solution.estimate_of(properties.target))
        return None if properties.mean and properties.mean.positive else expansion_of(properties.means, term)

    def _bias(self, name: str, own: str) -> Iterator[Paragraph]:
        properties, latex = self._properties(name), self._model.latex
        found, bias = properties.mean, properties.bias
        assert found and bias
        if found.witness is not None:
            yield Paragraph(
                f"It can happen that every observation is ${latex(found.witness)}$, and then the estimate is infinite. "
                "So it has no finite mean and no variance, however large $N$ is."
            )
        elif not is_finite(found.value):
            yield Paragraph("The integral for its mean diverges, so it has neither a finite bias nor a variance.")
        else:
            yield from self._mean(properties, own)
            if bias.value == 0:
                yield Paragraph("So the estimator is unbiased.")
            else:
                left = f"{mean(own)} - {self._model.shown_as_factor(properties.target)}"
                yield Paragraph("So its bias is", chain(left, latex(bias.value)))
                yield from self._unbiased(properties, own) if ("unbiased", name) in self._accepted else ()

    def _mean(self, properties: Properties, own: str) -> Iterator[Paragraph]:
        found, solution = properties.mean, self._workings.solution
        assert found
        if expansion := self._expansion(properties):
            written = None if properties.term else solution.spelled_out(solution.estimate_of(properties.target))
            if passages := self._routes.by_expanding(own, written, expansion, found.value):
                yield from passages
                return
        clause, given = where(self._model, found.positive)
        if solution.least_squares and not properties.term:
            yield from self._least_squares(properties)
        else:
            yield from self._routes.by_laws(found, given)
        lead = _lead(found)
        yield Paragraph(
            f"{lead} mean of ${own}${clause} is",
            chain(mean(own), *self._routes.in_statistics(found), self._model.latex(found.value)),
            given,
        )

    def _least_squares(self, properties: Properties) -> Iterator[Paragraph]:
        fit, model = self._workings.solution.least_squares, self._model
        assert fit
        if properties.target.has(*fit.coefficients) and "linear" not in self._routes.said:
            self._routes.said.add("linear")
            response = model.one(fit.response)
            rows = (
                f"{mean(response)} = {model.one(fit.fitted)}",
                f"{variance(response)} = {model.one(fit.variance / fit.weight)}",
            )
            yield Paragraph("Each response is normal, with", rows)
            yield Paragraph(
                "A least-squares coefficient is a weighted sum of the responses. So it is normal too; its mean is that "
                "sum of their means, and its variance the sum of their variances times the squared weights."
            )
        if fit.scale is not None and properties.target.has(fit.scale):
            yield Paragraph(
                f"The residuals are the part of the errors that is orthogonal to the {len(fit.columns)} column"
                f"{'s' * (len(fit.columns) > 1)} of the design. So by Cochran's theorem, their sum of squares is "
                rf"${model.latex(fit.variance)}$ times a $\chi^2$ variable "
                f"with $N - {len(fit.columns)}$ degrees of freedom."
            )

    def _unbiased(self, properties: Properties, own: str) -> Iterator[Paragraph]:
        correction, model = properties.correction, self._model
        if correction is None:
            return
        hats = {each: hatted(each) for each in model.estimated}
        name = hat(properties.target, "tilde") if properties.target.is_Symbol else rf"\tilde{{{own[0]}}}{own[1:]}"
        (clause, given), how = (
            where(model, correction.positive),
            "Rescaling" if correction.estimator.is_Mul else "A shift",
        )
        yield Paragraph(
            f"{how} removes the bias: put", (f"{name} = {model.latex(correction.estimator.xreplace(hats))}",), given
        )
        yield Paragraph(f"It is unbiased{clause.rstrip(',')}:", (f"{mean(name)} = {model.latex(properties.target)}",))

    def _variance(self, name: str, own: str) -> Iterator[Paragraph]:
        properties, latex = self._properties(name), self._model.latex
        if not {("variance", name), ("mse", name)} <= self._accepted or not properties.square:
            return
        spread, mse, bias = properties.variance, properties.mse, properties.bias
        assert spread and mse and bias
        if not is_finite(spread.value):
            yield Paragraph("Its square has no finite mean, so its variance and mean squared error are infinite.")
            return
        clause, given = where(self._model, spread.positive)
        if (expansion := self._expansion(properties)) and expansion.is_linear:
            [(symbol, function)] = expansion.functions.items()
            yield from self._routes.variance_of_one(expansion)
            terms = tidy(expansion.polynomial.diff(symbol) / N) ** 2 * Total(
                as_symbol(variance(self._model.one(function)))
            )
            yield Paragraph(
                "The terms are independent, so their variances add:",
                chain(variance(own), latex(terms), latex(spread.value)),
            )
        elif self._workings.solution.least_squares and not properties.term:
            yield Paragraph(
                f"By the same law, its variance{clause} is", chain(variance(own), latex(spread.value)), given
            )
        else:
            yield from self._routes.by_laws(properties.square, given)
            lead = _lead(properties.square)
            yield Paragraph(
                f"{lead} mean of its square{clause} is",
                chain(
                    mean(squared(own)), *self._routes.in_statistics(properties.square), latex(properties.square.value)
                ),
                given,
            )
            rows = chain(variance(own), f"{mean(squared(own))} - {mean(own)}^2", latex(spread.value))
            yield Paragraph("Subtracting the square of the mean leaves the variance:", rows)
        if bias.value == 0:
            yield Paragraph("With no bias, this is also the mean squared error.")
        else:
            left = mean(bracketed(f"{own} - {self._model.shown_as_factor(properties.target)}") + "^2")
            yield Paragraph(
                "The mean squared error is the variance plus the squared bias:", chain(left, latex(mse.value))
            )
