"""Each kind of slip is undone. A case is written with «the slip|what was meant»."""

import re

import pytest

NORMAL = [r"x_i \sim \mathcal{N}(\mu,\sigma^2)"]
SLIPS = [
    (r"\mathrm{Var}(\bar x) = «\sigma^2|\frac{\sigma^2}{n}» < 2\sigma^2", NORMAL),
    (r"ac + bc - d = «(a + b c)|(a + b) c» - d", []),
    (r"ac + bc - d = «(c a + b)|c (a + b)» - d", []),
    (r"\mathrm{Var}(\frac{1}{n}\sum_{i=1}^n x_i) = \frac{1}{n«|^2»}\sum_{i=1}^n \mathrm{Var}(x_i)", NORMAL),
    (r"(a-b)^2 = a^2 «+|-» 2ab + b^2", []),
    (r"(a+b)^2 = a^2 + b^2«| + 2ab»", []),
    (r"(a+b)^2 = a^2 + «|2»ab + b^2", []),
    (r"c - (a + b - d) = c - a «+ b - d|- b + d»", []),
    (r"c a - c b = c(«b - a|a - b»)", []),
    (r"c a + c b + d = «c a + b|c (a + b)» + d", []),
    (r"c a + c b + d = c (a + b «+ d)|) + d»", []),
    (r"\sum_{i=1}^n i = \frac{n(n«-|+»1)}{2}", []),
    (r"\sum_{i=1}^n i = \frac{n(n+1)}{«3|2»}", []),
    (r"\sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 - 2c\sum_{i=1}^n x_i + «|n»c^2", []),
    (r"\sum_{i=1}^n\sum_{j=1}^n x_i y_j = \sum_{i=1}^n x_i \sum_{j=1}^n y_«i|j» = n^2 \bar{x} \bar{y}", []),
    (r"\ln \prod_{i=1}^n \lambda e^{-\lambda x_i} = n \ln\lambda - \lambda «|\sum_{i=1}^n» x_i", []),
    (r"\ln \prod_{i=1}^n \lambda e^{-\lambda x_i} = «|n» \ln\lambda - \lambda \sum_{i=1}^n x_i", []),
    (r"\ln \prod_{i=1}^n x_i^a = a «\prod|\sum»_{i=1}^n \ln x_i", []),
    (r"\ln \prod_{i=1}^n x_i^a = a \sum_{i=1}^n «|\ln» x_i", []),
    (r"\prod_{i=1}^n \lambda e^{-\lambda x_i} = \lambda«|^n» e^{-\lambda \sum_{i=1}^n x_i}", []),
    (r"\prod_{i=1}^n \lambda e^{-\lambda x_i} = \lambda^n e^{«|-»\lambda \sum_{i=1}^n x_i}", []),
    (r"\frac{a}{1-p} + \frac{b}{1-p} = \frac{a+b}{«p|1-p»}", []),
    (r"\frac{d}{dp}\left[k\ln p + (n-k)\ln(1-p)\right] = \frac{k}{p} - \frac{«n|n-k»}{1-p}", []),
    (r"\frac{d}{dt} t^a = a t^{a«|-1»}", []),
    (r"\frac{\partial}{\partial «\sigma|\sigma^2»} \ln \sigma^2 = \frac{1}{\sigma^2}", []),
    (r"\frac{\partial}{\partial «a|b»} (a^2 b + \ln b) = a^2 + \frac{1}{b}", []),
    (r"\mathrm{Var}(\bar x) = \frac{\sigma^2}{n«^2|»}", NORMAL),
    (r"\mathrm{Var}(\bar x) = «\sigma^2|\frac{\sigma^2}{n}»", NORMAL),
    (r"E\left[\sum_{i=1}^n (x_i-\bar x)^2\right] = «n|(n-1)»\sigma^2", NORMAL),
    (r"E\left[\frac1n\sum_{i=1}^n (x_i-\bar x)^2\right] = «\frac{n}{n-1}|\frac{n-1}{n}»\sigma^2", NORMAL),
    (r"E[x_i^2] = \sigma^2«| + \mu^2»", NORMAL),
    (r"\mathrm{Var}(X) = E[X^2] - E[X«^2]|]^2»", []),
    (r"\mathrm{Var}(aX+b) = a^2 \mathrm{Var}(X)« + b|» = \mathrm{Var}(b + aX)", []),
    (r"ap - ap^2 = ap(1«+|-»p)", []),
    (r"ap - ap^2 = ap«|(1-p)»", []),
    (r"\int_0^\infty x^{a} e^{-bx} dx = \frac{\Gamma(«a|a+1»)}{b^{a+1}}", ["b>0", "a>0"]),
    (r"\int_{-\infty}^\infty e^{-x^2/2} dx = «2\pi|\sqrt{2\pi}»", []),
    (r"(a+b)^2 - (a-b)^2 = (a^2 + «|2»ab + b^2) - (a^2 - 2ab + b^2) = 4ab", []),
    (r"(a+b)(a-b) + c = a^2 - ab + ab «+|-» b^2 + c \\ = a^2 «+|-» b^2 + c \\ = c + a^2 «+|-» b^2", []),
    (r"(a+b)(a-b) + c = a^2 - ab + ab «+|-» b^2 + c \\ = a^2 «+|-» b^2 + c \\ = c + a^2 - b^2", []),
    (r"(a+b)^2 = a^2 + 2ab + b^2 «\leq|\geq» 2ab", []),
    (r"\ln\frac{a^2}{b} = 2\ln a - «\ln\ln|\ln» b", ["a>0", "b>1"]),
    (r"\sum_{k=0}^{n} r^k = \frac{1-r^{«n|n+1»}}{1-r}", []),
    (r"\frac{1}{n}\sum_{i=1}^n E[x_i] = \frac{1}{n} «|n» \mu = \mu", NORMAL),
    (r"\sum_{i=1}^n (x_i - c) = \sum_{i=«0|1»}^n x_i - nc", []),
    (r"(a+b)(a+c) = a^2 + ac «|+» ab + bc", []),
    (r"ca + cb + cd = c (a + b«) + d| + d)»", []),
    (r"\sum_{i=1}^n x_i (x_i + 1) = \sum_{i=1}^n (x_«j|i»^2 + x_«j|i») = \sum_{i=1}^n (x_i + x_i^2)", []),
]


def squeezed(text):
    return re.sub(r"[\s{}]", "", text)


@pytest.mark.parametrize(("case", "given"), SLIPS)
def test_the_fix_undoes_the_slip(mended, case, given):
    wrong, right = ("$$" + re.sub(r"«(.*?)\|(.*?)»", side, case) + "$$" for side in (r"\1", r"\2"))
    mistake, fixed = mended(wrong, given)
    assert squeezed(fixed or "") == squeezed(right)
    assert mistake.advice
