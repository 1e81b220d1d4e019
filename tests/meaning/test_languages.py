"""A lexicon that is added reads its own language, and changes no other."""

import pytest

from symbolic.meaning.prose import lexicon
from symbolic.meaning.prose.lexicon import Word, tokens_of

LATIN = "[a-zß-ɏ]"
GERMAN = {"letters": LATIN, "words": {"if": "falls, wenn", "conclude": "also, gilt", "independent": "unabhängig"}}
RUSSIAN = {"letters": "[а-ӿ]", "words": {"suppose": "пусть", "random": "случайная величина"}}


@pytest.fixture(autouse=True)
def added(monkeypatch):
    lexicons = [*lexicon._lexicons(), lexicon._read(GERMAN), lexicon._read(RUSSIAN)]
    monkeypatch.setattr(lexicon, "_lexicons", lambda: lexicons)


def kinds(text):
    tokens, is_read = tokens_of(text)
    assert is_read
    return {kind for token in tokens for kind in token.kinds}


def test_a_word_of_two_languages_has_the_meaning_of_its_sentence():
    assert Word.IF not in kinds("The variance falls to ⟦0⟧")
    assert Word.CONCLUDE not in kinds("It is also ⟦0⟧")
    assert kinds("Falls ⟦0⟧ unabhängig, also ⟦1⟧") == {Word.IF, Word.INDEPENDENT, Word.COMMA, Word.CONCLUDE}


def test_english_wins_a_tie():
    assert Word.CONCLUDE not in kinds("Also ⟦0⟧")


def test_cyrillic_is_read_by_words():
    assert kinds("Пусть ⟦0⟧ случайная величина") == {Word.SUPPOSE, Word.RANDOM}


def test_another_alphabet_may_borrow_english_words():
    assert kinds("Пусть ⟦0⟧ i.i.d.") == {Word.SUPPOSE, Word.IID}
