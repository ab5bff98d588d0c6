"""`exactsearch analyze`: the measures and the theorems at a table of strategies."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from exactsearch.errors import InputError, Undecided, printable
from exactsearch.runs.progress import Report, quietly


@contextmanager
def _progress() -> Iterator[Report]:
    """A spinner with the stage, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield quietly
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda stage: status.update(Text(printable(stage)))


@click.command()
@click.argument("table")
@click.option("--target", required=True, multiple=True, metavar="A,B", help="The target's points, by column.")
@click.option(
    "--normalize", "--normalise", is_flag=True, help="Divide each row, and the weights, by its sum."
)
@click.option("--names/--no-names", default=None, help="Whether the first column names the resources.")
@click.option("--header", type=click.IntRange(1), metavar="ROW", help="The row that names the points.")
@click.option("--no-header", is_flag=True, help="No row does: the points are 0, 1, 2 and so on.")
@click.option("--points", metavar="A,C..F", help="The columns that are points.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--q-min", default="1/2", show_default=True, help="The success that counts as favorable.")
@click.option("--bits", "b", default="3", show_default=True, help="The active information that does.")
@click.option("--epsilon", default="1/2", show_default=True, help="The error in the sampling bound.")
@click.option("--samples", default=2, show_default=True, help="The sample's size in the sampling bound.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
def analyze(
    table: str,
    target: tuple[str, ...],
    normalize: bool,
    names: bool | None,
    header: int | None,
    no_header: bool,
    points: str | None,
    sheet: str | None,
    q_min: str,
    b: str,
    epsilon: str,
    samples: int,
    as_json: bool,
) -> None:
    """Measure a table of strategies, and show each theorem there.

    TABLE is a text file, such as a CSV, or an .xlsx workbook, with a row for each resource and a column for
    each point. It may have a header, columns of resource names, and a `weight` column.
    """
    from exactsearch.runs.bounds import tabulate
    from exactsearch.runs.tables import TableOptions, find_points, load

    if header and no_header:
        raise click.UsageError("--header and --no-header contradict each other: give one")
    options = TableOptions(normalize, names, False if no_header else header, points, sheet)
    try:
        with _progress() as report:
            ensemble, layout = load(table, options, report)
            hits = {point for text in target for point in find_points(text, ensemble.space)}
            result = tabulate(ensemble, hits, report, q_min=q_min, b=b, epsilon=epsilon, samples=samples)
            report("writing the numbers")
            document, text = (result.to_json(), "") if as_json else ({}, str(result))
    except (InputError, Undecided) as problem:
        click.echo(f"error: {printable(str(problem))}", err=True)
        raise SystemExit(2) from None
    counts = {"resources": len(ensemble), "points": len(ensemble.space), "target_size": len(hits)}
    decided = "\n".join(map(printable, layout.lines()))
    if as_json:
        if sys.stderr.isatty():
            click.echo(decided, err=True)
        # Piece by piece, since the exact values of a large table are long.
        json.dump(document | counts | {"header": layout.has_header}, sys.stdout, indent=2)
        click.echo()
    else:
        summary = ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in counts.items())
        click.echo(f"{summary}\n{decided}\n\n{text}")
