"""What a claim assumes just by being written."""

from symbolic.terms.claims import Claim
from symbolic.terms.tree import Apply, Num, Op, Term, Var
from symbolic.terms.walk import subterms


def assumed_positive(claim: Claim) -> list[Term]:
    """The arguments of its logarithms and roots, save those that are plainly positive."""
    found = []
    for part in (*subterms(claim.left), *subterms(claim.right)):
        match part:
            case Apply(Op.LOG, (argument,)):
                found.append(argument)
            case Apply(Op.POW, (base, Num(exponent))) if exponent.denominator > 1:
                found.append(base)
    known = {term.args[1] for term in claim.context.conditions if isinstance(term, Apply) and _bounds_below(term)}
    return [term for term in dict.fromkeys(found) if not _plainly_positive(term, known)]


def _bounds_below(condition: Apply) -> bool:
    match condition:
        case Apply(Op.LESS | Op.LESS_EQUAL as op, (Num(bound), _)):
            return bound > 0 or (bound == 0 and op is Op.LESS)
    return False


def _plainly_positive(term: Term, known: set[Term]) -> bool:
    match term:
        case Apply(Op.ADD | Op.MUL | Op.DIV, args):
            return term in known or all(_plainly_positive(arg, known) for arg in args)
        case Apply(Op.POW | Op.GAMMA, (base, *_)):
            return term in known or _plainly_positive(base, known)
        case Apply(Op.PI | Op.E | Op.EXP | Op.FACTORIAL):
            return True
    return (
        term in known
        or (isinstance(term, Num) and term.value > 0)
        or not any(isinstance(part, Var) for part in subterms(term))
    )
