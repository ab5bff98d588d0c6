"""`report` and `latex`. The typesetting is loaded when one of them is called."""

import os
from pathlib import Path
from typing import Any

from exactsearch.display.examine import examine
from exactsearch.errors import InputError, printable
from exactsearch.files import check_writable, write_file
from exactsearch.verification.scope import Options, read_sizes

FORMATS = {".html": "html", ".htm": "html", ".tex": "latex"}
DEFAULT_TITLE = "Claims and verdicts"
_OPTIONS = ("claim", "max_size", "size", "grid", "method", "timeout")

Place = str | os.PathLike[str]


def format_of(output: Place | None, format: str | None) -> str:
    """Also makes sure, before any long work, that the file can be written."""
    if format not in (None, *FORMATS.values()):
        raise InputError(f"the format is html or latex, not {format!r}")
    if output is None:
        return format or "html"
    path, name = Path(output), printable(os.fspath(output))
    if path.suffix.lower() == ".claims":
        raise InputError(f"{name}: a report would replace this claim file\nfix: name a .html or .tex file")
    check_writable(output)
    if format is None and path.suffix.lower() not in FORMATS:
        raise InputError(
            f"{name}: this name shows no format\nfix: end it in .html or .tex, or give the format"
        )
    return format or FORMATS[path.suffix.lower()]


def _results(source: Any, claim: str | None = None, size: Any = None, **scope: Any) -> list[Any]:
    from exactsearch.display.parts import parts_of

    if source is None or isinstance(source, str | os.PathLike):
        options = Options(sizes=read_sizes(size or {}), **scope)
        return examine([] if source is None else [source], [claim] if claim else [], options)
    if claim or size or scope:
        raise InputError("these results are finished, so options would change nothing: drop the options")
    return parts_of(source)


def report(
    source: Any = None,
    output: Place | None = None,
    *,
    format: str | None = None,
    title: str | None = None,
    **options: Any,
) -> str:
    """One self-contained page, in `html` or `latex`: statements, verdicts, scopes, witnesses and proofs.

    `source` is a text, a path or a catalogue entry, with the `options` claim, max_size, size, grid, method
    and timeout. Or it is what `verify`, `derive` or `probe` gave, a table of bounds, a distribution, an
    ensemble, an exact number or a figure; or a list of those, or a dict of them by heading. The page is
    returned, and also written to `output`, whose suffix gives the default format. LaTeX's figures are
    written beside it.
    """
    from exactsearch.display.parts import with_pictures
    from exactsearch.display.reports import PAGES, document, outcomes_among

    if unknown := sorted(options.keys() - _OPTIONS):
        raise InputError(f"a report has no option {unknown[0]}\nfix: use {', '.join(_OPTIONS)}")
    format = format_of(output, format)
    parts, files = with_pictures(
        _results(source, **options), format, None if output is None else Path(output)
    )
    if title is None:
        title = DEFAULT_TITLE if outcomes_among(parts) or not parts else "Results"
    page = PAGES[format](title, document(parts))
    if output is not None:
        for path, data in files.items():
            write_file(path, data)
        write_file(output, page.encode("ascii"))
    return page


def latex(thing: Any) -> str:
    """LaTeX to paste into a paper that loads amsmath, amssymb, array and longtable.

    A formula in the notation, or an exact number, gives mathematics without its dollar signs. A result,
    a proof or a distribution gives paragraphs.
    """
    from exactsearch.display import as_latex, content, letters, typeset
    from exactsearch.exact import real, symbolic, values

    if isinstance(thing, real.Real) or symbolic.is_symbolic(thing) or hasattr(thing, "denominator"):
        thing = values.text(values.read(thing))
    if isinstance(thing, str):
        return letters.ascii_tex(typeset.Typesetter().text(thing).latex).strip()
    return as_latex.fragment(content.blocks(thing))
