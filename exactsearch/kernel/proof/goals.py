"""What must be proved of a claim: that each line is defined where it is reached, and each `show` true."""

from __future__ import annotations

from collections.abc import Callable

from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.terms import Term
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.notation.tree import Claim, Condition


def establish(claim: Claim, refute: Callable[[Scope], None]) -> list[Line]:
    """Read a claim's lines in order. For each goal, `refute` must take its negation to a contradiction.

    A need is proved before the next line is read: it may not rest on a later `assume` or `given`.
    """
    scope, translate, lines = Scope(), Translator(), []

    def prove(goal: Term, rule: str, **details: str) -> None:
        inner = rules.suppose(scope, goal)
        if goal is not logic.TRUE:
            refute(inner)
        lines.append(scope.add(inner.conclude(goal, rule, **details)))

    def prove_needs() -> None:
        for need in translate.take_needs():
            if need.formula not in scope.known:
                prove(need.formula, "need", purpose=need.purpose)

    for line in claim.premises:
        if isinstance(line, Condition):
            formula = translate(line.expr, scope.values)
            prove_needs()
            lines.append(scope.add(Line(formula, "assume", details={"text": line.text})))
            continue
        where = translate.domain(line, scope.values)
        prove_needs()
        if line.kind == "members" and where.op not in sets.FINITE:
            v, guard = sets.member(where, line.name, local=False)
        else:
            v, guard = sets.variable(where, line.name, local=False), logic.TRUE
        formula = logic.both(scope.declare(v), guard)
        lines.append(scope.add(Line(formula, "given", details={"text": f"{line.name} in {line.text}"})))
    for show in claim.shows:
        formula = translate(show.expr, scope.values)
        prove_needs()
        prove(formula, "show", text=show.text)
    return lines
