"""A lexicon reads its own language, and changes no other."""

import unicodedata

import pytest

from symbolic.documents import read_text
from symbolic.meaning.prose.languages import languages_of, words_of
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.prose.outline import outline

GERMAN = languages_of("Die Summe ist null")


def kinds(text, languages):
    return {kind for token in words_of(text, languages).tokens for kind in token.kinds}


@pytest.mark.parametrize(
    ("prose", "names"),
    [
        ("By de Moivre et al., it falls", ["en"]),
        ("Seien beide unabhängig", ["en", "de"]),
        ("Entonces tenemos", ["en", "es"]),
        ("Пусть", ["ru"]),
        ("样本均值", ["zh"]),
        ("標本の平均", ["zh", "ja"]),
    ],
)
def test_a_document_is_in_the_languages_whose_words_it_has(prose, names):
    assert [each.name for each in languages_of(prose)] == names


def test_a_word_of_two_languages_has_the_meaning_of_its_sentence():
    assert Word.IF not in kinds("The variance falls to ⟦0⟧", GERMAN)
    assert Word.CONCLUDE not in kinds("It is also ⟦0⟧", GERMAN)
    assert kinds("Falls ⟦0⟧ unabhängig, also ⟦1⟧", GERMAN) == {Word.IF, Word.INDEPENDENT, Word.COMMA, Word.CONCLUDE}


def test_english_wins_a_tie():
    assert Word.CONCLUDE not in kinds("Also ⟦0⟧", GERMAN)


def test_another_alphabet_may_borrow_english_words():
    text = "Пусть ⟦0⟧ i.i.d."
    assert Word.IID in kinds(text, languages_of(text))


def test_a_verb_that_supposes_does_so_only_at_the_start_of_a_clause():
    french = languages_of("soit")
    assert Word.SUPPOSE in kinds("Soit ⟦0⟧", french)
    assert Word.SUPPOSE not in kinds("La somme vaut ⟦0⟧, soit ⟦1⟧", french)


@pytest.mark.parametrize(
    ("written", "suffix"),
    [
        (unicodedata.normalize("NFD", "Seja $V$ aleatória e contínua, com variância $v$ e distribuição"), ".md"),
        (r"Seja $V$ aleat\'oria e cont\'{\i}nua, com vari\^{a}ncia $v$ e distribui\c{c}\~ao", ".tex"),
    ],
)
def test_accents_may_be_typed_in_any_way(written, suffix):
    (sentence,) = outline(read_text(written, "a" + suffix, suffix).parts)
    assert words_of(sentence.text, sentence.languages).is_read
