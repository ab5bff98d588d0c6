"""`exactsearch analyze`: the measures and the theorems at a table of strategies."""

import json
from typing import Any

import click

from exactsearch.errors import InputError, Undecided, printable


@click.command()
@click.argument("table")
@click.option("--target", required=True, multiple=True, metavar="A,B", help="The target's points, by column.")
@click.option(
    "--normalize", "--normalise", is_flag=True, help="Divide each row, and the weights, by its sum."
)
@click.option("--names/--no-names", default=None, help="Whether the first column names the resources.")
@click.option("--q-min", default="1/2", show_default=True, help="The success that counts as favorable.")
@click.option("--bits", "b", default="3", show_default=True, help="The active information that does.")
@click.option("--epsilon", default="1/2", show_default=True, help="The error in the sampling bound.")
@click.option("--samples", default=2, show_default=True, help="The sample's size in the sampling bound.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
def analyze(
    table: str, target: tuple[str, ...], normalize: bool, names: bool | None, as_json: bool, **parameters: Any
) -> None:
    """Measure a table of strategies, and show each theorem there.

    TABLE is a CSV file with a row for each resource and a column for each point, named in the header.
    It may have a first column of resource names, and a `weight` column.
    """
    from exactsearch.search.bounds import bounds
    from exactsearch.search.tables import find_points, read_table

    try:
        ensemble = read_table(table, normalize=normalize, names=names)
        points = {point for text in target for point in find_points(text, ensemble.space)}
        result = bounds(ensemble, points, **parameters)
    except (InputError, Undecided) as problem:
        click.echo(f"error: {printable(str(problem))}", err=True)
        raise SystemExit(2) from None
    counts = {"resources": len(ensemble), "points": len(ensemble.space), "target_size": len(points)}
    if as_json:
        click.echo(json.dumps(result.to_json() | counts, indent=2))
    else:
        summary = ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in counts.items())
        click.echo(f"{summary}\n\n{result}")
