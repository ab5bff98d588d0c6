"""A printed proof as part of a document."""

from exactsearch.display import formula as f
from exactsearch.display.document import Block, Code, Inline, Item, Items, Paragraph, Phrase
from exactsearch.display.statements import related, separated, typesetter, with_notation, written
from exactsearch.display.typeset import Typesetter
from exactsearch.errors import InputError
from exactsearch.export.forward.lines import ForwardProof, ProofLine
from exactsearch.notation.elaborate import parse_syntax
from exactsearch.notation.tree import Claim

_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "<": "<", ">": ">"}


def printed(proof: ForwardProof, claim: Claim) -> list[Block]:
    setter, items, is_in_case = typesetter(claim), [], False
    for number, line in enumerate(proof.lines, 1):
        inner = setter.knowing(_ranged_names(line))
        depth = int(is_in_case and line.word != "case") + bool(line.continues)
        items.append(Item(f"({number})", _said(line, inner), depth, with_notation(line.reason, inner)))
        is_in_case |= line.word == "case"
        if line.word == "obtain":
            setter = inner
        elif line.word == "let":
            setter = setter.knowing([line.statement.partition("=")[0].partition("(")[0].strip()])
    notes = [Paragraph(with_notation(note, setter)) for note in proof.notes]
    return [Paragraph(["an outline of the one that the kernel checked."], "Proof"), Items(items), *notes]


def _ranged_names(line: ProofLine) -> list[str]:
    return [name for name, _ in line.ranges]


def _range(name: str, domain: str, setter: Typesetter) -> Inline:
    try:
        return setter.member(setter.name(name), parse_syntax(f"x in {domain}").children[1])
    except InputError:
        return Code(f"{name} in {domain}")


def _said(line: ProofLine, setter: Typesetter) -> Phrase:
    ranges = separated([[_range(name, domain, setter)] for name, domain in line.ranges], ", ")
    if line.word == "induction":
        return ["By induction on ", written(line.statement.removeprefix("on "), setter), "."]
    if line.word == "let":
        head, _, body = (part.strip() for part in line.statement.partition("="))
        name = written(head, setter)
        return [
            "Let ",
            *(
                [Code(line.statement)]
                if isinstance(name, Code)
                else related(name, "=", written(body, setter))
            ),
        ]
    statement = written(line.statement, setter)
    if line.word == "case":
        return ["Case ", statement, "."]
    if line.word == "obtain":
        return ["Take ", *ranges, " with ", statement]
    sign, _, right = line.continues.partition(" ")
    if sign in _SIGNS:
        return related(f.operator("…"), _SIGNS[sign], written(right, setter))
    condition: Phrase = ["If ", written(line.conditions, setter), ", then "] if line.conditions else []
    return [*condition, statement, *([" for all ", *ranges] if ranges else [])]
