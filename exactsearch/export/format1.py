"""Proofs of format 1, translated to format 2. The kernel then checks the translation like any other proof.

Format 1 lists its goals in order, numbers `show` lines, and cites nothing: a step may use all that is known.
So the steps are replayed to find the lines that each one uses. Their texts are kept as they are.
"""

from __future__ import annotations

from dataclasses import replace

from exactsearch.export.writing import Json, written_goals
from exactsearch.kernel.certificate import Certificate
from exactsearch.kernel.normalize.logic import FALSE
from exactsearch.kernel.normalize.terms import ProofError
from exactsearch.kernel.proof import checker, rules
from exactsearch.kernel.proof.goals import establish, plain_text
from exactsearch.kernel.proof.reading import StepReader, fields, name_in, record_for, typed
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.notation.tree import Claim


def upgraded_certificate(certificate: Certificate) -> Certificate:
    """A certificate of any format, as one of format 2."""
    evidence = certificate.evidence
    if certificate.format == 1 and evidence.get("proof") is not None:
        evidence = evidence | {"proof": upgraded_proof(certificate.claim, evidence["proof"])}
    return replace(certificate, format=2, evidence=evidence)


def upgraded_proof(claim: Claim, proof: object) -> Json:
    """The proof in format 2, or `ProofError` if its steps cannot be replayed."""
    with checker.within_limits():
        return _upgraded(claim, proof)


def _upgraded(claim: Claim, proof: object) -> Json:
    embedded, goals = (typed(part, list) for part in fields(proof, "lemmas", "goals"))
    lemmas, claims = [], {}
    for number, item in enumerate(embedded, 1):
        lemma, its_proof = checker.read_lemma(item, number)
        with checker.inside_lemma(lemma):
            lemmas.append({"claim": item["claim"], "proof": _upgraded(lemma, its_proof)})
        claims[lemma.name] = lemma
    replay, remaining = _Replay(StepReader(claim, claims)), goals[::-1]

    def refute(scope: Scope) -> None:
        if not remaining:
            raise ProofError("it has no proof")
        replay.run(scope, remaining.pop(), "step ")

    lines = establish(claim, refute)
    if remaining:
        raise ProofError("the proof has more goals than the claim")
    return {"lemmas": lemmas, "goals": written_goals(lines, replay.fields_of)}


class _Replay:
    def __init__(self, reader: StepReader) -> None:
        self.reader = reader
        self._read: dict[int, tuple[rules.Inference, Json]] = {}  # by identity, so each step is kept alive

    def fields_of(self, step: rules.Inference) -> Json:
        return self._read[id(step)][1]

    def run(self, scope: Scope, steps: object, place: str) -> None:
        witnesses = []
        for number, data in enumerate(typed(steps, list), 1):
            with checker.inside_step(f"{place}{number}"):
                record = record_for(data)
            with checker.inside_step(f"{place}{number} ({record.rule})"):
                line = scope.add(self._line(scope, record, data, f"{place}{number}."))
            if record is rules.Obtain:
                witnesses.append(line)
        if scope.contradiction and witnesses:  # a later step may use a witness's name without its line
            scope.contradiction = Line(FALSE, Conflict(), (scope.contradiction, *witnesses))

    def _line(self, scope: Scope, record: type[rules.Inference], data: Json, place: str) -> Line:
        own = {name: value for name, value in data.items() if name != "rule"}
        inner_steps = own.pop("steps", None) if issubclass(record, rules.ByContradiction) else None
        own = self._renamed(record, own)
        step = self.reader.read(record, own, scope.names)
        self._read[id(step)] = step, own
        if isinstance(step, rules.ByContradiction):
            scope = rules.suppose(scope, step.goal(), step.indices())
            self.run(scope, inner_steps, place)
        return rules.infer(scope, step)

    def _renamed(self, record: type[rules.Inference], data: Json) -> Json:
        """A step's fields as format 2 has them."""
        if record is rules.Congruence:
            name, term, sides = fields(data, "name", "term", "sides")
            return {"sides": sides, "variable": name, "term": term}
        if record is rules.Induction:
            size, show, arguments = fields(data, "on", "show", "with")
            return _application(self.reader.claim, show, arguments) | {"on": size}
        if issubclass(record, rules.Application):
            name, show, arguments = fields(data, "name", "show", "with")
            return _application(self.reader.cited_claim(record, name_in(name)), show, arguments)
        return data


def _application(claim: Claim, show: object, arguments: object) -> Json:
    number = typed(show, int)
    if not 1 <= number <= len(claim.shows):
        raise ProofError("the claim has no such `show` line")
    return {"claim": claim.name, "show": plain_text(claim.shows[number - 1].text), "arguments": arguments}
