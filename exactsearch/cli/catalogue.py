"""`exactsearch list` and `exactsearch show`: the catalogue, or the blocks of a file."""

import click

from exactsearch.errors import printable


@click.command("list")
@click.argument("files", nargs=-1, metavar="[FILE]...")
def list_(files: tuple[str, ...]) -> None:
    """List the catalogue's entries, or the blocks of these files."""
    from exactsearch.notation.selection import statements_in

    statements, _ = statements_in(files)
    width = max(len(statement.name) for statement in statements)
    for statement in statements:
        click.echo(
            printable(f"{statement.block.word:6}  {statement.name:{width}}  {statement.title}".rstrip())
        )


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def show(names: tuple[str, ...]) -> None:
    """Print catalogue entries, ready to copy into a file of your own."""
    from exactsearch.notation.selection import statements_in

    blocks = (statement.text.expandtabs(4).split("\n") for statement in statements_in(names)[0])
    click.echo("\n\n".join("\n".join(map(printable, lines)) for lines in blocks))
