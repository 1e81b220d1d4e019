"""The linear model in matrix form."""

from symbolic.deriving.inputs.names import fresh_name
from symbolic.deriving.results import Paragraph
from symbolic.deriving.vectors.forms import Proposed, VectorFamily, require_distinct, section


def linear_model(y: str, law: str, x: str, b: str, s: str) -> VectorFamily:
    require_distinct(y, x, b, s)
    p, h, v, t = (fresh_name(choices, (y, x, b, s)) for choices in ("pkq", "HPM", "vuw", "twu"))
    variance, gram, hat, hat_s = f"{s}^2", rf"({x}^\top {x})^{{-1}}", rf"\hat{{{b}}}", rf"\hat{{{s}}}^2"
    fit, error = rf"{gram} {x}^\top {y}", f"({y} - {x} {b})"
    squares, least = rf"{error}^\top {error}", rf"({y} - {x} {fit})^\top ({y} - {x} {fit})"
    shown = rf"({y} - {x} {hat})^\top ({y} - {x} {hat})"
    given = (
        rf"{y} \sim {law}({x} {b}, {variance} I_N)",
        rf"{x} \in \mathbb{{R}}^{{N \times {p}}}",
        rf"{b} \in \mathbb{{R}}^{p}",
        f"{s} > 0",
    )
    scores = (
        rf"\frac{{1}}{{{variance}}} {x}^\top {error}",
        rf"\frac{{{squares}}}{{2 {s}^4}} - \frac{{N}}{{2 {variance}}}",
    )
    information = (
        rf"\operatorname{{Var}}\left({scores[0]}\right) = \frac{{1}}{{{variance}}} {x}^\top {x}",
        rf"\operatorname{{Var}}\left({scores[1]}\right) = \frac{{N}}{{2 {s}^4}}",
        rf"\mathbb{{E}}[({scores[1]}) {scores[0]}] = 0",
    )
    unbiased, spread = rf"\mathbb{{E}}[{fit}] = {b}", rf"\operatorname{{Var}}({fit}) = {variance} {gram}"
    bias, wobble = rf"-\frac{{{p} {variance}}}{{N}}", rf"\frac{{2 {s}^4 (N - {p})}}{{N^2}}"
    mse, estimate = rf"\frac{{{s}^4 (2 N - 2 {p} + {p}^2)}}{{N^2}}", rf"\frac{{1}}{{N}} {least}"
    moments, inverse = "the moments of a normal vector", "the inverse of the information"
    best_scale = rf"\ln {v} + \frac{{{t}}}{{{v}}} \ge \ln {t} + 1"
    results = {
        b: {
            "mle": Proposed(fit, "least squares", (rf"{squares} \ge {least}",)),
            "bias": Proposed("0", moments, (unbiased,), True),
            "variance": Proposed(f"{variance} {gram}", moments, (spread,)),
            "mse": Proposed(f"{variance} {gram}", moments, (unbiased, spread)),
            "unbiased": Proposed(fit, moments, (unbiased,)),
            "cramer_rao": Proposed(f"{variance} {gram}", inverse, information),
        },
        variance: {
            "mle": Proposed(rf"\frac{{1}}{{N}} {shown}", "least squares", (rf"{squares} \ge {least}", best_scale)),
            "bias": Proposed(bias, moments, (rf"\mathbb{{E}}[{estimate}] - {variance} = {bias}",), True),
            "variance": Proposed(wobble, moments, (rf"\operatorname{{Var}}({estimate}) = {wobble}",), True),
            "mse": Proposed(mse, moments, (rf"\mathbb{{E}}[({estimate} - {variance})^2] = {mse}",), True),
            "unbiased": Proposed(
                rf"\frac{{1}}{{N - {p}}} {shown}", moments, (rf"\mathbb{{E}}[{least}] = (N - {p}) {variance}",)
            ),
            "cramer_rao": Proposed(rf"\frac{{2 {s}^4}}{{N}}", inverse, information, True),
        },
    }
    ell = rf"-\frac{{N}}{{2}} \ln(2 \pi {variance}) - \frac{{1}}{{2 {variance}}} {squares}"
    sections = (
        section(
            "model",
            "The model",
            Paragraph(
                f"We know ${x}$, whose ${p}$ columns are not collinear, and estimate ${b}$ and ${variance}$ in",
                given[:1],
                given,
            ),
        ),
        section(
            "likelihood",
            "The likelihood",
            Paragraph(
                rf"The entries of ${y}$ are independent, so the likelihood is a product. Its logarithm is",
                (rf"\ell({b}, {variance}) = {ell}",),
            ),
        ),
        section(
            "maximum",
            "The maximum",
            Paragraph(
                rf"Only the sum of squares depends on ${b}$. Its gradient is",
                (rf"\nabla_{{{b}}} \left({squares}\right) = -2 {x}^\top {error}",),
            ),
            Paragraph("This vanishes at the solution of the normal equations,", (f"{hat} = {fit}",)),
            Paragraph(
                f"Any other ${b}$ adds a squared length to the sum of squares, so this is the maximum:",
                (rf"{squares} = {shown} + ({b} - {hat})^\top {x}^\top {x} ({b} - {hat})",),
            ),
            Paragraph(
                f"The score in ${variance}$ then falls through zero at", (rf"{hat_s} = \frac{{1}}{{N}} {shown}",)
            ),
        ),
        section(
            "bias",
            "The biases",
            Paragraph("Expectation is linear, so", (rf"\mathbb{{E}}[{hat}] = {gram} {x}^\top {x} {b}", f"= {b}")),
            Paragraph(f"The fitted values are ${h} {y}$, with the projection", (rf"{h} = {x} {gram} {x}^\top",)),
            Paragraph(
                f"So the residuals are the errors times $I_N - {h}$, a projection too. The mean of a quadratic "
                f"form is a trace, and that of ${h}$ is ${p}$:",
                (
                    rf"\mathbb{{E}}[{hat_s}] = \frac{{{variance}}}{{N}} \operatorname{{tr}}(I_N - {h})",
                    rf"= \frac{{(N - {p}) {variance}}}{{N}}",
                ),
            ),
            Paragraph("So the bias is", (rf"\mathbb{{E}}[{hat_s}] - {variance} = {bias}",)),
        ),
        section(
            "variance",
            "The variances",
            Paragraph(
                "A matrix goes on both sides of a covariance:",
                (rf"\operatorname{{Var}}({hat}) = {gram} {x}^\top ({variance} I_N) {x} {gram}", f"= {variance} {gram}"),
            ),
            Paragraph(
                "The variance of a normal quadratic form is twice a trace:",
                (
                    rf"\operatorname{{Var}}({hat_s}) = \frac{{2 {s}^4}}{{N^2}} \operatorname{{tr}}(I_N - {h})",
                    f"= {wobble}",
                ),
            ),
        ),
        section(
            "information",
            "The information",
            Paragraph("The two scores are uncorrelated, and their variances are the information:", information[:2]),
            Paragraph(f"So ${hat}$ attains the Cramér–Rao bound. That for ${variance}$ is $2 {s}^4 / N$."),
        ),
    )
    density = rf"(2 \pi {variance})^{{-N/2}} \exp(-\frac{{1}}{{2 {variance}}} {squares})"
    return VectorFamily(y, law, density, given, (x,), ("N", p, variance), results, sections, x)
