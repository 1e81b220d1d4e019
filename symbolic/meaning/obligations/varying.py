r"""Which letters the constant of `\propto` or `+ const` must be free of."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from symbolic.latex.spellings import GREEK
from symbolic.meaning.names import as_name, letter_of, subscript_letters
from symbolic.meaning.notation import CONSTANT_TERMS
from symbolic.meaning.posing.setting import Setting
from symbolic.meaning.rewriting import calls_in, operands
from symbolic.meaning.shapes.letters import is_bold
from symbolic.records import record, replace
from symbolic.terms import Apply, Bind, Binder, Call, Claim, Form, Op, Term, Var, build, children, free_names
from symbolic.terms.tree import op_of
from symbolic.terms.walk import sequence_names

CONSTANT_LETTERS = frozenset(("C", "c", "K"))
_DATA = re.compile(r"[xytrsnkXYDT]|data|obs")
_CLASS = re.compile(r"^[^|]*(?P<sign>[=(_])(?P<label>[a-z0-9])\|")  # the k of P(Y = k | x), p(k | x) or p(C_k | x)
_PIECES = re.compile(r"\\(?:math(?:rm|sf)|text)\{[^{}]*\}|\\[A-Za-z]+|\w")
_MOST_CHOICES = 6


@record
class Variables:
    """The left side of a chain, such as p(θ | y), and a step of that chain."""

    setting: Setting
    head: Term | None
    claim: Claim

    @cached_property
    def call(self) -> Call | None:
        return next(iter(calls_in(self.head)), None) if self.head else None

    def named(self) -> list[str]:
        """Those that the left side names. One with a definition, as τ = 1/σ², varies under both its names."""
        written = replace(self.claim, left=build.add(self.claim.left, *map(Var, self._renamed)))
        return self._with_dependents(replace(self, claim=written)._named())

    def with_kept(self, names: list[str], op: Op) -> list[str]:
        """Unless it is a posterior, the letters of a part that the right side keeps may be the ones that vary."""
        call = self.call
        if call and _is_a_posterior(call):
            return names
        kept = (part for part in _parts(self.claim.right, op) if not mentions(part, names))
        own = {name for part in kept for name in (*free_names(part), *sequence_names(part))}
        given = self._with_dependents(_names(call.args)) if call else []
        if names and call and self._is_a_likelihood(call, names, own.intersection(given), op):
            return self._with_dependents([name for name in given if name not in names and name in self._present])
        return sorted({*names, *own & (self._letters | self._sequences) - CONSTANT_LETTERS})

    @property
    def has_labels(self) -> bool:
        """Whether the variable stands under several letters, as it does under its own mean and variance."""
        return sum(not subscript_letters(each).isdisjoint(self._arguments) for each in self._present) > 1

    def choices(self) -> list[list[str]]:
        """What else the author may have taken to vary."""
        call, names = self.call, self._arguments or sorted(self._letters)
        names = names + sorted(self._components(call.args) if call else ())
        if call and _is_a_posterior(call):
            own = set(map(letter_of, _names(before_the_bar(call))))
            names = [name for name in names if letter_of(name) in own] or names
        classes = self._labelled(call.name.partition("_")[2]) if call else []
        return [self._with_dependents([name]) for name in names[:_MOST_CHOICES]] + [classes] * bool(classes)

    def _named(self) -> list[str]:
        if (call := self.call) is None:
            return self._parameters
        label = _CLASS.search(call.name)
        is_of_a_class = label and (label["sign"] != "(" or label["label"] not in self._present)
        if label and is_of_a_class and (names := self._labelled(label["label"])) and not self._own(call):
            return names
        if call.form is Form.NAMED_DENSITY or "|" in call.name:
            if own := self._own(call):
                return own
            if not _DATA.fullmatch(letter_of(call.name.partition("(")[2] or "x")):
                return []  # it is no likelihood, and its own variable does not show
        return sorted({*self._arguments, *self._components(call.args)}) or self._parameters

    def _own(self, call: Call) -> list[str]:
        before = before_the_bar(call)
        return sorted({name for name in _names(before) if name in self._present} | self._components(before))

    def _is_a_likelihood(self, call: Call, names: list[str], kept: set[str], op: Op) -> bool:
        """It keeps a part in a parameter alone, and none in the data alone."""
        if "|" not in call.name or not any(map(_is_greek, kept)):
            return False
        return not any(mentions(x, names) and not mentions(x, kept) for x in _parts(self.claim.right, op))

    @cached_property
    def _present(self) -> frozenset[str]:
        return free_names(self.claim.left) | free_names(self.claim.right)

    @cached_property
    def _letters(self) -> frozenset[str]:
        return self._present - {"n", "N"} - CONSTANT_TERMS - self.setting.usage.ends - self.setting.usage.indices

    @cached_property
    def _sequences(self) -> frozenset[str]:
        """Those that are not random, and not also plain letters."""
        random = {model.variable.name for model in self.claim.context.models}
        return sequence_names(build.add(self.claim.left, self.claim.right)) - self._present - random

    @cached_property
    def _parameters(self) -> list[str]:
        return sorted(self._letters - CONSTANT_LETTERS | set(filter(_is_greek, self._sequences)))

    @cached_property
    def _arguments(self) -> list[str]:
        return [name for name in _names(self.call.args if self.call else ()) if name in self._present]

    @cached_property
    def _renamed(self) -> dict[str, frozenset[str]]:
        arguments = self.call.args if self.call else ()
        plain = ((name, arg) for arg in arguments if (name := as_name(arg)) and not name.indices)
        bodies = {name.name: free_names(self.setting.unfolded(arg) or arg) for name, arg in plain}
        return {name: inner for name, inner in bodies.items() if len(inner) == 1 and name not in inner}

    def _with_dependents(self, names: Collection[str]) -> list[str]:
        """Z_θ varies with θ."""
        under = (each for each in self._present if not subscript_letters(each).isdisjoint(names))
        return sorted({*names, *under}.union(*(self._renamed.get(name, ()) for name in names)))

    def _labelled(self, label: str) -> list[str]:
        """All that has the subscript k."""
        return sorted(x for x in self._present if x == label or label in _PIECES.findall(x.partition("_")[2]))

    def _components(self, wanted: Sequence[Term]) -> set[str]:
        """The θⱼ, or θ₁ and θ₂, of an argument θ. Latin letters are data, unless there is no other parameter."""
        names, found = _names(self.call.args if self.call else ()), set[str]()
        for name in (set(filter(_is_greek, names)) or set(names[:1])) & set(_names(wanted)):
            is_absent = name not in self._present
            parts = self._sequences if is_bold(name) or is_absent else frozenset()
            parts |= {each for each in self._present if "_" in each and "_" not in name and is_absent}
            found |= {each for each in parts if letter_of(each) == letter_of(name)}
        return found


def mentions(term: Term, names: Collection[str]) -> bool:
    return not (free_names(term) | sequence_names(term)).isdisjoint(names)


def before_the_bar(call: Call) -> tuple[Term, ...]:
    return call.args[: call.name.partition("|")[0].count(",") + 1]


def _parts(term: Term, op: Op) -> Iterator[Term]:
    """The factors of a product, or the terms of a sum, also inside an exponential or under an index."""
    for part in operands(term, op):
        if op_of(part) is Op.NEG or (op is Op.MUL and op_of(part) is Op.DIV):
            yield from (each for child in children(part) for each in _parts(child, op))
        elif op is Op.MUL and isinstance(part, Apply) and part.op is Op.EXP:
            yield from _parts(part.args[0], Op.ADD)
        elif isinstance(part, Bind) and part.binder is (Binder.SUM if op is Op.ADD else Binder.PRODUCT):
            yield from _parts(part.body, op)
        else:
            yield part


def _names(arguments: Sequence[Term]) -> list[str]:
    named = (Var(r"\pi") if op_of(arg) is Op.PI else as_name(arg) for arg in arguments)  # weights, in π_k
    return [name.name for name in named if name]


def _is_greek(name: str) -> bool:
    return letter_of(name) in GREEK


def _is_a_posterior(call: Call) -> bool:
    """Unlike a likelihood, it is no function of what it is given."""
    own = _names(before_the_bar(call)) if "|" in call.name else []
    return bool(own) and all(map(_is_greek, own))
