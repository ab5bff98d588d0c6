"""The papers' results, which ship with the package as claim files."""

from functools import cache
from pathlib import Path

from exactsearch.notation.reader import read
from exactsearch.notation.tree import Claim, Derivation, Statement


def files() -> list[Path]:
    package = Path(__file__).resolve().parent.parent
    folder = package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"
    return sorted(folder.glob("*.claims"))


@cache
def _statements() -> tuple[Claim | Derivation, ...]:
    return tuple(statement for file in files() for statement in read(file))


def statements() -> list[Statement]:
    return list(_statements())


def catalogue() -> dict[str, str]:
    """The text of each entry, by its name."""
    return {statement.name: statement.text for statement in _statements()}


def claims() -> dict[str, Claim]:
    return {s.name: s for s in _statements() if isinstance(s, Claim)}


def derivations() -> dict[str, Derivation]:
    return {s.name: s for s in _statements() if isinstance(s, Derivation)}
