"""A short, seeded run of the fuzzer on the project's own texts, and proof that its checks can fail."""

import importlib.util
import random
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from symbolic.documents import find_documents

PROJECT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fuzzer's watchdog needs POSIX timers")


@pytest.fixture
def fuzzer():
    spec = importlib.util.spec_from_file_location("fuzz_readers", Path(__file__).with_name("fuzz_readers.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_mutated_texts_are_read_without_fault(fuzzer, tmp_path):
    paths = find_documents([PROJECT / "derivations", PROJECT / "examples"])
    seeds = [path.read_text(encoding="utf-8") for path in paths if path.suffix != ".ipynb"]
    cases = list(islice(fuzzer.cases(seeds, random.Random(0)), 150))
    with fuzzer.watchdog(seconds=60):
        formulas = sum(fuzzer.examine(text, suffix, tmp_path) for text, suffix in cases)
    assert formulas > 50


def test_a_parser_that_drops_a_token_is_caught(fuzzer, tmp_path, monkeypatch):
    read_chains = fuzzer.read_chains
    assert fuzzer.fault_in("$2$", ".md", tmp_path) is None
    monkeypatch.setattr(fuzzer, "read_chains", lambda text: read_chains("x" + text[1:]))
    assert fuzzer.fault_in("$2$", ".md", tmp_path) == "a token makes no difference to the parse"


def test_a_reader_that_drops_text_is_caught(fuzzer):
    (formula,) = fuzzer.read_text("$abc$").parts
    with pytest.raises(fuzzer.Fault, match="text is dropped"):
        fuzzer.check_positions(replace(formula, text="ac", starts=[1, 3], ends=[2, 4]))
