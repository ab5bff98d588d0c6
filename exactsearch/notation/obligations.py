"""The claim that a step makes, as a text that any engine can be given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from exactsearch.errors import NotationError
from exactsearch.notation import printer
from exactsearch.notation.lexer import OPENING_WORDS
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.steps import INDUCTION, Hint, Step
from exactsearch.notation.syntax import BlockLine
from exactsearch.notation.tree import INT, Claim, Expr, Given, variable


def claim_text(name: str, lines: Iterable[str]) -> str:
    return "\n    ".join([f"claim {name}", *lines])


def opening_lines(claim: Claim) -> list[str]:
    """Its `given`, `random`, `let` and `assume` lines."""
    return [line.whole.text for line in claim.block.lines if line.word in OPENING_WORDS]


def let_lines(step: Step) -> list[str]:
    return [line.whole.text for line in step.lets]


def clause_lines(step: Step) -> list[str]:
    """The clauses of a step, as `given` and `assume` lines."""
    return [
        f"given {clause.name} in {clause.text}" if isinstance(clause, Given) else f"assume {clause.text}"
        for clause in step.clauses
    ]


def formula_text(step: Step) -> str:
    """A step as one condition. It can be read back only if the step has a `formula`."""
    if not step.clauses:
        return step.condition.text
    clauses = [
        f"for {clause.name} in {clause.text}" if isinstance(clause, Given) else f"if {clause.text}"
        for clause in step.clauses
    ]
    condition, loops = step.condition.text, " ".join(clauses)
    if step.word == "have":
        return (
            f"count(not ({condition}) {loops}) == 0"
            if step.lacks_quantifiers
            else f"all({condition} {loops})"
        )
    return f"count({condition} {loops}) > 0" if step.lacks_quantifiers else f"any({condition} {loops})"


def supposing(step: Step) -> list[str]:
    """The lines that take a step for granted. None can say an induction's hypothesis, or a `have` for
    infinitely many values.
    """
    if step.word == "obtain":
        return [*let_lines(step), *clause_lines(step), f"assume {step.condition.text}"]
    if step.word == "induction" or step.formula is None:
        return let_lines(step)
    return [*let_lines(step), f"assume {formula_text(step)}"]


def lines_after(claim: Claim, steps: Sequence[Step]) -> list[str]:
    """What is given and assumed once these steps hold."""
    return [*opening_lines(claim), *(line for step in steps for line in supposing(step))]


def parts(step: Step) -> list[Expr]:
    """Its condition, and the expressions of its clauses."""
    clauses = [clause.args if isinstance(clause, Given) else (clause.expr,) for clause in step.clauses]
    return [step.condition.expr, *(x for clause in clauses for x in clause)]


def read_claim(name: str, lines: Iterable[str]) -> Claim:
    """Raises `ValueError` if the lines pass a limit, or need a function that a writer's name hides."""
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


@dataclass(frozen=True)
class Obligation:
    """What a written proof leaves to be shown at one place, once the steps `before` it hold.

    It is a `have` or an `obtain`; that the `cases` cover everything; or, at an `end` of the proof or of one
    of its cases, the `show` lines. `steps` are its own lines, of which an end has none.
    """

    claim: Claim
    kind: Literal["step", "cases", "end"]
    steps: tuple[Step, ...]
    before: tuple[Step, ...]

    @property
    def case(self) -> Step | None:
        return next((step for step in self.before if step.word == "case"), None)

    @property
    def text(self) -> str:
        if self.kind != "end":
            return "; ".join(step.text for step in self.steps)
        return "; ".join(f"show {show.text}" for show in self.claim.shows)

    @property
    def number(self) -> int:
        """That of its first line in the file."""
        if self.steps:
            return self.steps[0].number
        show = next(line.whole for line in self.claim.block.lines if line.word == "show")
        return show.source.place(show.start).line

    @property
    def goals(self) -> list[str]:
        """In the writer's own words."""
        if self.kind == "end":
            return [show.text for show in self.claim.shows]
        if self.kind == "cases":
            return [printer.joined("or", [case.line.expression for case in self.steps]).text]
        return [formula_text(self.steps[0])]

    @property
    def is_unbounded_search(self) -> bool:
        """Whether it is an `obtain` in an infinite domain, which no claim can state."""
        return self.kind == "step" and self.steps[0].word == "obtain" and self.steps[0].formula is None

    @property
    def own_lines(self) -> list[str]:
        """Those of `as_claim` that come from the obligation itself, without their first words."""
        if self.kind != "step" or self.steps[0].word != "have":
            return self.goals
        return [
            *(line.partition(" ")[2] for line in clause_lines(self.steps[0])),
            self.steps[0].condition.text,
        ]

    def as_contrary(self, name: str) -> tuple[Claim, Claim]:
        """For an `obtain`: a claim with just the lines before it, and the claim that no value will do."""
        (step,) = self.steps
        lines = [*lines_after(self.claim, self.before), *let_lines(step)]
        none = [*clause_lines(step), f"show not ({step.condition.text})"]
        return read_claim(name, [*lines, "show True"]), read_claim(name, [*lines, *none])

    def as_claim(self, name: str, guards: Mapping[Step, Sequence[str]] = {}) -> Claim:
        """`guards` are conditions to assume before a step, so that it is defined. Raises `ValueError` if no
        claim can say it.
        """
        lines = opening_lines(self.claim)
        for step in self.before:
            lines += [*let_lines(step), *(f"assume {guard}" for guard in guards.get(step, ()))]
            lines += supposing(step)[len(step.lets) :]
        lines += let_lines(self.steps[0]) if self.steps else []
        if self.kind == "step" and self.steps[0].word == "have":
            lines += [*clause_lines(self.steps[0]), f"show {self.steps[0].condition.text}"]
        else:
            lines += [f"show {goal}" for goal in self.goals]
        within = [line.whole.text for line in self.claim.block.lines if line.word == "within"]
        return read_claim(name, [*lines, *within])


def obligations_of(claim: Claim) -> list[Obligation]:
    """In the order of the text. There are none without a written proof."""
    proof = claim.proof
    if proof is None:
        return []

    def stated(steps: Sequence[Step]) -> list[Obligation]:
        own = [step for step in steps if step.word in ("have", "obtain")]
        return [Obligation(claim, "step", (step,), proof.before(step)) for step in own]

    listed = stated(proof.opening)
    if not proof.cases:
        return [*listed, Obligation(claim, "end", (), proof.opening)]
    listed.append(Obligation(claim, "cases", tuple(case[0] for case in proof.cases), proof.opening))
    for case in proof.cases:
        listed += [*stated(case), Obligation(claim, "end", (), (*proof.opening, *case))]
    return listed


def pinned(claim: Claim, values: Mapping[str, str]) -> Claim:
    """The claim at these values for some of its givens, which must lie in their domains."""
    types = {given.name: given.type for given in claim.givens}
    lines = []
    for line in printer.one_name_each(claim.block.lines, may_hide_functions=False):
        name = line.names[0].value if line.word == "given" else ""
        if name in values and types[name] == INT:
            lines.append(f"given {name} in {values[name]}..{values[name]}")
        elif name in values:
            lines += [line.whole.text, f"assume {name} == {values[name]}"]
        elif line.word != "within":
            lines.append(line.whole.text)
    return read_claim(claim.name, lines)


def without_the_unrelated(claim: Claim, own: int) -> Claim:
    """A stronger claim: with only the givens that its last few lines use, and the assumptions about those.

    Those lines are a step's `own`. All of them stay, since even a clause that nothing uses must be defined.
    """
    single = printer.one_name_each(claim.block.lines, may_hide_functions=False)
    lines = [line for line in single if line.word != "within"]
    needed = {name for line in lines[-own:] for name in line.free_names()}
    needed |= {name.value for line in lines[-own:] for name in line.introduced}
    for line in reversed(lines):
        if any(name.value in needed for name in line.introduced):
            needed |= line.free_names()
    dropped: set[str] = set()
    kept = []
    for line in lines:
        if line.free_names() & dropped or (
            line.word in ("given", "random") and line.names[0].value not in needed
        ):
            dropped |= {name.value for name in line.introduced}
        else:
            kept.append(line.whole.text)
    return read_claim(claim.name, kept)


@dataclass(frozen=True)
class Progress:
    """How far the prover got with an obligation.

    If it `is_proved`, the kernel has checked that with the facts in `rests_on`. If not, `goals` were left,
    and `why`. It `is_tried` unless the prover could not look at it in its place. `guards` are the conditions
    for each of its own lines to be defined, and `notes` are about its hints.
    """

    is_proved: bool = False
    is_tried: bool = False
    rests_on: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    why: str = ""
    guards: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
