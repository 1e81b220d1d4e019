"""A cached run must say what a cold one says, whatever was edited and whatever has happened to the cache's file."""

import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from symbolic.checking.judge import judge
from symbolic.checking.mistakes import conclude
from symbolic.checking.outcome import Outcome
from symbolic.checking.results import Judgement, Verdict
from symbolic.documents import read_text
from symbolic.meaning import read_document
from symbolic.report.data import as_json
from symbolic.report.page import as_page
from symbolic.runs import cache, judgements, stages
from symbolic.runs.cache import Cache, user_cache
from symbolic.runs.jobs import file_jobs, text_job
from symbolic.runs.runner import run
from symbolic.runs.tasks import Judged

BLOCKS = [
    "Let $c = a + b$.",
    "Let $c = a - b$.",
    "<!-- given: a > 0 -->",
    "Then $$c^2 = a^2 + 2ab + b^2$$",
    r"Also $$\sqrt{a^2} + 1 = a + 1$$",
    "Now $$d = (a + 1)^2 = a^2 + 2a + 1$$",
    "Now $$d = (a + 1)^2 = a^2 + 3a + 1$$",
    "So $$d - 1 = a(a + 2)$$",
    "## Exercise 2",
    "<!-- skip -->",
]
SLIP = "$$(a+b)(a-b) = a^2 + b^2$$\n\nAlso $$a + a = 2a$$"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYMBOLIC_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def judged(monkeypatch):
    """The questions that reach a worker."""
    questions, judge_within = [], judgements.judge_within
    monkeypatch.setattr(judgements, "judge_within", lambda *args: questions.append(args[0]) or judge_within(*args))
    return questions


def check(text, *, cached=True, **options):
    return run([text_job(text, "notes.md", **options)], workers=1, cached=cached)


def test_after_random_edits_cached_results_equal_cold_ones():
    chance, blocks = random.Random(3), BLOCKS[2:6]
    for _ in range(14):
        place = chance.randrange(len(blocks) + 1)
        blocks[place : place + chance.randrange(2)] = chance.sample(BLOCKS, chance.randrange(1, 3))
        text = "\n\n".join(blocks[:8])
        cold, edited, again = check(text, cached=False), check(text), check(text)
        assert as_json(cold) == as_json(edited) == as_json(again), text
        assert as_page(cold) == as_page(again)
        reading = read_document(read_text(text, "notes.md"))
        direct = conclude(reading, [judge(step.question) for step in reading.steps])
        assert [step.judgement for step in again.steps] == [step.judgement for step in direct.steps]


def test_an_edit_judges_only_what_it_changed_and_equal_steps_are_judged_once(judged):
    check("\n\nAlso\n\n".join(["$$a + a = 2a$$", "$$b + b = 2b$$", "$$a + a = 2a$$"]))
    assert len(judged) == 2
    check("\n\nAlso\n\n".join(["$$c + c = 2c$$", "$$a + a = 2a$$", "$$b + b = 2b$$"]))
    assert len(judged) == 3


def test_a_step_is_not_judged_again_because_the_definition_that_it_uses_has_moved(judged):
    text = "Let $c = a + b$. Then $$c^2 - 2ab = a^2 + b^2$$"
    first, count = check(text).steps[-1].judgement, len(judged)
    moved = check("Let $d = 2$.\n\n" + text).steps[-1].judgement
    assert (moved.verdict, len(judged)) == ("proved", count)
    assert (first.assumed_at[0].line, moved.assumed_at[0].line) == (1, 3)


def test_an_unchanged_document_is_not_read_again(monkeypatch):
    first = check(SLIP)
    monkeypatch.setattr(stages, "reader_of", None)
    assert first.mistakes[0].fix
    assert as_json(check(SLIP)) == as_json(first)


def test_another_budget_given_or_version_finds_nothing(judged, monkeypatch):
    text = r"$$\sqrt{a^2} + 1 = a + 1$$"
    assert check(text, given=["a > 0"]).steps[0].verdict == "proved"
    assert check(text, given=["a < 0"]).steps[0].verdict == "refuted"
    check(text, given=["a > 0"], timeout=21)
    monkeypatch.setattr(cache, "code_version", lambda: b"another")
    check(text, given=["a > 0"])
    assert len(judged) == 4


def test_a_change_to_an_included_file_or_a_macro_is_seen():
    Path("main.tex").write_text(r"\input{macros} $$a + a = \k a$$")
    for value, verdict in ((2, "proved"), (3, "refuted")):
        Path("macros.tex").write_text(rf"\newcommand{{\k}}{{{value}}}")
        assert run(file_jobs([Path("main.tex")]), cached=True).steps[0].verdict == verdict


def test_what_a_crash_had_a_hand_in_is_not_kept(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(judgements, "judge_within", lambda *_: Judged(Judgement(Verdict.TESTED, "crashed"), False))
        assert check("$$a + a = 2a$$").steps[0].verdict == "tested"
    assert check("$$a + a = 2a$$").steps[0].verdict == "proved"


def test_without_the_cache_nothing_is_written(folder):
    check(SLIP, cached=False)
    assert not folder.exists()


def execute(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"no database" * 500),
        lambda file: os.truncate(file, 5000),
        lambda file: execute(file, "UPDATE entries SET value = (SELECT value FROM entries WHERE rowid = 2)"),
        lambda file: execute(file, "UPDATE entries SET value = 7, used = 'x'"),
        lambda file: execute(file, "ALTER TABLE entries DROP COLUMN used"),
        lambda file: (file.unlink(), file.mkdir()),
        lambda file: (file.unlink(), file.parent.rmdir(), file.parent.touch()),
    ],
    ids=["overwritten", "cut", "swapped", "retyped", "reshaped", "a folder", "no folder"],
)
def test_damage_changes_no_verdict(folder, damage):
    before = as_json(check(SLIP))
    damage(next(folder.iterdir()))
    assert as_json(check(SLIP)) == as_json(check(SLIP)) == before


def stored(folder, **entries):
    with closing(Cache(folder)) as store:
        for key, value in entries.items():
            store.put(key.encode(), value)


def found(folder, key):
    with closing(Cache(folder)) as store:
        return store.get(key.encode())


def test_no_changed_byte_gives_a_wrong_entry_and_the_file_heals(folder):
    stored(folder, a=b"refuted", b=b"proved")
    (file,) = folder.iterdir()
    sound = file.read_bytes()
    for place in random.Random(1).sample([place for place, byte in enumerate(sound) if byte], 200):
        file.write_bytes(sound[:place] + bytes([sound[place] ^ 0x14]) + sound[place + 1 :])
        assert found(folder, "a") in (b"refuted", None)
    file.write_bytes(b"no database" * 500)
    assert found(folder, "a") is None
    stored(folder, a=b"again")
    assert found(folder, "a") == b"again"


@pytest.mark.parametrize("pragma", ["query_only = 1", "max_page_count = 1"], ids=["read-only", "full"])
def test_a_cache_that_cannot_be_written_keeps_what_it_has(folder, monkeypatch, pragma):
    def connect(*args, connect=sqlite3.connect, **options):
        database = connect(*args, **options)
        database.execute(f"PRAGMA {pragma}")
        return database

    stored(folder, a=b"old")
    monkeypatch.setattr(sqlite3, "connect", connect)
    stored(folder, b=os.urandom(100_000))
    assert (found(folder, "a"), found(folder, "b")) == (b"old", None)


def test_a_locked_cache_is_passed_over_and_left_whole(folder, monkeypatch):
    monkeypatch.setattr(cache, "_LOCK_WAIT", 0.01)
    stored(folder, a=b"old")
    with closing(sqlite3.connect(next(folder.iterdir()))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert found(folder, "a") is None
    assert found(folder, "a") == b"old"


def test_it_is_bounded_and_keeps_what_is_used(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 100_000)
    stored(folder, used=b"often", unused=b"once")
    for hour in range(1, 60):
        monkeypatch.setattr(cache, "_now", lambda hour=hour: 2**32 + 4000 * hour)
        assert found(folder, "used") == b"often"
        stored(folder, **{str(hour): os.urandom(8000)})
    assert found(folder, "unused") is None
    assert next(folder.iterdir()).stat().st_size < 120_000


def test_parallel_runs_share_it(folder):
    code = (
        "import sys\n"
        "from symbolic.runs import cache\n"
        "cache._LOCK_WAIT = 60\n"
        "store = cache.user_cache()\n"
        "for k in range(50):\n"
        "    store.put(f'{sys.argv[1]}{k}'.encode(), b'%d' % k)\n"
        "    store.flush()\n"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert all(found(folder, f"{name}{k}") == b"%d" % k for name in "abc" for k in range(50))


def test_a_relative_folder_does_not_lie_in_the_project(tmp_path, monkeypatch):
    for name, value in {"HOME": tmp_path / "home", "USERPROFILE": tmp_path / "home", "SYMBOLIC_CACHE_DIR": "c"}.items():
        monkeypatch.setenv(name, str(value))
    with closing(user_cache()) as store:
        store.put(b"a", b"b")
    assert (os.listdir(), os.listdir("home")) == (["home"], ["c"])


def test_a_cached_run_loads_no_mathematics():
    Path("notes.md").write_text(SLIP)
    cold = run(file_jobs([Path("notes.md")]), cached=True)
    command = [sys.executable, "-X", "importtime", "-m", "symbolic", "check", "notes.md", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert json.loads(done.stdout) == json.loads(as_json(Outcome(cold.files)))
    assert "symbolic.meaning" not in done.stderr
