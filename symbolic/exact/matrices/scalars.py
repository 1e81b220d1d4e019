"""What is left to show of scalars, put to the scalar engine with a letter for each trace or determinant."""

from collections.abc import Callable

from symbolic.exact.matrices.algebra import Algebra
from symbolic.exact.matrices.polynomials import PartKind, Polynomial, ScalarAtom
from symbolic.terms import Apply, Claim, Context, Op, Proof, Relation, Term, Var, build, free_names
from symbolic.terms.tree import op_of

Prover = Callable[[Claim], Proof | None]


class Scalars:
    def __init__(self, algebra: Algebra, prove: Prover) -> None:
        self.algebra, self.prove = algebra, prove
        self.facts: list[Term] = []

    def term(self, scalar: Polynomial) -> Term:
        terms = []
        for (monomial, _), number in scalar.items():
            powers = (self._atom(x) if n == 1 else build.power(self._atom(x), build.num(n)) for x, n in monomial)
            terms.append(build.mul(build.num(number), *powers))
        return build.add(*terms)

    def _atom(self, atom: ScalarAtom) -> Term:
        match atom.kind:
            case PartKind.SYMBOL if isinstance(atom.parts[0], Var):
                return atom.parts[0]
            case PartKind.DIVISOR:
                return self.term(atom.parts[0])
            case PartKind.FUNCTION:
                return Apply(atom.parts[0], tuple(map(self.term, atom.parts[1:])))
        return Var(f"m_{{{atom.rank}}}^{{*}}")

    def assume(self, op: Op, *scalars: Polynomial) -> None:
        fact = Apply(op, tuple(map(self.term, scalars)))
        if fact not in self.facts and free_names(fact):
            self.facts.append(fact)

    def shows(self, scalar: Polynomial, relation: Relation) -> bool:
        """That the scalar has this relation to 0."""
        if relation is Relation.EQUAL and self.algebra.is_zero(scalar):
            return True
        goal = self.term(scalar)
        names, facts = set(free_names(goal)), list[Term]()
        while more := [fact for fact in self.facts if fact not in facts and free_names(fact) & names]:
            facts += more
            names.update(*map(free_names, more))
        if relation is Relation.EQUAL and not _has_functions(scalar) and Op.EQUAL not in map(op_of, facts):
            return False
        self.algebra.spend(4_000)
        return self.prove(Claim(goal, relation, build.ZERO, Context(tuple(facts)))) is not None


def _has_functions(scalar: Polynomial) -> bool:
    atoms = (atom for monomial, _ in scalar for atom, _ in monomial)
    return any(
        atom.kind is PartKind.FUNCTION or (atom.kind is PartKind.DIVISOR and _has_functions(*atom.parts))
        for atom in atoms
    )
