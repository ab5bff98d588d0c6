"""What a user hands to a report, as a flat list of its parts."""

import base64
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from exactsearch.display import content
from exactsearch.display.document import Picture, Section
from exactsearch.errors import InputError

_DOTS_PER_INCH = 150


def _is_figure(x: object) -> bool:
    return hasattr(x, "savefig")


def parts_of(source: Any) -> list[object]:
    """A dict's keys become headings."""
    if content.is_single(source) or _is_figure(source):
        return [source]
    if _is_figure(getattr(source, "figure", None)):  # Matplotlib's axes
        return [source.figure]
    if isinstance(source, Mapping):
        parts: list[object] = []
        for heading, value in source.items():
            parts += [Section(str(heading)), *parts_of(Fraction(value) if type(value) is int else value)]
        return parts
    if hasattr(source, "strategy"):
        raise InputError("a run is not yet a distribution: choose its metric with run.strategy()")
    if not isinstance(source, Iterable) or isinstance(source, str | bytes) or hasattr(source, "items"):
        raise InputError(
            f"give a claim's text, a path, or results, not {type(source).__name__}\n"
            "fix: a list or a dict may hold results, bounds, distributions, exact numbers and figures"
        )
    return [part for member in source for part in parts_of(member)]


def _drawn(figure: Any, format: str, metadata: Mapping[str, None]) -> bytes:
    """Without a date or a version, so that the same figure gives the same bytes."""
    stream = io.BytesIO()
    figure.savefig(stream, format=format, dpi=_DOTS_PER_INCH, metadata=metadata)
    return stream.getvalue()


def with_pictures(
    parts: Sequence[object], format: str, output: Path | None
) -> tuple[list[object], dict[Path, bytes]]:
    """The parts with a picture for each figure, and the files that those need beside the page."""
    placed: list[object] = []
    files: dict[Path, bytes] = {}
    for part in parts:
        description = placed[-1].title if placed and isinstance(placed[-1], Section) else "A figure"
        if not _is_figure(part):
            placed.append(part)
        elif format == "html":
            data = base64.b64encode(_drawn(part, "png", {"Software": None})).decode()
            placed.append(Picture(f"data:image/png;base64,{data}", description))
        elif output is None:
            raise InputError(
                "LaTeX reads each figure from a file beside it\nfix: give the report an `output`"
            )
        else:
            # TeX reads the name, so every other character is spelled by its code.
            stem = re.sub(r"[^A-Za-z0-9_-]", lambda match: f"-{ord(match[0]):x}", output.stem)
            name = f"{stem}-figure-{len(files) + 1}.pdf"
            files[output.with_name(name)] = _drawn(part, "pdf", {"CreationDate": None})
            placed.append(Picture(name, description))
    return placed, files
