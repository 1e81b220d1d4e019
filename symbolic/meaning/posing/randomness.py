"""Which letters under an expectation are random."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from symbolic.meaning.names import estimated_by, is_plain, key_of, letter_of, shown, variable_of
from symbolic.meaning.notation import DUMMY, ERRORS
from symbolic.meaning.posing.standard import parameters_in
from symbolic.meaning.rewriting import keys_in, moments_in, rewritten
from symbolic.meaning.scope import Modelled, Scope, any_distribution
from symbolic.meaning.steps import Doubt
from symbolic.terms import MOMENTS, Apply, Bind, Op, Term, Var, substitute, subterms

_USUALLY_RANDOM = frozenset((*"xyzuvwes", r"\epsilon", r"\varepsilon", r"\xi", r"\eta"))
_USUALLY_CONSTANT = frozenset((*"abcdijkmnN", r"\mu", r"\sigma", r"\alpha", r"\beta", r"\lambda", r"\pi"))


@dataclass(slots=True)
class Randomness:
    """The models of a claim's variables: those that the text gives, and those that its notation implies."""

    scope: Scope
    constants: Collection[str]
    lenient: bool
    models: dict[str, Modelled] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # a letter in the wrong case, and the one that is modelled
    present: set[str] = field(default_factory=set)
    doubts: list[Doubt] = field(default_factory=list)

    def model_of(self, key: str) -> Modelled | None:
        if model := self.models.get(key) or self.scope.models.get(key):
            return model
        single = self.scope.models.get(key.removesuffix("[]")) if self.lenient and key.count("[]") == 1 else None
        if single and single.variable.name not in self.present:
            return replace(single, variable=Var(single.variable.name, (Var("i"),)))  # a sample of that variable
        entry = self.scope.models.get(f"{key}[]") if self.lenient and key[0].isupper() else None
        if entry and entry.identical and entry.readings and f"{key}[]" not in self.present:
            return replace(entry, variable=Var(key))  # one of that sample
        return None

    def settle(self, terms: list[Term]) -> list[Term]:
        """Finds the models, and gives the terms with letters in the wrong case put right."""
        self.present |= keys_in(*terms)
        for key in sorted(keys_in(*moments_in(*terms)) - self.scope.models.keys()):
            if self.model_of(key) and key not in self.models:
                self.doubts.append(
                    Doubt(f"{shown(key)} was only guessed to be distributed like the variable of the same letter")
                )
        terms = [self.with_aliases(term) for term in terms]
        for moment in moments_in(*terms):
            for key in sorted(keys_in(moment)):
                self._imply(key, terms)
        for moment in reversed(list(moments_in(*terms))):
            count = 2 if moment.op is Op.COVARIANCE else 1
            for operand in moment.args[:count]:
                self._guess(keys_in(operand) - _bound_in(terms) - {DUMMY, r"\mathrm{const}"})
            for given in moment.args[count:]:
                self._guess({key for key in keys_in(given) if letter_of(key) in _USUALLY_RANDOM})
        return [rewritten(term, self._without_constant_givens) for term in terms] if any(moments_in(*terms)) else terms

    def with_aliases(self, term: Term) -> Term:
        """With `x_i` for `X_i`, or the reverse, where only one of them has a model."""
        if not (self.lenient and self.scope.models):
            return term
        present = keys_in(term)

        def twin(key: str) -> str | None:
            other = key.swapcase()
            unmodelled = self.model_of(key) is None and key not in self.constants and other not in present
            return other if unmodelled and not key.startswith("\\") and other in self.scope.models else None

        def corrected(part: Term) -> Term:
            if isinstance(part, Var) and part.indices and twin(key_of(part)):
                return replace(part, name=part.name.swapcase())
            if not (isinstance(part, Apply) and part.op in MOMENTS):
                return part
            keys = keys_in(part)
            if any(map(self.model_of, keys)):
                return part
            lower = {
                key: Var(key.upper())
                for key in keys - _bound_in([term])
                if key.isalpha() and key.upper() in self.scope.models
            }
            return substitute(part, lower)

        for key in sorted(keys_in(*moments_in(term))):
            if key.endswith("[]") and (other := twin(key)):
                self.aliases[key] = other
        return rewritten(term, corrected)

    def _is_candidate(self, key: str) -> bool:
        return not (self.model_of(key) or key in self.constants or key in parameters_in(self.scope))

    def _imply(self, key: str, terms: list[Term]) -> None:
        """A capital letter is an arbitrary random variable, and so is an estimator that is not defined."""
        if not self._is_candidate(key) or key in _bound_in(terms):
            return
        letter = letter_of(key)
        density = self.scope.density
        if (
            density
            and letter.lower() == density.variable.name.lower()
            and is_plain(key.replace("[]", ""))
            and letter.isupper()
        ):
            self.models[key] = replace(density, variable=variable_of(key))
        elif estimated_by(key.replace("[]", "")) or (len(letter) == 1 and letter.isupper()):
            self._arbitrary(key)

    def _guess(self, keys: set[str]) -> None:
        """With nothing random in it, an expectation must hold whichever of its letters turn out to be."""
        if not keys or any(map(self.model_of, keys)):
            return
        candidates = sorted(filter(self._is_candidate, keys))
        density = self.scope.density
        if density and (own := [key for key in candidates if key.replace("[]", "") == density.variable.name]):
            self.models |= {key: replace(density, variable=variable_of(key)) for key in own}
            return
        likely = [key for key in candidates if letter_of(key) in _USUALLY_RANDOM]
        guessed = likely or [key for key in candidates if letter_of(key) not in _USUALLY_CONSTANT]
        for key in guessed:
            self._arbitrary(key)
        if guessed:
            key = next((key for key in guessed if letter_of(key) in ERRORS), guessed[0])
            model = rf"{shown(key)} \sim \mathcal{{N}}(\mu, \sigma^2)"
            self.doubts.append(Doubt(f"nothing says how {shown(key)} is distributed", (model,), open=True))
        elif undeclared := sorted(keys.difference(self.constants)):
            self.doubts.append(Doubt(f"nothing says whether {shown(undeclared[0])} is random", open=True))

    def _arbitrary(self, key: str) -> None:
        self.models[key] = any_distribution(variable_of(key), self.scope.section)

    def _without_constant_givens(self, term: Term) -> Term:
        """In `E[X | θ]` the parameter is only a reminder."""
        if not (isinstance(term, Apply) and term.op in MOMENTS):
            return term
        count = 2 if term.op is Op.COVARIANCE else 1
        givens = (given for given in term.args[count:] if any(map(self.model_of, keys_in(given))))
        return Apply(term.op, (*term.args[:count], *givens))


def _bound_in(terms: list[Term]) -> set[str]:
    return {part.variable.name for term in terms for part in subterms(term) if isinstance(part, Bind)} - keys_in(*terms)
