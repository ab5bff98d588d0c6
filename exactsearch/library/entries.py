"""The library's axioms and lemmas as text, in the order in which they may cite each other."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from importlib.resources.abc import Traversable

from exactsearch.errors import InputError
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.tree import Claim, Condition

LIBRARY = files("exactsearch.library")
AXIOMS = "axioms"
TOPICS = (
    AXIOMS,
    "numbers",
    "sums",
    "products",
    "series",
    "counting",
    "binomials",
    "hypergeometric",
    "positions",
    "shattering",
    "probability",
    "information",
    "entropies",
    "search",
    "permutations",
    "sampling",
    "expectations",
    "sequences",
    "equivocation",
    "learning",
    "draws",
    "divergences",
    "channels",
    "runtime",
    "queries",
    "statistics",
    "bests",
)
FORMAT = 2  # that of the proofs in certificates

# In an entry, `given S in subsets(universe)` means any finite set, of points of any kind.
UNIVERSE = "universe"
_UNIVERSE_LINE = re.compile(rf"^ +given {UNIVERSE} in 0\.\.\n", re.MULTILINE)
_SPACES_LINE = re.compile(rf"^( +)given ([\w, ]+) in subsets\({UNIVERSE}\)$", re.MULTILINE)
_HELP_FOR_THE_SEARCH = re.compile(r"^ +(using .*|proof)$", re.MULTILINE)


@dataclass(frozen=True)
class LibraryEntry:
    """`text` is its whole block, which begins at `line` of the file for its `topic`."""

    name: str
    topic: str
    line: int
    text: str

    @property
    def is_axiom(self) -> bool:
        return self.topic == AXIOMS

    @cached_property
    def statement(self) -> str:
        """Its text up to any hints and written proof."""
        return _HELP_FOR_THE_SEARCH.split(self.text)[0].rstrip()

    @cached_property
    def claim(self) -> Claim:
        """What a proof may cite."""
        return self._read(self.statement)

    def claim_to_prove(self, *, with_help: bool = False) -> Claim:
        """The same claim, with each arbitrary set S as `range(size_S)`.

        That loses nothing. A finite set can be numbered in order, and the claim cannot tell the points from
        their numbers if it reads the same when each set has points of a type of its own.
        """
        if _shape(self.claim) != _shape(self._read(_with_points_apart(self.statement))):
            raise InputError(f"{self.name} treats the points of a set in `{UNIVERSE}` as numbers")
        claim = self._read(_with_ranges(self.text if with_help else self.statement))
        if any(given.name == UNIVERSE for given in claim.givens):
            raise InputError(f"{self.name} may have `{UNIVERSE}` only as `given {UNIVERSE} in 0..`")
        return claim

    @property
    def plain_statement(self) -> str:
        """Without its title and comments, which may change with no new proof."""
        rows = (row.partition("#")[0].strip() for row in self.statement.split("\n")[1:])
        return "\n".join(filter(None, rows))

    @property
    def certificate_file(self) -> Traversable:
        return LIBRARY.joinpath("certificates", f"{self.name}.json")

    def shipped_proof(self) -> object | None:
        """That of a lemma's certificate, unless there is none for its present statement."""
        if not self.certificate_file.is_file():
            return None
        stored = json.loads(self.certificate_file.read_text(encoding="utf-8"))
        is_current = stored["format"] == FORMAT and stored["claim"] == self.plain_statement
        proof: object = stored["proof"]
        return proof if is_current else None

    @cached_property
    def is_established(self) -> bool:
        return self.is_axiom or self.shipped_proof() is not None

    def _read(self, text: str) -> Claim:
        (claim,) = read_claims(Source("\n" * (self.line - 1) + text, f"{self.topic}.claims"))
        return claim


def _with_ranges(text: str) -> str:
    def lines(found: re.Match[str]) -> str:
        indent, names = found[1], found[2].replace(",", " ").split()
        return "\n".join(f"{indent}given size_{S} in 0..\n{indent}let {S} = range(size_{S})" for S in names)

    return _SPACES_LINE.sub(lines, _UNIVERSE_LINE.sub("", text))


def _with_points_apart(text: str) -> str:
    """The first set's points become tuples, the second's tuples of tuples, and so on."""
    points = UNIVERSE

    def lines(found: re.Match[str]) -> str:
        nonlocal points
        declared = []
        for name in found[2].replace(",", " ").split():
            points = f"tuples({points}, 1)"
            declared.append(f"{found[1]}given {name} in subsets({points})")
        return "\n".join(declared)

    return _SPACES_LINE.sub(lines, text)


def _shape(claim: Claim) -> list[str]:
    """The operations of its lines, but for those that declare the arbitrary sets."""
    expressions = [show.expr for show in claim.shows]
    for line in claim.premises:
        if isinstance(line, Condition):
            expressions.append(line.expr)
        elif not any(UNIVERSE in end.free for end in line.args):
            expressions += line.args
    return [part.op for expression in expressions for part in expression.walk()]


@cache
def entries() -> dict[str, LibraryEntry]:
    """Every entry by name. Nothing is parsed until it is needed."""
    named: dict[str, LibraryEntry] = {}
    for topic in TOPICS:
        text = LIBRARY.joinpath(f"{topic}.claims").read_text(encoding="utf-8")
        # A block is its first line and the indented or empty ones that follow.
        for block in re.finditer(r"^claim (\w+).*(\n( .*)?$)*", text, re.MULTILINE):
            name = block[1]
            if name in named:
                raise InputError(f"the library has two entries named {name}")
            named[name] = LibraryEntry(name, topic, text.count("\n", 0, block.start()) + 1, block[0].rstrip())
    return named


def names_above(name: str) -> list[str]:
    names = list(entries())
    return names[: names.index(name)]
