"""A verdict depends on the mathematics: not on a letter, a neutral sentence, or an unrelated section."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

# Ⓐ and Ⓑ are constants, and Ⓤ is a random variable. Each line may be followed by a neutral sentence.
DOCUMENTS = [
    (r"$$(Ⓐ + Ⓑ)^2 = Ⓐ^2 + 2 Ⓐ Ⓑ + Ⓑ^2$$", r"$$(Ⓐ - Ⓑ)^2 = Ⓐ^2 + Ⓑ^2$$", "proved refuted"),
    (r"Let $Ⓤ \sim \mathrm{Poisson}(Ⓐ)$.", r"$$E[Ⓤ^2] = Ⓐ + Ⓐ^2$$", r"$$E[Ⓤ^2] = Ⓐ - Ⓐ^2$$", "assumed proved refuted"),
    (r"Let $Ⓤ_1, \dots, Ⓤ_n$ be i.i.d. with mean $Ⓐ$ and variance $Ⓑ$.", r"$$\mathrm{Var}(\bar Ⓤ) = Ⓑ/n$$", "proved"),
    (r"Assume $Ⓐ > 0$.", r"$$\sqrt{Ⓐ^2} = Ⓐ$$", r"$$\sqrt{Ⓑ^2} = Ⓑ$$", "assumed proved undecided"),
    (r"$$\mathrm{RSS} = (Ⓐ + Ⓑ)^2$$", r"$$\mathrm{RSS} - Ⓐ^2 = Ⓑ \cdot (2 Ⓐ + Ⓑ)$$", "assumed proved"),
    (r"$$\sum_{i=1}^n (Ⓐ_i + Ⓑ) = \sum_{i=1}^n Ⓐ_i + n Ⓑ = \sum_{i=1}^n Ⓐ_i - n Ⓑ$$", "proved refuted"),
]
NEUTRAL = ["This is well known.", "The weather falls outside our scope.", "Das ist bekannt.", "这是常见的做法。"]
UNRELATED = [
    r"With a design matrix, $$\hat\beta = (D^\top D)^{-1} D^\top y$$",
    r"Let $Ⓤ \sim \mathrm{Bern}(1/2)$. Suppose $Ⓐ < 0$ and $Ⓑ > 3$.",
    r"Wir betrachten $$\sum_{k=0}^M z_k = 1$$",
]
constants = st.permutations(["a", "b", "c", "m", "p", "q", "r", "w", r"\alpha ", r"\lambda ", r"\theta "])
variables = st.sampled_from("UVWXYZ")
quick = settings(max_examples=4, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
each_document = pytest.mark.parametrize("document", DOCUMENTS, ids=range(len(DOCUMENTS)))


def spelt(text, letters=("a", "b"), variable="U"):
    return text.replace("Ⓐ", letters[0]).replace("Ⓑ", letters[1]).replace("Ⓤ", variable)


@each_document
@quick
@given(letters=constants, variable=variables)
def test_renaming_a_letter(verdicts, document, letters, variable):
    assert verdicts(spelt("\n\n".join(document[:-1]), letters, variable)) == document[-1]


@each_document
@quick
@given(sentence=st.sampled_from(NEUTRAL), position=st.integers(0, 3))
def test_a_neutral_sentence(verdicts, document, sentence, position):
    lines = list(document[:-1])
    lines.insert(position, sentence)
    assert verdicts(spelt("\n\n".join(lines))) == document[-1]


@each_document
@quick
@given(other=st.sampled_from(UNRELATED), is_first=st.booleans())
def test_an_unrelated_section_in_the_same_letters(checked, document, other, is_first):
    own, other = "# Ours\n\n" + "\n\n".join(document[:-1]), f"# Theirs\n\n{other}"
    steps = checked(spelt(f"{other}\n\n{own}" if is_first else f"{own}\n\n{other}")).steps
    count = len(document[-1].split())
    assert " ".join(step.verdict for step in (steps[-count:] if is_first else steps[:count])) == document[-1]
