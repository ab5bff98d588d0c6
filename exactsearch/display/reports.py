"""The whole of a report: a summary, a section for each claim, and the keys that a reader needs."""

from collections import Counter
from collections.abc import Sequence

from exactsearch._version import __version__
from exactsearch.display import as_html, as_latex, content
from exactsearch.display import formula as f
from exactsearch.display.document import Block, Paragraph, Phrase, Picture, Row, Section, Table, Verdict
from exactsearch.display.examine import with_proofs
from exactsearch.display.results import Outcome, summary
from exactsearch.display.statements import separated, written
from exactsearch.probing.result import Probe

PAGES = {"html": as_html.page, "latex": as_latex.page}

_MEANINGS = {
    "proved": "true and defined for every value, at all sizes",
    "proved-in-scope": "the same for every real value, at the sizes stated",
    "checked": "true at every point of a grid, at the sizes stated: evidence, not proof",
    "refuted": "the witness meets the assumptions, and what is to be shown is false there",
    "undefined": "a line has no value at the witness",
    "vacuous": "no values meet the assumptions, at the sizes stated",
    "unknown": "nothing was established",
}


def _symbols() -> Paragraph:
    points = f.fenced(f.letters("n"), "[]")
    meanings: list[Phrase] = [
        [points, " is the set of points ", written("range(n)")],
        [f.binomial(points, f.letters("k")), " holds its subsets of size ", written("k")],
        [written("dist(n)"), " holds the distributions on it"],
        [written("P[i]"), " is the mass of a point, and ", written("P(t)"), " that of a set"],
        [written("bias(P, t)"), " is the excess of that over a uniform distribution's"],
        [written("1 if c else 0"), " is 1 where ", written("c"), " is true, and otherwise 0"],
        ["information is in bits, with 0 log 0 = 0."],
    ]
    return Paragraph(separated(meanings), "Symbols")


def _opening(outcomes: Sequence[Outcome]) -> list[Block]:
    counts = Counter(outcome.verdict for outcome in outcomes)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or "no results"
    unmet = sum(outcome.standing != "met" for outcome in outcomes)
    opening = f"Checked in exact arithmetic by exactsearch {__version__}: {tally}"
    page: list[Block] = [Paragraph([opening, f"; {unmet} not as expected." if unmet else "."])]
    page += [summary(outcomes)] if len(outcomes) > 1 else []
    key: list[Row] = [[[Verdict(word)], [meaning]] for word, meaning in _MEANINGS.items() if word in counts]
    return [*page, Table(["verdict", "meaning"], key, [0.22, 0.78]), _symbols()]


def outcomes_among(parts: Sequence[object]) -> list[Outcome]:
    checked = (part.result if isinstance(part, Probe) else part for part in parts)
    return [part for part in checked if isinstance(part, Outcome)]


def document(parts: Sequence[object]) -> list[Block]:
    """The parts are results, values, and headings and pictures that are blocks already."""
    outcomes = outcomes_among(parts)
    if outcomes or not parts:
        page = _opening(outcomes)
    else:
        page = [Paragraph([f"Written by exactsearch {__version__}. Numbers after ≈ are rounded."])]
    for part in with_proofs(parts):
        page += [part] if isinstance(part, Section | Picture) else content.blocks(part)
    return page
