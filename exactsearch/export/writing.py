"""The lines that a proof depends on, as JSON data of format 2."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from exactsearch.export.printer import Printer, indexed_text, new_names, text
from exactsearch.kernel.normalize.logic import TRUE
from exactsearch.kernel.normalize.terms import Term, Value
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.analysis import Bisect
from exactsearch.kernel.proof.goals import ClaimLine, plain_text
from exactsearch.kernel.proof.rules import Inference, Written
from exactsearch.kernel.proof.scope import Conflict, Exists, Line, Refutation, Remaining, Supposed

Json = dict[str, Any]


def step_fields(record: Any) -> Json:
    """The fields of a rule's record, each written as its type says."""
    renamed: dict[Term, str] = {}

    def shown(x: Value) -> str:
        return Printer({v: renamed.get(v, v.name) for v in x.free}).show(x)

    def written(kind: Written, value: Any) -> object:
        match kind:
            case Written.NUMBER | Written.FORMULA | Written.VALUE:
                return shown(value)
            case Written.RELATION | Written.NAME:
                return value
            case Written.VARIABLE | Written.CLAIM:
                return value.name
            case Written.INDICES:
                return [[v.name, text(v.domain)] for v in value]
            case Written.PLACEHOLDER | Written.BETWEEN:
                in_use = record.term.free | record.at.free if isinstance(record, Bisect) else record.term.free
                renamed[value] = next(new_names("real", (v.name for v in in_use)))
                return renamed[value]
            case Written.SIDES | Written.VALUES:
                return [shown(side) for side in value]
            case Written.FACTORS:
                return [[shown(side), relation] for side, relation in value]
            case Written.PRODUCTS:
                return [step_fields(product) for product in value]
            case Written.SHOW:
                return plain_text(value.text)
            case Written.ARGUMENTS:
                return {given: _argument(x) for given, x in record.instantiation.values.items()}

    return {name: written(kind, getattr(record, name)) for name, kind in rules.layout(type(record)).items()}


def _argument(x: Value) -> str | list[str]:
    *indices, entry = indexed_text(x)
    return [*indices, entry] if indices else entry


def written_goals(lines: Iterable[Line], fields: Callable[[Inference], Json] = step_fields) -> Json:
    """The `goals` of a proof, from the lines that `establish` gave."""
    goals: Json = {}
    for line in lines:
        if isinstance(line.step, ClaimLine) and line.refutation and line.formula is not TRUE:
            goals.setdefault(line.step.name, []).append(_GoalWriter(fields).refutation(line.refutation))
    return goals


def written_alone(refutation: Refutation) -> tuple[Json, dict[str, list[Line]]]:
    """One refutation, and the lines outside it that it cites, by the names that it gives them."""
    writer = _GoalWriter(step_fields)
    given: dict[str, list[Line]] = {}
    for line in _with_their_reasons(refutation.outer_lines()):
        if not isinstance(line.step, Remaining | Conflict):
            name = line.step.name if isinstance(line.step, ClaimLine) else f"line {line.serial}"
            given.setdefault(name, []).append(line)
            writer.names[line] = name
    return writer.refutation(refutation), given


def _with_their_reasons(lines: Iterable[Line]) -> list[Line]:
    """In order, these lines and those behind each that the kernel finds by itself."""
    reached, stack = set(), list(lines)
    while stack:
        line = stack.pop()
        if line not in reached:
            reached.add(line)
            if isinstance(line.step, Remaining | Conflict):
                stack += line.uses
    return sorted(reached, key=lambda line: line.serial)


class _GoalWriter:
    """Calls the lines of one goal h1, h2 and so on."""

    def __init__(self, fields: Callable[[Inference], Json]) -> None:
        self.fields = fields
        self.names: dict[Line, str] = {}
        self.count = 0

    def _new_name(self) -> str:
        self.count += 1
        return f"h{self.count}"

    def refutation(self, refutation: Refutation) -> Json:
        supposition, steps = self._new_name(), []
        for line in refutation.lines():
            if isinstance(line.step, Exists | Supposed):
                self.names[line] = supposition
            elif isinstance(line.step, Inference):
                steps.append(self._step(line, line.step))
        return {"suppose": supposition, "steps": steps, "contradiction": self._cited([refutation.end])}

    def _step(self, line: Line, step: Inference) -> Json:
        self.names[line] = self._new_name()
        data = {"line": self.names[line], "rule": step.rule, **self.fields(step)}
        if line.refutation:
            data["proof"] = self.refutation(line.refutation)
        elif line.uses:
            data["uses"] = self._cited(line.uses)
        return data

    def _cited(self, lines: Iterable[Line]) -> list[str]:
        """The names of these lines. One that the kernel finds by itself stands for those that it uses."""
        names = []
        for line in _with_their_reasons(lines):
            if isinstance(line.step, ClaimLine):
                names.append(line.step.name)
            elif not isinstance(line.step, Remaining | Conflict):
                names.append(self.names[line])
        return list(dict.fromkeys(names))


def _steps(refutation: Json) -> Iterator[Json]:
    for step in refutation["steps"]:
        yield step
        if "proof" in step:
            yield from _steps(step["proof"])


def cited_lemmas(proof: Mapping[str, Any]) -> list[str]:
    """The names of the lemmas that a proof's own goals cite, each once. Only its `goals` are looked at."""
    steps = (step for refutations in proof["goals"].values() for one in refutations for step in _steps(one))
    return list(dict.fromkeys(step["claim"] for step in steps if step["rule"] == rules.UseLemma.rule))
