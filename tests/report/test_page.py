import os
import re
import shutil

import pytest

from symbolic.checking.outcome import Outcome
from symbolic.checking.results import FileReport, Judgement, Verdict
from symbolic.latex import spellings
from symbolic.report.mathml import Overmark, typeset
from symbolic.report.page import as_page

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SCRIPT = "<script>window.hit=1</script><img src=x onerror='window.hit=1'>"


def test_only_known_elements_and_attributes_are_kept():
    math = typeset(r"\href{javascript:hit()}{a} \style{color:red}{b} \class{c}{d} \color{url(x)} \hspace{999em} e")
    assert math.tag == "math"
    assert {name for element in math.iter() for name in element.attrib} == {"display"}
    assert "".join(math.itertext()) == "abde"


def test_text_is_not_unescaped():
    assert "".join(typeset(r"\text{&lt;b&#x3e;} < 1").itertext()) == "&lt;b&#x3e;<1"


@pytest.mark.parametrize("latex", [r"\frac{a", r"\left( a", "a^", "{" * 5000, "a+" * 20_000])
def test_what_cannot_be_typeset_is_still_shown(latex):
    assert "".join(typeset(latex).itertext()).strip("\\")[0] in "fla{"


@pytest.mark.parametrize("environment", ["align", "align*", "aligned", "split", "eqnarray", "gather"])
def test_rows_become_a_table_with_marked_signs(environment):
    latex = rf"\begin{{{environment}}} a &= b \label{{one}} \\[2pt] &< c \nonumber \\ \end{{{environment}}}"
    marks = [Overmark(latex.index(sign), latex.index(sign) + 1, glyph, "proved") for sign, glyph in ("=✓", "<✗")]
    assert ["".join(row.itertext()) for row in typeset(latex, marks).iter("mtr")] == ["a=✓b", "<✗c"]


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\underbrace{a}_{b}", "a⏟b"),
        (r"\E[X] \in \R", "𝔼[X]∈ℝ"),
        (r"\dv{f}{x} \pdv[2]{g}{y} \dv{z}", "dfdx∂2g∂y2ddz"),
        (r"\abs{a} \norm*{b}", "|a|‖b‖"),
        (r"\scalebox{0.9}[1]{$a$} \pause \textcolor{red}{b} \alert<2->{c}", "abc"),
        (r"\text{if $\mu$ is \emph{not} 5\%}", "ifμisnot5%"),
        (r"\begin{aligned}[b] a \displaybreak[0] \big\{ b \big\} \end{aligned}", "a{b}"),
        (r"\mine{a}", r"\minea"),
    ],
)
def test_what_the_checker_reads_is_typeset_and_an_unknown_macro_is_shown(latex, shown):
    assert "".join("".join(typeset(latex).itertext()).split()) == shown


def test_no_command_in_the_checkers_tables_is_shown_raw():
    tables = [spellings.SYNONYMS, spellings.DOUBLE_STRUCK, spellings.FONTS, spellings.LAYOUT, spellings.BRACKETING]
    tables += [spellings.TEXT, spellings.INTERTEXT, spellings.QUAD_WORDS, spellings.LABELLED_SIGNS, spellings.GREEK]
    commands = [command for table in tables for command in table if re.fullmatch(r"\\[A-Za-z]+", command)]
    assert len(commands) > 300
    assert [each for each in commands if each in "".join(typeset(f"x {each}{{a}}{{b}}{{c}}{{d}}").itertext())] == []


def test_the_page_has_the_headings_and_prose_and_a_mistake_links_to_its_place(show, report_on):
    text = "# On $t$ tests\n\nWe <b>start</b> from $u$ here.\n\nNext:\n$$a = Q$$\n**Proof.** It is plain."
    page = show(report_on(text, wrong="Q"))
    shown = page.locator(".title, .prose, .display").all_text_contents()
    assert [each.strip() for each in shown] == [
        "On t tests",
        "We start from u here.",
        "Next:",
        "a=✗Q",
        "Proof. It is plain.",
    ]
    page.locator(".mistake a").click()
    assert page.locator(".display :target").count() == 1


def test_a_formula_cannot_forge_a_mark():
    assert not typeset("a \\overset{\\text{\ue0000}}{=} b", [Overmark(0, 0, "✓", "proved")]).findall(".//*[@class]")


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET, timeout=120_000)


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of some reports, offline, and fails if it asks for anything but itself."""
    requests = []

    def open_page(*reports, **options):
        file = tmp_path / "report.html"
        file.write_text(as_page(Outcome(reports)), encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert {os.path.basename(url) for url in requests} == {"report.html"}


def test_hostile_text_stays_text(show, report_on):
    judgement = Judgement(Verdict.REFUTED, SCRIPT, rf"\text{{{SCRIPT}}}", (SCRIPT,), (SCRIPT,), None, SCRIPT, (SCRIPT,))
    text = rf"$$Q = \text{{</mtext></math>{SCRIPT}}} \href{{javascript:window.hit=1}}{{b}}$$"
    name = f'"></title>{SCRIPT}.tex'
    report = report_on(text, judgement, path=name, wrong="Q", fix=SCRIPT, advice=SCRIPT)
    page = show(report, FileReport(name, error=SCRIPT), bypass_csp=True)  # the escaping must hold by itself
    assert page.evaluate("window.hit") is None
    assert page.locator("script, img, [onerror], [href]:not([href^='#'])").count() == 0
    assert page.locator("tbody a").first.inner_text() == name
    assert "<script>" in page.locator("math").first.text_content()


def test_each_verdict_has_a_shape_and_steps_open_by_keyboard(show, report_on):
    page = show(report_on("$a = b$ " * 6, *(Judgement(verdict, "why", "a = b") for verdict in Verdict)))
    assert len(set(page.locator(".sign mtext").all_text_contents())) == len(Verdict)
    first = page.locator("details").first
    assert not first.locator("dl").is_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert first.locator("math").is_visible()


def test_it_fits_a_phone_and_follows_dark_mode(show, report_on):
    report = report_on(f"$$Q = {'a + ' * 80} b$$", path="long" * 30 + ".md", wrong="Q", fix="b" * 200)
    page = show(report, report, viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("h2").all_text_contents()[0] == "Mistakes"
    background = "getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/g).map(Number)"
    assert max(page.evaluate(background)) < 64
    page.emulate_media(color_scheme="light")
    assert min(page.evaluate(background)) > 192
