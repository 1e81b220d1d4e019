"""The written derivation: the results that were accepted, with the steps that lead to them."""

from symbolic.deriving.algebra.workings import Workings
from symbolic.deriving.findings import Key
from symbolic.deriving.inputs.problem import Problem
from symbolic.deriving.narration import information, likelihood, moments, posterior, statement
from symbolic.deriving.narration.statement import setting_of
from symbolic.deriving.results import Section

__all__ = ["sections_of", "setting_of"]


def sections_of(problem: Problem, workings: Workings | None, accepted: frozenset[Key]) -> tuple[Section, ...]:
    sections = [statement.section(problem, workings)]
    if workings:
        narrator = moments.MomentNarrator(workings, accepted)
        sections += [likelihood.likelihood(workings), likelihood.maximum(workings, accepted), *narrator.of_parameters()]
        sections += [*information.sections(workings, accepted), *narrator.of_candidates()]
        sections += posterior.sections(workings, accepted)
    return tuple(section for section in sections if section.passages)
