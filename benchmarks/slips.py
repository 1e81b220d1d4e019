"""Looks for false proofs: puts a slip into steps that hold, and lists those that still do.

    python benchmarks/slips.py FOLDER [--seed N]

The documents are copied first. Most of what is listed is still true, as where the slip is in a term that vanishes, so
the list is for reading. Steps that rest on another slip, or say again what an earlier step said, are left out.
"""

import argparse
import random
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import symbolic
from symbolic.checking.results import CheckedStep, FileReport
from symbolic.repair import slips
from symbolic.repair.candidates import edits_of, place_of
from symbolic.repair.edits import Edit, retyped
from symbolic.repair.trial import HOLDING

APART = 3  # steps between two slips
LIKELIEST = 60  # edits of a side
REPEATING = {"restatement", "redefinition"}

Place = tuple[str, int]  # a file, and a step's number in it


def slip_in(step: CheckedStep, chance: random.Random) -> Edit | None:
    """The edits that mend slips are slips themselves, in a step that was right. Each kind is as likely as another."""
    right, left = place_of(step.right), place_of(step.left)
    edits = list(slips.relation(step.sign))
    edits += edits_of(right, [left] if left else [], [], of_matrices=True)[:LIKELIEST] if right else []
    kinds = defaultdict(list)
    for edit in (each for each in edits if each.is_typable and each.old.formula.source.cell is None):
        kinds[edit.kind].append(edit)
    return chance.choice(kinds[chance.choice(sorted(kinds))]) if kinds else None


def chosen(report: FileReport, chance: random.Random) -> Iterator[tuple[int, Edit]]:
    numbers = [k for k, step in enumerate(report.steps) if step.verdict in HOLDING]
    taken: list[int] = []
    for number in chance.sample(numbers, len(numbers)):
        if all(abs(number - other) >= APART for other in taken) and (edit := slip_in(report.steps[number], chance)):
            taken.append(number)
            yield number, edit


def put_in(edits: list[Edit]) -> None:
    by_file = defaultdict(list)
    for edit in edits:
        by_file[edit.old.formula.source.path].append(edit)
    for path, own in by_file.items():
        text = own[0].old.formula.source.text
        for edit in sorted(own, key=lambda each: each.old.source_span, reverse=True):
            start, end = edit.old.source_span
            text = text[:start] + retyped([edit], start, end) + text[end:]
        Path(path).write_text(text, encoding="utf-8")


def survivors(reports: list[FileReport], planted: dict[Place, Edit], tally: Counter[str]) -> Iterator[str]:
    for report in reports:
        own = {number: edit for (path, number), edit in planted.items() if path == report.path}
        lines = {step.location.line for number, step in enumerate(report.steps) if number in own}
        for number, edit in sorted(own.items()):
            step = report.steps[number]
            tally[step.verdict] += 1
            rests_on_a_slip = any(place and place.line in lines for place in step.judgement.assumed_at)
            if step.verdict in HOLDING and not rests_on_a_slip and REPEATING.isdisjoint(step.judgement.reading_rules):
                yield described(step, edit)


def described(step: CheckedStep, edit: Edit) -> str:
    slip = f"{edit.old.text} → {edit.text}"
    rows = [slip, f"{step.left.text} {step.sign.text} {step.right.text}", "; ".join(step.judgement.assumes)]
    return "\n    ".join([f"{step.location}: {step.verdict}", *(" ".join(row.split()) for row in rows if row)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    chance, tally = random.Random(args.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(args.folder, Path(folder, args.folder.name), copy_function=shutil.copyfile)
        before = symbolic.check(copy, cache=True).files
        planted = {(report.path, number): edit for report in before for number, edit in chosen(report, chance)}
        put_in(list(planted.values()))
        lengths = {report.path: len(report.steps) for report in before}
        after = [each for each in symbolic.check(copy, cache=True).files if len(each.steps) == lengths[each.path]]
        for text in survivors(after, planted, tally):
            print(text.removeprefix(f"{folder}/"))
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))


if __name__ == "__main__":
    main()
