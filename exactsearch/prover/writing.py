"""The lines that a contradiction depends on, as the steps of a proof in JSON."""

from __future__ import annotations

from typing import Any

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import poly
from exactsearch.kernel.proof.printer import indexed_text, new_names, text
from exactsearch.kernel.proof.scope import Line, support

IMPLICIT = ("suppose", "exists", "conflict", "remaining")


def steps(end: Line, start: int) -> list[dict[str, Any]]:
    lines = (line for line in support([end], start) if line.serial >= start and line.rule not in IMPLICIT)
    return [{"rule": line.rule, **_fields(line)} for line in lines]


def _fields(line: Line) -> dict[str, Any]:
    details = line.details
    inner = steps(line.end, line.start) if line.end else []
    match line.rule:
        case "have":
            return {"statement": text(line.formula), "steps": inner}
        case "sum":
            over = [[text(v), text(v.args[0])] for v in details["variables"]]
            return {
                "over": over,
                "term": text(details["term"]),
                "relation": details["relation"],
                "steps": inner,
            }
        case "combine":
            products = [
                {
                    "multiplier": text(c),
                    "factors": [[text(p), relation] for p, relation in factors],
                    "square": text(s),
                }
                for c, factors, s in details["products"]
            ]
            return {"products": products}
        case "define":
            return {"term": text(poly(details["atom"]))}
        case "enclose":
            return {
                "term": text(details["term"]),
                "low": text(details["ends"][0]),
                "high": text(details["ends"][1]),
            }
        case "instance":
            return {"of": text(details["of"]), "at": text(details["at"])}
        case "obtain":
            return {"of": text(details["of"]), "name": text(details["variable"])}
        case "congruence":
            v, term = details["variable"], details["term"]
            z = sets.variable(v.args[0], next(new_names("real", (w.data[0] for w in term.free))))
            return {
                "name": text(z),
                "term": text(substitute(term, {v: poly(z)})),
                "sides": list(map(text, details["sides"])),
            }
    values = {
        name: found if len(found := indexed_text(x)) > 1 else found[0]
        for name, x in details["values"].items()
    }
    if line.rule == "induction":
        return {"on": text(details["before"]), "show": details["show"], "with": values}
    return {"name": details["claim"].name, "show": details["show"], "with": values}
