"""Which work is kept and which is dropped. Judging is stood in for, so that a step takes as long as the test wants."""

import asyncio
import pickle
import threading
from concurrent.futures import Future

import pytest

from symbolic.checking.mistakes import conclude
from symbolic.checking.results import Judgement, Verdict
from symbolic.runs import judgements, stages
from symbolic.runs.tasks import Judged
from symbolic.server import checker
from symbolic.server.buffers import Buffer


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """A step with 777 in it is slow. `asked` lists the numbers in the steps that were begun."""

    def judge(question, seconds, worker):
        number = next(k for k in (771, 772, 773, 774, 777, 778) if str(k) in repr(question))
        asked.append(number)
        if number >= 777:
            assert release.wait(300)
        return Judged(Judgement(Verdict.PROVED, "stood in for"))

    asked, release = [], threading.Event()
    monkeypatch.setenv("SYMBOLIC_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(judgements, "judge_within", judge)
    monkeypatch.setattr(checker, "ENGINES", ())
    with checker.resources() as shared:
        texts, shown = [], asyncio.Queue()
        watcher = checker.DocumentChecker(
            shared, lambda: Buffer(str(tmp_path / "a.md"), texts[-1], (), {}), shown.put_nowait
        )

        def type_in(*numbers):
            texts.append("\n\nAlso\n\n".join(f"$$a + {k} = {k} + a$$" for k in numbers))
            watcher.restart()

        async def showing(*verdicts):
            async with asyncio.timeout(300):
                while tuple(step.verdict for step in (await shown.get()).report.steps) != verdicts:
                    pass

        yield type_in, showing, asked, release
        release.set()


async def test_a_slow_step_holds_up_no_other_and_is_not_begun_again_after_an_edit(stand_in):
    type_in, showing, asked, release = stand_in
    type_in(777, 771)
    await showing("undecided", "proved")
    type_in(777, 771, 772)
    await showing("undecided", "proved", "proved")
    release.set()
    await showing("proved", "proved", "proved")
    assert sorted(asked) == [771, 772, 777]


async def test_steps_that_an_edit_removed_are_never_begun(stand_in):
    type_in, showing, asked, release = stand_in
    type_in(771, 777, 778, 772, 773)
    await showing("proved", *["undecided"] * 4)
    type_in(771, 774)
    await showing("proved", "undecided")
    release.set()
    await showing("proved", "proved")
    assert sorted(asked) == [771, 774, 777, 778]


async def test_no_fix_is_searched_for_while_the_author_types_on(stand_in, monkeypatch):
    type_in, showing, _, _ = stand_in
    searched, pauses, wrong = asyncio.Queue(), [], Judged(Judgement(Verdict.REFUTED, "stood in for"))
    loop = asyncio.get_running_loop()

    def mend(mender, index, *_):
        mistakes = conclude(pickle.loads(mender.args[0]), mender.args[1]).mistakes
        loop.call_soon_threadsafe(searched.put_nowait, len(mistakes))
        return mistakes[index]

    monkeypatch.setattr(judgements, "judge_within", lambda *_: wrong)
    monkeypatch.setattr(stages, "mend_within", mend)
    monkeypatch.setattr(checker, "_pause", lambda: pauses.append(Future()) or pauses[-1])
    type_in(771)
    await showing("refuted")
    type_in(771, 772)
    await showing("refuted", "refuted")
    for pause in pauses:
        pause.set_result(None)
    assert (len(pauses), await asyncio.wait_for(searched.get(), 300)) == (2, 2)


async def test_a_bug_of_ours_is_shown_and_leaves_no_request_waiting(monkeypatch):
    monkeypatch.setattr(checker, "buffer_job", lambda *_: 1 / 0)
    watcher = checker.DocumentChecker(None, lambda: Buffer("a.md", "", (), {}), lambda _: None)
    watcher.restart()
    assert "ZeroDivisionError" in (await watcher.report(60, final=True)).report.error
