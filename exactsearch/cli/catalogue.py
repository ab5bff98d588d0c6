"""`exactsearch list` and `exactsearch show`: the catalogue and the library, or the blocks of a file."""

import os

import click

from exactsearch.errors import InputError, printable


@click.command("list")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--library", is_flag=True, help="List only the library, with what each lemma's proof cites.")
def list_(files: tuple[str, ...], library: bool) -> None:
    """List the catalogue's entries and the library's, or the blocks of these files."""
    from exactsearch.export import shelving
    from exactsearch.library.entries import entries
    from exactsearch.notation.selection import statements_in

    if library and files:
        raise InputError("--library lists no file\nfix: give files or --library, not both")
    rows: list[tuple[str, str, str]] = []
    if not library:
        rows += [
            (statement.block.word, statement.name, statement.title) for statement in statements_in(files)[0]
        ]
    for entry in () if files else entries().values():
        if library:
            cited = shelving.cited_by(entry)
            remark = f"{entry.topic}; by {', '.join(cited)}" if cited else entry.topic
            rows.append((shelving.kind(entry), entry.name, f"{shelving.title(entry)}  [{remark}]".strip()))
        elif not entry.name.startswith("_"):
            rows.append((shelving.kind(entry), entry.name, shelving.title(entry)))
    width = max(len(name) for _, name, _ in rows)
    for word, name, title in rows:
        click.echo(printable(f"{word:6}  {name:{width}}  {title}".rstrip()))


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def show(names: tuple[str, ...]) -> None:
    """Print catalogue entries, ready to copy into a file of your own; or the library's, with their proofs."""
    from difflib import get_close_matches

    from exactsearch.export import shelving
    from exactsearch.library.entries import entries
    from exactsearch.notation import catalogue
    from exactsearch.notation.selection import statements_in

    texts = []
    for name in names:
        if name.isidentifier() and not os.path.exists(name):
            shipped = [statement.name for statement in catalogue.statements()]
            if name in entries() and name not in shipped:
                texts.append(shelving.described(entries()[name]))
                continue
            close = get_close_matches(name, [*shipped, *entries()], 1)
            if close and close[0] not in shipped:
                problem = f"{name}: there is no file or entry of this name"
                raise InputError(f"{printable(problem)}\nfix: did you mean {close[0]}?")
        texts += [statement.text for statement in statements_in([name])[0]]
    blocks = (text.expandtabs(4).split("\n") for text in texts)
    click.echo("\n\n".join("\n".join(map(printable, lines)) for lines in blocks))
