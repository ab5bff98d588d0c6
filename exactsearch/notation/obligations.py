"""The claim that a step makes, as a text that any engine can be given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from exactsearch.errors import NotationError
from exactsearch.notation import printer
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.steps import INDUCTION, Hint, Step
from exactsearch.notation.syntax import BlockLine
from exactsearch.notation.tree import Claim, Expr, Given, variable


def claim_text(name: str, lines: Iterable[str]) -> str:
    return "\n    ".join([f"claim {name}", *lines])


def opening_lines(claim: Claim) -> list[str]:
    """Its `given`, `let` and `assume` lines."""
    return [line.whole.text for line in claim.block.lines if line.word in ("given", "let", "assume")]


def let_lines(step: Step) -> list[str]:
    return [line.whole.text for line in step.lets]


def clause_lines(step: Step) -> list[str]:
    """The clauses of a step, as `given` and `assume` lines."""
    return [
        f"given {clause.name} in {clause.text}" if isinstance(clause, Given) else f"assume {clause.text}"
        for clause in step.clauses
    ]


def formula_text(step: Step) -> str:
    """A step that has a `formula`, as one condition."""
    if not step.clauses:
        return step.condition.text
    clauses = [
        f"for {clause.name} in {clause.text}" if isinstance(clause, Given) else f"if {clause.text}"
        for clause in step.clauses
    ]
    return f"{'all' if step.word == 'have' else 'any'}({step.condition.text} {' '.join(clauses)})"


def supposing(step: Step) -> list[str]:
    """The lines that take a step for granted. None can say an induction's hypothesis, or a `have` for
    infinitely many values.
    """
    if step.word == "obtain":
        return [*let_lines(step), *clause_lines(step), f"assume {step.condition.text}"]
    if step.word == "induction" or step.formula is None:
        return let_lines(step)
    return [*let_lines(step), f"assume {formula_text(step)}"]


def showing(step: Step) -> list[str]:
    """The lines that claim a `have`, or an `obtain` that has a `formula`."""
    if step.word == "obtain":
        return [*let_lines(step), f"show {formula_text(step)}"]
    return [*let_lines(step), *clause_lines(step), f"show {step.condition.text}"]


def lines_after(claim: Claim, steps: Sequence[Step]) -> list[str]:
    """What is given and assumed once these steps hold."""
    return [*opening_lines(claim), *(line for step in steps for line in supposing(step))]


def parts(step: Step) -> list[Expr]:
    """Its condition, and the expressions of its clauses."""
    clauses = [clause.args if isinstance(clause, Given) else (clause.expr,) for clause in step.clauses]
    return [step.condition.expr, *(x for clause in clauses for x in clause)]


def read_claim(name: str, lines: Iterable[str]) -> Claim:
    """Raises `ValueError` if the lines pass a limit, or if a writer's name hides `all` or `any`."""
    try:
        return read_claims(Source(claim_text(name, lines)))[0]
    except NotationError as error:
        raise ValueError(f"it cannot be stated as a claim, since {error.problem}") from None


def as_lemma(
    claim: Claim, step: Step, name: str, lemmas: Sequence[Hint] = (), *, alone: bool = False
) -> tuple[Claim, Hint]:
    """A `have` as a claim, and the hint that cites it where it stands. It may use the steps that `lemmas`
    cite. It supposes the other earlier steps too, unless it is to stand `alone`.
    """
    before = claim.proof.before(step) if claim.proof else ()
    hints = [hint for hint in (*step.hints, *claim.using, *lemmas) if hint.name != INDUCTION]
    own = {given.name for given in step.givens}
    said = [*parts(step), *(x for hint in step.hints for x in hint.arguments.values())]
    if all(x.free <= own for x in said):
        lets = [line for line in claim.block.lines if line.word == "let"]
        context = _lets_for(step, [*lets, *(line for each in (*before, step) for line in each.lets)])
        hints = [hint for hint in hints if all(x.free <= own for x in hint.arguments.values())]
    elif alone:
        context = [*opening_lines(claim), *(line for each in (*before, step) for line in let_lines(each))]
    else:
        context = [*lines_after(claim, before), *let_lines(step)]
    using = [f"using {hint.syntax.text}" for hint in hints]
    lemma = read_claim(name, [*context, *clause_lines(step), f"show {step.condition.text}", *using])
    outer = {given.name: variable(given.name, given.type) for given in lemma.givens if given.name not in own}
    keywords = [printer.node("keyword", printer.name(given), value=given) for given in outer]
    return lemma, Hint(name, outer, printer.node("call", printer.name(name), *keywords))


def _lets_for(step: Step, lets: Sequence[BlockLine]) -> list[str]:
    """Those of these lines that a step uses, directly or not."""
    names, used = step.line.free_names(), []
    for line in reversed(lets):
        if line.names[0].value in names:
            names |= line.free_names()
            used.append(line.whole.text)
    return used[::-1]
