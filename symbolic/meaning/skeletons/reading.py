"""Makes a statement's skeleton, and says how far it can be trusted."""

from dataclasses import replace

from symbolic.latex.syntax import Node
from symbolic.meaning.binding.declarations import Constant, Definition, Modelled
from symbolic.meaning.elaboration.usage import Usage
from symbolic.meaning.names import Name, letter_of
from symbolic.meaning.notation import CONSTANT_TERMS, EITHER_SIGN, Ambiguity
from symbolic.meaning.posing import hazards
from symbolic.meaning.posing.randomness import USUALLY_CONSTANT
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.posing.statements import Mark, Statement
from symbolic.meaning.prose.lexicon import Word
from symbolic.meaning.rewriting import calls_in, is_number, names_in
from symbolic.meaning.skeletons.translator import SkeletonTranslator
from symbolic.meaning.steps import Question, Role, Skeleton, Uncheckable, Unread
from symbolic.terms import Term

# These stand for another value each time.
_SHIFTING = frozenset((*CONSTANT_TERMS, EITHER_SIGN.name, "O", "o", r"\mathcal{O}"))


def with_skeleton(question: Question, setting: Setting, statement: Statement, previous: Skeleton | None) -> Question:
    """What the author was free to choose needs none. `previous` is that of the row before."""
    is_asserted = question.role in (Role.CLAIM, Role.UNCHECKABLE, Role.UNREAD) or question.is_result
    skeleton = _skeleton(setting, statement, previous) if is_asserted else None
    claim = question.claim
    if skeleton and claim and any(model.law for model in claim.context.models) and not question.is_open:
        skeleton = replace(skeleton, may_prove=False)  # the law says whether the moments exist
    return replace(question, skeleton=skeleton)


def _skeleton(setting: Setting, statement: Statement, previous: Skeleton | None) -> Skeleton | None:
    left, right = statement.left.node, statement.right.node
    if left is None or right is None or statement.relation != "=" or not setting.lenient:
        return None
    reader = SkeletonTranslator(setting.usage)
    if (sides := _translated(reader, left, right)) is None:
        return None
    names = names_in(*sides)
    written = {name.text for name in names} | {call.name.partition("_")[0] for call in calls_in(*sides)}
    if not _SHIFTING.isdisjoint(written) or hazards.of_algebra(setting, sides):
        return None
    is_clear = not (reader.guesses or statement.left.guesses or statement.right.guesses)
    letters = {name.letter for name in names}
    return Skeleton(
        *sides,
        reading=statement.text,
        others=tuple(_other_readings(setting.usage, reader.met, left, right)),
        before=previous.left if previous and previous.right == sides[0] else None,
        dependent=frozenset(letters & _dependent(setting, names)),
        constants=frozenset(letters & _constants(setting)),
        may_prove=is_clear and not statement.doubts,
        may_accuse=is_clear and _is_asserted(statement),
    )


def _translated(reader: SkeletonTranslator, left: Node, right: Node) -> tuple[Term, Term] | None:
    try:
        return reader.term(left), reader.term(right)
    except (Unread, Uncheckable):
        return None


def _other_readings(usage: Usage, met: set[Ambiguity], left: Node, right: Node) -> list[tuple[Term, Term]]:
    found = (_translated(SkeletonTranslator(usage, each), left, right) for each in Ambiguity if each in met)
    return list(filter(None, found))


def _dependent(setting: Setting, names: set[Name]) -> set[str]:
    """The letters that stand for something else, by a formula or in words."""
    scope = setting.scope
    defined = (each for each in scope.remembered(Definition) if each.body is None or not is_number(each.body))
    described = (name for name in names if scope.unknown(name) or name.is_estimate or name.is_mean)
    return {each.name.letter for each in defined} | {name.letter for name in described}


def _constants(setting: Setting) -> set[str]:
    scope = setting.scope
    stated = {each.name.letter for each in scope.all(Constant)} | {name.letter for name in scope.parameters}
    return (stated | USUALLY_CONSTANT) - {letter_of(each.variable.name) for each in scope.remembered(Modelled)}


def _is_asserted(statement: Statement) -> bool:
    """Along `0 = ...` a factor may be dropped, and what is written over a sign may bring in anything."""
    head = (statement.head or statement.left).term
    is_solving = statement.is_solved or (head is not None and is_number(head))
    is_hedged = statement.lead.mentions(Word.DENIAL, *[Word.APPROXIMATE] * statement.is_first)
    is_hedged |= statement.mark is not Mark.NONE
    is_sentence = statement.is_first and (statement.is_supposed or (statement.stands_alone and not statement.display))
    return not (is_solving or is_hedged or is_sentence or statement.doubts or statement.local)
