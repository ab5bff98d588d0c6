"""The library's entries as a reader looks them up: what each says, what it rests on, and its proof."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import indent, wrap

from exactsearch.export.narration import narrate
from exactsearch.kernel.proof import check_proof
from exactsearch.kernel.proof.library import axioms_behind
from exactsearch.library.entries import UNIVERSE, LibraryEntry

_WIDTH = 110


def kind(entry: LibraryEntry) -> str:
    return "axiom" if entry.is_axiom else "lemma"


def title(entry: LibraryEntry) -> str:
    """From its first line, which saves reading the rest."""
    return entry.text.partition("\n")[0].partition(":")[2].strip()


def _cited(data: object) -> Iterator[str]:
    if isinstance(data, dict):
        if data.get("rule") == "fact":
            yield data["claim"]
        data = list(data.values())
    if isinstance(data, list):
        for part in data:
            yield from _cited(part)


def cited_by(entry: LibraryEntry) -> list[str]:
    """The names of the entries that its shipped proof uses."""
    return [] if entry.is_axiom else sorted(set(_cited(entry.shipped_proof())))


def printed_proof(lemma: LibraryEntry) -> str:
    """It is checked first. It was found with each arbitrary set S as a range, whose size is `len(S)`."""
    theorem = narrate(check_proof(lemma.claim_to_prove(with_help=True), lemma.shipped_proof()))
    text = repr(theorem) if theorem.forward else indent(repr(theorem), "# ")
    for given in lemma.claim.givens:
        if any(UNIVERSE in end.free for end in given.args):
            text = text.replace(f"range(size_{given.name})", given.name)
            text = re.sub(rf"\bsize_{given.name}\b", f"len({given.name})", text)
    return text


def described(entry: LibraryEntry) -> str:
    """Its block, below a comment on what it rests on."""
    if entry.is_axiom:
        standing, proof = "An axiom of the library: it is assumed.", ""
    elif not entry.is_established:
        standing, proof = "A lemma of the library with no certificate, so no proof may cite it.", ""
    else:
        cited, axioms = cited_by(entry), axioms_behind([entry.name])
        standing = f"A lemma of the library, in {entry.topic}.claims."
        if cited:
            standing += f" Its proof cites {', '.join(cited)}."
        standing += f" Axioms that it rests on: {', '.join(axioms) or 'none'}."
        proof = indent(printed_proof(entry), "    ")
    if any(given.name == UNIVERSE for given in entry.claim.givens):
        standing += f" A member of subsets({UNIVERSE}) stands for any finite set."
    comment = [f"# {row}" for row in wrap(standing, _WIDTH)]
    return "\n".join(filter(None, [*comment, entry.statement, proof]))
