"""`exactsearch report`."""

import os
import sys
from typing import Any

import click

from exactsearch.cli.options import kernel_steps_option, read_options, scope_options
from exactsearch.errors import InputError, printable


@click.command()
@scope_options
@click.option("-o", "--output", metavar="FILE", help="A .html or .tex file; by default, standard output.")
@click.option("--format", type=click.Choice(["html", "latex"]), help="By default the file's, or else HTML.")
@click.option("--title", metavar="TEXT", help="The heading of the page.")
@kernel_steps_option
def report(
    files: tuple[str, ...],
    names: tuple[str, ...],
    output: str | None,
    format: str | None,
    title: str | None,
    kernel_steps: bool,
    **scope: Any,
) -> None:
    """Write the results of claims and derivations as HTML or LaTeX.

    The exit status is that of `verify`. The report is written whatever the verdicts are.
    """
    from exactsearch.cli import terminal
    from exactsearch.display import api
    from exactsearch.display.examine import examine, with_all_kernel_steps
    from exactsearch.verification.result import exit_status

    if output is None and format is None and sys.stdout.isatty():
        raise InputError("a report is not for the terminal\nfix: add -o report.html or -o report.tex")
    output = None if output == "-" else output
    format, options = api.format_of(output, format), read_options(**scope)
    if (
        output
        and os.path.exists(output)
        and any(os.path.exists(x) and os.path.samefile(x, output) for x in files)
    ):
        raise InputError(
            f"{printable(output)}: a report would replace this claim file\nfix: name another file"
        )
    with terminal.progress() as progress:
        results = examine(files, names, options, progress)
    results = with_all_kernel_steps(results) if kernel_steps else results
    page = api.report(results, output, format=format, title=api.DEFAULT_TITLE if title is None else title)
    if output is None:
        click.echo(page, nl=False)
    else:
        click.echo(f"wrote {printable(output)}")
    raise SystemExit(exit_status(result.standing for result in results))
