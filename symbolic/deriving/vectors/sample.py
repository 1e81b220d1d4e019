"""A sample of normal vectors."""

from symbolic.deriving.inputs.names import fresh_name
from symbolic.deriving.results import Paragraph
from symbolic.deriving.vectors.forms import Proposed, VectorFamily, require_distinct, section


def normal_vectors(x: str, law: str, m: str, s: str) -> VectorFamily:
    require_distinct(x, m, s)
    d, a = (fresh_name(choices, (x, m, s)) for choices in ("dkq", "SAC"))
    given = (
        rf"{x}_i \sim {law}({m}, {s})",
        rf"{m} \in \mathbb{{R}}^{d}",
        rf"{s} \in \mathbb{{R}}^{{{d} \times {d}}}",
        rf"{s} \succ 0",
    )
    bar, mean, hat = rf"\bar{{{x}}}", rf"\frac{{1}}{{N}} \sum_{{j=1}}^{{N}} {x}_j", rf"\hat{{{s}}}"

    def scatter(centre: str) -> str:
        return rf"\sum_{{i=1}}^{{N}} ({x}_i - {centre}) ({x}_i - {centre})^\top"

    def squares(centre: str) -> str:
        return rf"\sum_{{i=1}}^{{N}} ({x}_i - {centre})^\top {s}^{{-1}} ({x}_i - {centre})"

    gap = rf"({bar} - {m})^\top {s}^{{-1}} ({bar} - {m})"
    split = f"{squares(m)} = {squares(bar)} + N {gap}"
    nearest = split.replace(bar, mean)
    best = rf"\ln\det {s} + \operatorname{{tr}}({s}^{{-1}} {a}) \ge \ln\det {a} + {d}"
    unbiased, spread = rf"\mathbb{{E}}[{mean}] = {m}", rf"\operatorname{{Var}}({mean}) = \frac{{{s}}}{{N}}"
    total, moments = rf"\mathbb{{E}}[{scatter(mean)}] = (N - 1) {s}", "the moments of a normal vector"
    information = (rf"\operatorname{{Var}}({s}^{{-1}} ({x}_1 - {m})) = {s}^{{-1}}", spread)
    over_n, bias = rf"\frac{{{s}}}{{N}}", rf"-\frac{{{s}}}{{N}}"
    results = {
        m: {
            "mle": Proposed(bar, "completing the square", (nearest,)),
            "bias": Proposed("0", moments, (unbiased,), True),
            "variance": Proposed(over_n, moments, (spread,)),
            "mse": Proposed(over_n, moments, (unbiased, spread)),
            "unbiased": Proposed(bar, moments, (unbiased,)),
            "cramer_rao": Proposed(over_n, "the inverse of the information", information),
        },
        s: {
            "mle": Proposed(
                rf"\frac{{1}}{{N}} {scatter(bar)}",
                "a bound on the determinant",
                (nearest, best),
                given=(rf"{a} \succ 0",),
            ),
            "bias": Proposed(bias, moments, (rf"\mathbb{{E}}[\frac{{1}}{{N}} {scatter(mean)}] - {s} = {bias}",)),
            "unbiased": Proposed(rf"\frac{{1}}{{N - 1}} {scatter(bar)}", moments, (total,)),
        },
    }
    ell = rf"-\frac{{N {d}}}{{2}} \ln(2 \pi) - \frac{{N}}{{2}} \ln\det {s} - \frac{{1}}{{2}} {squares(m)}"
    sections = (
        section(
            "model",
            "The model",
            Paragraph(
                rf"Let ${x}_1, \ldots, {x}_N$ be independent vectors of length ${d}$. We estimate ${m}$ and ${s}$ in",
                given[:1],
                given,
            ),
        ),
        section(
            "likelihood",
            "The likelihood",
            Paragraph(
                "The likelihood is the product of their densities. Its logarithm is", (rf"\ell({m}, {s}) = {ell}",)
            ),
        ),
        section(
            "maximum",
            "The maximum",
            Paragraph("Write the sample mean as", (f"{bar} = {mean}",)),
            Paragraph("Completing the square gives", (split,)),
            Paragraph(
                f"The last term is never negative, and is zero where ${m}$ is the sample mean. So that is its MLE. Put",
                (rf"{hat} = \frac{{1}}{{N}} {scatter(bar)}",),
            ),
            Paragraph(
                "The sum of squares that is left is a trace:",
                (rf"{squares(bar)} = N \operatorname{{tr}}({s}^{{-1}} {hat})",),
            ),
            Paragraph(
                rf"So the log-likelihood is a constant plus $N/2$ times the sum of $\ln \lambda - \lambda$ over the "
                rf"eigenvalues of ${s}^{{-1}} {hat}$. That is greatest where each is one: at ${hat}$."
            ),
        ),
        section(
            "bias",
            "The biases",
            Paragraph(
                "The terms of the sample mean are independent, so",
                (rf"\mathbb{{E}}[{bar}] = {m}", rf"\operatorname{{Var}}({bar}) = {over_n}"),
            ),
            Paragraph(
                "Expand the product:", (rf"{hat} = \frac{{1}}{{N}} {scatter(m)} - ({bar} - {m}) ({bar} - {m})^\top",)
            ),
            Paragraph(
                "The mean of each part is a covariance, so",
                (rf"\mathbb{{E}}[{hat}] - {s} = {s} - {over_n} - {s}", f"= {bias}"),
            ),
        ),
    )
    density = rf"\det(2 \pi {s})^{{-1/2}} \exp(-\frac{{1}}{{2}} ({x} - {m})^\top {s}^{{-1}} ({x} - {m}))"
    return VectorFamily(x, law, density, given, (), ("N", d), results, sections)
