"""The proof of one claim, with the proofs of the lemmas that it cites."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from exactsearch.budget import OutOfBudget, current
from exactsearch.export.printer import text
from exactsearch.export.writing import cited_lemmas, written_goals
from exactsearch.kernel.proof import ProofError, Refusal, check_proof
from exactsearch.kernel.proof.checker import CheckedProof
from exactsearch.kernel.proof.goals import establish
from exactsearch.kernel.proof.rules import fact, fact_texts
from exactsearch.kernel.proof.scope import Scope
from exactsearch.library.lemmas import Proof, library_claims, shipped_proof
from exactsearch.notation.tree import Claim
from exactsearch.prover.patterns import entry_of
from exactsearch.prover.search import Search

MAX_WORK = 20_000_000
MAX_SHOWN = 300

# The claims above one, in order and by name, each with its proof if that is known.
Earlier = Mapping[str, tuple[Claim, Proof | None]]


@dataclass(eq=False)
class Lemma:
    """A claim with no `proof` yet may be tried in a search, and is proved only if the search needs it."""

    claim: Claim
    proof: Proof | None = None
    has_failed: bool = False


@dataclass(frozen=True)
class Failure:
    """Why there is no proof, and the `goal` that was left, if the search got as far as one."""

    why: str
    goal: str | None = None

    @property
    def remark(self) -> str:
        """For the end of a sentence that says that there is no proof."""
        if self.goal is None:
            return f": {self.why}"
        shown = self.goal if len(self.goal) <= MAX_SHOWN else f"{self.goal[:MAX_SHOWN]}..."
        return f": {self.why}, at the goal {shown}"


def attempt_proof(claim: Claim, earlier: Earlier) -> tuple[Proof, CheckedProof] | Failure:
    """A proof as JSON data, which the kernel has checked, within the current budget.

    The earlier claims and the library's lemmas that it cites are proved too, and embedded in it.
    """
    library = [Lemma(lemma) for lemma in library_claims()]
    texts = [lemma.claim.text for lemma in library]
    try:
        if claim.text in texts:  # a lemma of the library may rest only on those above it
            proof = shipped_proof(claim) or _prove(claim, library[: texts.index(claim.text)], [])
        else:
            proof = _prove(claim, library, [Lemma(*pair) for pair in earlier.values()])
        return proof if isinstance(proof, Failure) else (proof, check_proof(claim, proof))
    except OutOfBudget as error:
        return Failure(str(error))
    except RecursionError:
        return Failure("its terms are nested too deeply")
    except ProofError as error:
        return _failure(error, "the kernel refused the proof that was found: ")


def find_proof(claim: Claim, earlier: Earlier, seconds: float) -> Proof | None:
    with current().part(seconds):
        outcome = attempt_proof(claim, earlier)
    return None if isinstance(outcome, Failure) else outcome[0]


def _failure(error: ProofError, context: str = "") -> Failure:
    if isinstance(error, Refusal):
        return Failure(context + error.why, text(error.goal))
    return Failure(context + str(error))


def _prove(claim: Claim, library: Sequence[Lemma], earlier: Sequence[Lemma]) -> Proof | Failure:
    """The earlier claims that no hint names are tried only if the library is not enough."""
    hinted = [lemma for lemma in earlier if lemma.claim.name in claim.hints]
    outcome = _prove_with(claim, hinted, library, earlier)
    if isinstance(outcome, Failure) and len(hinted) < len(earlier):
        return _prove_with(claim, earlier, library, earlier)
    return outcome


def _prove_with(
    claim: Claim, offered: Sequence[Lemma], library: Sequence[Lemma], earlier: Sequence[Lemma]
) -> Proof | Failure:
    """If a lemma that the proof cites cannot be proved, the search starts again without it."""
    while True:
        usable = {lemma.claim.name: lemma for lemma in (*library, *offered) if not lemma.has_failed}
        try:
            proof = _search(claim, [lemma.claim for lemma in usable.values()])
        except ProofError as error:
            return _failure(error)
        cited = [lemma for name, lemma in usable.items() if name in cited_lemmas(proof)]
        if all(_establish(lemma, library, earlier) for lemma in cited):
            return {"lemmas": [{"claim": lemma.claim.text, "proof": lemma.proof} for lemma in cited], **proof}


def _establish(lemma: Lemma, library: Sequence[Lemma], earlier: Sequence[Lemma]) -> bool:
    if lemma.proof is None:
        if lemma in library:
            outcome = shipped_proof(lemma.claim) or _prove(lemma.claim, library[: library.index(lemma)], [])
        else:
            outcome = _prove(lemma.claim, library, earlier[: earlier.index(lemma)])
        lemma.proof = None if isinstance(outcome, Failure) else outcome
    lemma.has_failed = lemma.proof is None
    return not lemma.has_failed


def _search(claim: Claim, lemmas: Sequence[Claim]) -> Proof:
    """The proof's goals. Raises `ProofError` at the first that is not reached."""
    entries = {name: entry_of(fact(name), "fact") for name in fact_texts()}
    entries |= {lemma.name: entry_of(lemma, "lemma") for lemma in lemmas}
    search = Search(claim, list(entries.values()), [entries[name] for name in claim.hints if name in entries])

    def refute(scope: Scope) -> None:
        if not search.reach(scope) or scope.contradiction is None:
            raise ProofError("the search ran out of ideas")

    with current().part(work=MAX_WORK):
        return {"goals": written_goals(establish(claim, refute))}
