"""What a fix looks like, and when there must be none."""

import pytest

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.documents import read_text
from symbolic.meaning import read_document
from symbolic.repair import mend, search


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        (r"(a-b)^2 = a^2 + 2ab + b^2", "the sign of the second term is wrong"),
        (r"\sum_{i=1}^n 2x_i y_i = 2 x_i y_i", "a sum is missing"),
        (r"\frac{d}{dt} t^a = a t^a", "the exponent should be `a-1`, not `a`"),
        (r"(a+b)^2 = a^2 + 2ab + b^2 < 2ab", None),
    ],
)
def test_the_fix_is_put_in_words(mended, formula, advice):
    assert mended(f"$${formula}$$")[0].advice == advice


@pytest.mark.parametrize(
    ("macros", "wrong", "right"),
    [
        (r"\newcommand{\sq}[1]{\left(#1\right)^2}", r"a^2 - 2ab + b^2 = \sq{a+b}", r"a^2 - 2ab + b^2 = \sq{a-b}"),
        (r"\newcommand{\all}{\sum_{i=1}^n}", r"\all 2x_i = 2 x_i", r"\all 2x_i = 2 \all x_i"),
        (r"\newcommand{\al}{\alpha}", r"\al(\al + b) = \al^2 + b", r"\al(\al + b) = \al^2 + \al b"),
        # The exponent 3 is the slip, but it stands in the macro's definition.
        (r"\newcommand{\cube}{a^3}", r"a (a b) = \cube b", r"a (a b) = \frac{\cube b}{a}"),
    ],
)
def test_a_fix_keeps_the_authors_macros(mended, macros, wrong, right):
    assert mended(f"{macros}\n\\[{wrong}\\]", suffix=".tex")[1] == f"{macros}\n\\[{right}\\]"


def test_no_fix_outgrows_an_argument_without_braces(mended):
    text = r"\newcommand{\sq}[1]{(#1)^2} \[n^2 + 2n + 1 = \sq ARGUMENT\]"
    assert mended(text.replace("ARGUMENT", "{n}"), suffix=".tex")[1] == text.replace("ARGUMENT", "{n+1}")
    assert mended(text.replace("ARGUMENT", "n"), suffix=".tex")[1] is None


def test_a_fix_keeps_line_ends_comments_and_quotation_marks(mended):
    text = "> $$\r\n> (a-b)^2 = a^2 % so far so good\r\n> + 2ab + b^2\r\n> $$\r\n"
    assert mended(text)[1] == text.replace("+ 2ab", "- 2ab")


def test_a_slip_that_is_carried_into_the_next_display_is_mended_there_too(mended):
    text = "$$(a+b)(a-b) + c = a^2 + b^2 + c$$ and so $$= c + a^2 + b^2$$"
    assert mended(text)[1] == text.replace("+ b^2", "- b^2")


def test_a_theorem_is_mended_to_agree_with_its_proof(mended):
    text = (
        "**Theorem:** With $g(a) = (a+1)^2 - a$ we have\n\n$$g(a) = a^2 - a + 1$$\n\n"
        "**Proof:**\n\n$$g(a) = (a+1)^2 - a = a^2 + a + 1$$"
    )
    assert mended(text)[1] == text.replace("a^2 - a", "a^2 + a")


def test_a_fix_that_would_break_a_later_step_is_only_a_hint(mended):
    mistake, fixed = mended(r"$$(a+b)(a-b) = a^2 + b^2 \ge 2ab$$")
    assert fixed is None
    assert "`a^2 - b^2` mends this step" in mistake.advice


@pytest.mark.parametrize(
    "text", [r"$$2 u + 2 w = {u + w} \cdot 2$$", "$$c {u + w} = c u + c w$$", "$${u + w}^2 - w^2 = u^2 + 2 u w$$"]
)
def test_braces_that_were_meant_as_brackets_get_them(mended, text):
    assert mended(text)[1] == text.replace("{u + w}", "{(u + w)}")


def test_copying_the_other_side_is_no_fix(mended):
    mistake, fixed = mended("$$(a + b)^2 = 3(a + b)^2$$")
    assert fixed is None
    assert mistake.advice == "this one is the previous expression times `3`"


def test_copying_the_next_expression_is_no_fix(mended):
    assert mended(r"$$\frac{1}{n}\sum_{i=1}^n c = n c = c$$")[1] == r"$$\frac{1}{n}\sum_{i=1}^n c = \frac{n c}{n} = c$$"


def test_an_edit_that_is_not_proved_is_no_fix(mended, monkeypatch):
    monkeypatch.setattr("symbolic.checking.engines.prove", lambda claim, **_: None)
    mistake, fixed = mended("$$(a-b)^2 = a^2 + 2ab + b^2$$")
    assert (fixed, mistake.advice) == (None, None)


def test_the_search_stops_when_its_work_is_spent(mended, monkeypatch):
    monkeypatch.setattr(search, "_WORK", 2)
    assert mended("$$(a+b)^2 = a^2 + b^2$$")[1] is None


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (r"Assume $a > 0$. Then $$|a| + a^2 = -a + a^2$$", "sign"),
        (r"$$\sum_{i=1}^n (x_i + y_i) y_i = \sum_{i=1}^n x_i y_i + \sum_{i=1}^n x_i^2$$", "y"),
        (r"$$a_k b_k + a_k = \sum_{k=1}^n a_k (b_k + 1)$$", "sum"),
        (r"$$\frac{6}{\sqrt{5}} = 3$$", "4"),
        (r"Let $m = 25$ and $v = 7.5$. $$\mathrm{SE} = \frac{v}{\sqrt{m}} = \frac{7.5}{25} = 0.3$$", "root"),
        (r"Let $S \sim N(2, 1)$. $$Var(S) = E[S^2] - (E[S])^2 = E[S^2]$$", "term"),
        (r"$$L = c^9 \exp(-c \sum_{i=1}^9 x_i) = c^9 e^{-9c}$$", "sum"),
    ],
)
def test_an_edit_that_may_only_paper_over_is_a_hint(mended, text, hint):
    mistake, fixed = mended(text)
    assert fixed is None
    assert mistake.advice.startswith("perhaps") and hint in mistake.advice


def test_an_edit_after_a_step_that_could_not_be_checked_is_a_hint(mended):
    text = "$$%s = (u + w)^2 + k$$\n$$= u^2 - 2 u w + w^2 + k$$"
    mistake, fixed = mended(text % r"\int_0^k g(t) \, dt + h(u)^2")
    assert fixed is None and mistake.advice.startswith("perhaps")
    assert "+ 2 u w" in mended(text % "(w + u)^2 + k")[1]


def test_a_count_that_is_off_by_one_is_fixed(mended):
    text = r"$$\sum_{i=1}^{n} (u_i + c) = \sum_{i=1}^{%s} u_i + n c$$"
    assert mended(text % "n-1")[1].strip() == text % "n"


def test_a_value_that_the_text_set_is_never_changed(mended):
    text = r"Let $n = %s$. $$(a + 2)^2 = a^2 + 5a + 4 = (2 + a)^2$$"
    assert mended(text % "5")[1] is None
    assert "4a + 4" in mended(text % "7")[1]


def test_a_wrong_closed_form_gets_the_right_value(mended):
    mistake, fixed = mended(r"Let $U \sim \mathrm{Poisson}(c)$. Then $$E[U^3] = 5 + e^c$$")
    assert fixed is None
    assert mistake.advice.startswith("the previous expression is `") and "c^{2}" in mistake.advice


def test_a_step_that_is_known_only_by_its_form_is_fixed(mended):
    text = r"$$\iint_R (g(u, v) - c)^2 \, du \, dv = \iint_R (g(u, v)^2 %s 2 c g(u, v) + c^2) \, du \, dv$$"
    assert mended(text % "+")[1].strip() == text % "-"


def test_a_number_in_such_a_step_is_only_a_hint(mended):
    mistake, fixed = mended(r"$$\iint_R (g(u, v) - c)^2 du dv = \iint_R (g(u, v)^2 - 4 c g(u, v) + c^2) du dv$$")
    assert fixed is None
    assert mistake.advice.startswith("perhaps")


def test_an_edit_between_two_failing_steps_is_a_hint_unless_a_step_confirms_its_left_side():
    def first(start):
        reading = read_document(read_text(f"$${start}(u + w)^2 = u^2 - 2 u w + w^2 = 7 u^3 + 5 w$$", suffix=".md"), ())
        return mend(reading, conclude(reading, [judge(step.question) for step in reading.steps]), 0)

    assert first("").fix is None and first("").advice.startswith("perhaps")
    assert first("(w + u)^2 = ").fix == "u^2 + 2 u w + w^2"


def test_an_edit_that_copies_the_other_side_but_for_brackets_is_not_offered(mended):
    text = r"$$\frac{1}{m} \sum_{j=1}^m w_j^2 - \bar{w} = \frac{1}{m} \sum_{j=1}^m (w_j - \bar{w})^2$$"
    mistake, _ = mended(text)
    assert "(w_j)^2" not in f"{mistake.fix} {mistake.advice}"
    assert mended(r"$$u^2 + 2 u w + w^2 = (u - w)^2$$")[0].fix == "(u + w)^2"


def test_an_edit_to_a_step_that_rests_on_an_unchecked_result_is_a_hint(mended):
    text = "%s $$v = a^2 + 2 b$$ so $$(v + c)^2 = (a^2 + 2b)^2 - 2 c v + c^2$$"
    mistake, fixed = mended(text % "Hence")
    assert fixed is None and mistake.advice.startswith("perhaps")
    assert "+ 2 c v" in mended(text % "Let")[1]


@pytest.mark.parametrize(("last", "is_offered"), [(r"= g(a)", False), (r"", True)])
def test_no_fix_picks_a_side_that_an_unchecked_row_builds_on(mended, last, is_offered):
    step = r"E[\frac{X}{a^2} + \frac{b}{(a+1)^2}] = -\frac{E[X]}{a^2} + \frac{b}{(a+1)^2}"
    assert (mended(f"$${step} {last}$$")[1] is not None) == is_offered


def test_an_edit_to_what_a_definition_sets_is_a_hint(mended):
    mistake, fixed = mended(r"Let $$r = c (1 - d) + d (1 - c) = c + d$$")
    assert fixed is None and mistake.advice.startswith("perhaps")
    assert "c^2 + 2 c d" in mended(r"Let $$r = (c + d)^2 = c^2 - 2 c d + d^2$$")[1]


def test_a_one_taken_from_a_side_is_a_hint_unless_a_step_confirms_the_left_one(mended):
    text = r"$$%s\sum_{k=1}^{m} \binom{m}{k} = 2^m$$"
    mistake, fixed = mended(text % "")
    assert fixed is None and mistake.advice.startswith("perhaps")
    assert mended(text % r"\sum_{j=1}^{m} \binom{m}{j} = ")[1] is not None


def test_an_edit_is_a_hint_where_the_like_edit_to_another_term_mends_it_too(mended):
    mistake, fixed = mended(r"$$(a + b)^2 + (a - b)^2 + c = (a - b)^2 + c + (a - b)^2$$")
    assert fixed is None and mistake.advice.startswith("perhaps")
    assert mended(r"$$(a + b)^2 + (a - d)^2 + c = (a - d)^2 + c + (a - b)^2$$")[1].endswith("(a + b)^2$$")


def test_an_edit_is_a_hint_where_the_derivative_may_be_in_the_wrong_letter(mended):
    text = r"Let $G_a(x) = (1 + e^{a-%s})^{-1}$. Then $$\frac{d}{da} G_a(x) = \frac{e^{a-%s}}{(1 + e^{a-%s})^2}$$"
    assert mended(text % (("x",) * 3))[0].advice.startswith("perhaps")
    assert mended(text % (("2x",) * 3))[0].fix.startswith("-")


def test_taking_a_function_away_is_a_hint_unless_it_is_doubled(mended):
    mistake, fixed = mended(r"$$\frac{a b^2}{b} = \frac{a \Gamma(b) b}{b} = a b$$")
    assert fixed is None and mistake.advice.startswith("perhaps")
    assert r"a + \log b =" in mended(r"$$\log(a b) = \log a + \log \log b = \log(b a)$$")[1]


def test_an_edit_to_the_left_side_that_is_not_proved_is_no_rival(mended):
    text = r"""Let $l(m, s^2) = -\frac{1}{2 s^2} \sum_{i=1}^n (y_i - m)^2$. Then
$$\frac{\partial l}{\partial m} = \frac{1}{3 s^2} \sum_{i=1}^n (y_i - m) = 0$$"""
    assert mended(text)[1] is not None
