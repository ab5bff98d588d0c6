"""Finds the blocks that a command line or a call asks for."""

import os
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from exactsearch.errors import InputError, printable
from exactsearch.notation import catalogue
from exactsearch.notation.reader import Origin, read, source_of
from exactsearch.notation.tree import Claim, Statement


def statements_in(
    origins: Sequence[Origin], names: Iterable[str] = ()
) -> tuple[list[Statement], list[Statement]]:
    """Those that were asked for, and all that were read.

    An origin is a text, a path or the name of a catalogue entry; with none, it is the whole catalogue.
    """
    shipped: list[Statement] = []
    chosen: list[Statement] = []
    for origin in origins:
        if isinstance(origin, str) and origin.isidentifier() and not os.path.exists(origin):
            shipped = catalogue.statements()
            chosen.append(_named(origin, shipped, "no file or catalogue entry"))
        else:
            chosen += read(source_of(origin))
    chosen = chosen if origins else catalogue.statements()
    seen: dict[str, Statement] = {}
    for statement in chosen:
        if (first := seen.setdefault(statement.name, statement)) is not statement:
            problem = (
                f"the name `{first.name}` is already used in {first.place.file}, line {first.place.line}"
            )
            raise statement.block.name.error(problem, "give each block a name of its own")
    return [_named(name, chosen, "no block") for name in names] or chosen, [*chosen, *shipped]


def _named(name: str, statements: Sequence[Statement], missing: str) -> Statement:
    known = {statement.name: statement for statement in statements}
    if name not in known:
        close = get_close_matches(name, known, 1)
        fix = f"did you mean {close[0]}?" if close else "`exactsearch list [FILE]` gives the names"
        raise InputError(printable(f"{name}: there is {missing} of this name") + f"\nfix: {fix}")
    return known[name]


def claims_among(statements: Sequence[Statement]) -> list[Claim]:
    return [statement for statement in statements if isinstance(statement, Claim)]
