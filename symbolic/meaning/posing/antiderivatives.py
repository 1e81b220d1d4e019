r"""An integral with no limits whose variable also stands outside it: `\int f \, dx = F + C`."""

from symbolic.meaning.rewriting import has, parts_with
from symbolic.meaning.steps import Uncheckable
from symbolic.terms import Apply, Bind, Binder, Op, Term, Var, build, free_names, map_children


def differentiated(left: Term, right: Term) -> tuple[Term, Term]:
    """Antiderivatives are equal if their derivatives are. Any other step is left as it is."""
    outside = free_names(left) | free_names(right)
    variables = {each.variable for side in (left, right) for each in _unlimited(side) if each.variable.name in outside}
    if len(variables) != 1:
        return left, right
    (variable,) = variables
    return _derivative(left, variable), _derivative(right, variable)


def _unlimited(term: Term) -> list[Bind]:
    integrals = (part for part in parts_with(term, Binder.INTEGRAL) if isinstance(part, Bind))
    return [each for each in integrals if each.binder is Binder.INTEGRAL and not each.limits]


def _derivative(term: Term, variable: Var) -> Term:
    def varies(part: Term) -> bool:
        return variable.name in free_names(part) or any(each.variable == variable for each in _unlimited(part))

    match term:
        case _ if not (has(term, Binder.INTEGRAL) and _unlimited(term)):
            return build.derivative(variable, term) if varies(term) else build.ZERO
        case Bind(Binder.INTEGRAL, own, body, ()) if own == variable and not _unlimited(body):
            return body
        case Apply(Op.ADD | Op.NEG):
            return map_children(term, lambda child: _derivative(child, variable))
        case Apply(Op.MUL | Op.DIV as op, args) if sum(map(varies, args)) == 1 and (op is Op.MUL or varies(args[0])):
            return map_children(term, lambda child: _derivative(child, variable) if varies(child) else child)
    raise Uncheckable(f"{variable.name} stands both inside and outside an integral with no limits")
