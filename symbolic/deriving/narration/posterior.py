"""The posterior, in words and displays."""

from collections.abc import Iterator

import sympy

from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.judging import proposals
from symbolic.deriving.narration.likelihood import with_means
from symbolic.deriving.narration.phrasing import where
from symbolic.deriving.results import Paragraph, Section


def sections(workings: Workings, accepted: frozenset[Key]) -> Iterator[Section]:
    if workings.problem.prior:
        yield Section("posterior", "The posterior", tuple(with_means(workings, list(_passages(workings, accepted)))))


def _passages(workings: Workings, accepted: frozenset[Key]) -> Iterator[Paragraph]:
    model, prior = workings.model, workings.problem.prior
    assert prior
    (theta,), name = model.estimated, prior.point.name
    density = model.expression(prior.density).as_independent(theta, as_Add=False)[1]
    yield Paragraph(f"As a function of ${name}$, the prior density is proportional to", (model.latex(density),))
    law = proposals.posterior(workings, "law") if ("posterior", "law") in accepted else None
    if not (law and workings.posterior):
        yield Paragraph(
            "Its product with the likelihood is no law that has a name here, so it is integrated numerically."
        )
        return
    kernel = workings.posterior.kernel
    logs = {function: weight for function, weight in kernel.weights.items() if isinstance(function, sympy.log)}
    exponent = sympy.Add(*(function * weight for function, weight in kernel.weights.items() if function not in logs))
    factors = [
        f"{model.shown_as_base(function.args[0])}^{{{model.latex(weight)}}}" for function, weight in logs.items()
    ]
    factors += [model.latex(sympy.exp(exponent, evaluate=False))] * (exponent != 0)
    span = f"between ${model.latex(kernel.lower)}$ and ${model.latex(kernel.upper)}$"
    words = (
        "By Bayes' theorem the posterior is proportional to the prior times the likelihood. Leave out the factors "
        f"that are free of ${name}$. What remains, {span}, is"
    )
    yield Paragraph(words, (r" \, ".join(factors) or "1",))
    convention = workings.posterior.family.convention
    words = "This is the kernel of a known density" + f", in the form that {convention}" * bool(convention)
    yield Paragraph(f"{words}. So the posterior law is", (law.formula.latex,))
    for kind in ("mean", "variance", "mode"):
        if ("posterior", kind) in accepted and (found := proposals.posterior(workings, kind)):
            yield Paragraph(f"Its {kind}{where(model, found.positive)[0]} is", (found.formula.latex,))
