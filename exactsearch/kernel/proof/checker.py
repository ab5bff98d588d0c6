"""Checking a proof, which is plain JSON data of format 2. A step sees only the lines that it cites."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from exactsearch.budget import OutOfBudget, current, spend
from exactsearch.errors import InputError, NotationError, Undecided, printable
from exactsearch.kernel.normalize.terms import ProofError, Term
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.goals import ClaimLine, Refusal, StepError, establish_by, goal_names
from exactsearch.kernel.proof.reading import StepReader, fields, name_in, one_claim, record_for, typed
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.notation.tree import Claim

MAX_WORK = 1_000_000
_TOO_MUCH_WORK = "it takes more work than the kernel allows"

# The lines that can be cited at one place in a proof, by name.
Citable = dict[str, list[Line]]


@dataclass(frozen=True)
class CheckedProof:
    """A claim that is defined and true at all sizes, given the entries of the library named in `facts`.

    `lines` are those of the claim, in order, and each goal among them has its refutation.
    """

    claim: Claim
    facts: tuple[str, ...]
    lines: tuple[Line, ...]
    lemmas: Mapping[str, CheckedProof]
    data: object = field(default=None, compare=False, repr=False)  # the JSON that was checked

    @property
    def rests_on(self) -> tuple[str, ...]:
        """The titles of the facts."""
        return tuple(dict.fromkeys(rules.fact(name).title for name in self.facts))


def check_proof(claim: Claim, proof: object) -> CheckedProof:
    """Raises `ProofError` unless the proof establishes the claim: a `Refusal`, if a goal is left."""
    with within_limits():
        return _check(claim, proof)


def check_inference(
    claim: Claim, lemmas: Mapping[str, CheckedProof], scope: Scope, given: Citable, goal: Term, proof: object
) -> tuple[str, ...]:
    """Check one refutation on its own: in a proof of the claim, the goal follows from the given lines.

    Returns the facts that it uses. It says nothing of whether those lines hold.
    """
    checker = _GoalChecker(claim, lemmas, {})
    with within_limits():
        checker.refutation(scope, given, goal, (), proof)
    # Refutations that are checked apart may be joined, so the claim alone must fix the size of any induction.
    steps = claim.proof.steps if claim.proof else ()
    sizes = [*(step.givens[0].name for step in steps if step.word == "induction"), *claim.sizes]
    if checker.induction is not None and checker.induction.name not in sizes[:1]:
        raise ProofError(f"an induction on {checker.induction.name} needs an `induction on` line")
    return tuple(checker.facts)


@contextmanager
def within_limits() -> Iterator[None]:
    """Refuse what takes more than `MAX_WORK`. If the caller's budget ends first, raise `OutOfBudget`."""
    callers = current()
    try:
        with callers.part(work=MAX_WORK):
            yield
    except RecursionError:
        raise ProofError("a term or a proof is nested too deeply") from None
    except OutOfBudget:
        callers.check()
        raise ProofError(_TOO_MUCH_WORK) from None
    except ProofError:
        callers.check()
        raise


def _check(claim: Claim, proof: object) -> CheckedProof:
    embedded, goals = fields(proof, "lemmas", "goals")
    lemmas = {}
    for number, item in enumerate(typed(embedded, list), 1):
        lemma, its_proof = read_lemma(item, number)
        with inside_lemma(lemma):
            lemmas[lemma.name] = _check(lemma, its_proof)
    checker = _GoalChecker(claim, lemmas, goals)
    lines = establish_by(claim, checker.refute)
    return CheckedProof(claim, tuple(checker.facts), tuple(lines), lemmas, proof)


def read_lemma(data: object, number: int) -> tuple[Claim, object]:
    text, proof = fields(data, "claim", "proof")
    spend(10 * len(typed(text, str)))
    try:
        return one_claim(text), proof
    except InputError:
        raise ProofError(f"lemma {number} is not one claim") from None


@contextmanager
def inside_lemma(lemma: Claim) -> Iterator[None]:
    """Have a refusal say which lemma its goal belongs to."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (printable(f"lemma {lemma.name}, {refusal}"),)
        raise


@contextmanager
def inside_step(place: str) -> Iterator[None]:
    """Have an error name the innermost step that it arose in."""
    try:
        yield
    except StepError:
        raise
    except OutOfBudget:
        raise StepError(place, _TOO_MUCH_WORK) from None
    except NotationError as error:
        raise StepError(place, error.problem) from None
    except (ProofError, InputError, Undecided) as error:
        raise StepError(place, str(error)) from None


class _GoalChecker:
    def __init__(self, claim: Claim, lemmas: Mapping[str, CheckedProof], goals: object) -> None:
        self.lemmas = lemmas
        self.reader = StepReader(claim, {name: lemma.claim for name, lemma in lemmas.items()})
        self.unused = {name: list(typed(proofs, list)) for name, proofs in typed(goals, dict).items()}
        possible = goal_names(claim)
        for name in self.unused:
            if name not in possible:
                raise ProofError(printable(f"the claim has no goal `{name}`"))
        self.facts: dict[str, None] = {}
        self.induction: Term | None = None

    def refute(self, scope: Scope, lines: list[Line], goal: Term, name: str) -> Scope:
        """Find the goal's refutation among those with its name.

        So a line's needs can come in any order, and one that has become evident leaves the others in place.
        """
        spend(len(lines))
        citable: Citable = {}
        for line in lines:
            if isinstance(line.step, ClaimLine):
                citable.setdefault(line.step.name, []).append(line)
        errors = []
        for index, data in enumerate(self.unused.get(name, [])):
            try:
                ending = self.refutation(scope, citable, goal, (), data)
            except ProofError as error:
                errors.append(error)
            else:
                del self.unused[name][index]
                return ending
        raise errors[0] if errors else ProofError("it has no proof")

    def refutation(
        self, scope: Scope, citable: Citable, goal: Term, indices: Sequence[Term], data: object
    ) -> Scope:
        """A scope that supposes the contrary of the goal, and has reached a contradiction."""
        supposition, steps, conflicting = fields(data, "suppose", "steps", "contradiction")
        inner = rules.suppose(scope.knowing_only([]), goal, indices)
        spend(len(citable) // 8)
        citable = dict(citable)
        _name_lines(citable, supposition, inner.supposed)
        for number, step in enumerate(typed(steps, list), 1):
            with inside_step(f"step {number}"):
                record, name = record_for(step), name_in(step.get("line"))
            with inside_step(f"step {name} ({record.rule})"):
                _name_lines(citable, name, [self._line(inner, citable, record, step)])
        ending = inner.knowing_only(_cited(citable, conflicting))
        if ending.contradiction is None:
            raise ProofError("its steps do not end in a contradiction")
        return ending

    def _line(
        self, scope: Scope, citable: Citable, record: type[rules.Inference], data: dict[str, object]
    ) -> Line:
        own = {name: value for name, value in data.items() if name not in ("line", "rule")}
        if issubclass(record, rules.ByContradiction):
            proof = own.pop("proof", None)
            supposing = self.reader.read(record, own, scope.names)
            ending = self.refutation(scope, citable, supposing.goal(), supposing.indices(), proof)
            return rules.infer(ending, supposing)
        uses = _cited(citable, own.pop("uses", []))
        step = self.reader.read(record, own, scope.names)
        self._note_assumptions(step)
        return rules.infer(scope.knowing_only(uses), step)

    def _note_assumptions(self, step: rules.Inference) -> None:
        if isinstance(step, rules.UseFact):
            self.facts[step.claim.name] = None
        elif isinstance(step, rules.UseLemma):
            self.facts |= dict.fromkeys(self.lemmas[step.claim.name].facts)
        elif isinstance(step, rules.Induction):
            self.induction = self.induction or step.on
            # Lowering either of two sizes while raising the other never ends.
            if step.on is not self.induction:
                raise ProofError(f"the proof is already by induction on {self.induction.name}")


def _name_lines(citable: Citable, data: object, lines: list[Line]) -> None:
    name = name_in(data)
    if name in citable:
        raise ProofError(f"there is already a line {name}")
    citable[name] = lines


def _cited(citable: Citable, names: object) -> list[Line]:
    lines = []
    for name in typed(names, list):
        if typed(name, str) in citable:
            lines += citable[name]
        elif not name.startswith("needs of "):  # which may all have become evident
            raise ProofError(f"there is no line `{name}` here")
    return sorted(lines, key=lambda line: line.serial)
