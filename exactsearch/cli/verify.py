"""`exactsearch verify`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from exactsearch.cli.options import read_options, scope_options
from exactsearch.errors import InputError, printable

if TYPE_CHECKING:
    from exactsearch.verification.result import Result


def _write(folder: str, name: str, text: str | None) -> None:
    """With no text, only make sure that the folder can be written."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        if text is not None:
            Path(folder, name).write_text(text, encoding="utf-8")
    except OSError as error:
        problem = printable(f"{folder}: cannot write there: {error.strerror}")
        raise InputError(f"{problem}\nfix: name a folder that you can write to") from None


def _save(result: "Result", certificates: str | None, smtlib: str | None) -> None:
    if certificates and result.certificate is not None:
        _write(certificates, f"{result.name}.json", json.dumps(result.certificate, indent=1) + "\n")
    elif certificates:
        basis = f", which rests on {', '.join(result.rests_on)}," if result.rests_on else ""
        click.echo(
            printable(
                f"{result.name}: no certificate: the verdict {result.verdict}{basis} is not the kernel's"
            ),
            err=True,
        )
    for number, query in enumerate(result.queries if smtlib else (), 1):
        _write(smtlib or "", f"{result.name}-{number}.smt2", query)


@click.command()
@scope_options
@click.option("--at", metavar="JSON", help="Evaluate at one point, written as a witness is.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
@click.option("--proofs", is_flag=True, help="Print the steps of each proof.")
@click.option("--certificates", metavar="DIR", help="Write DIR/NAME.json for each verdict of the kernel.")
@click.option("--smtlib", metavar="DIR", help="Save the queries that Z3 found unsatisfiable.")
@click.option("--jobs", type=click.IntRange(1, 1024), default=1, metavar="N", help="Enumerate on N cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Enumerate on a Dask cluster that you trust.")
@click.option("--checkpoint", metavar="FILE", help="Record finished work here, and resume from it.")
def verify(
    files: tuple[str, ...],
    names: tuple[str, ...],
    at: str | None,
    as_json: bool,
    proofs: bool,
    certificates: str | None,
    smtlib: str | None,
    jobs: int,
    scheduler: str | None,
    checkpoint: str | None,
    **scope: Any,
) -> None:
    """Check claim files or catalogue entries; with none, the whole catalogue.

    Exit status: 0 if every claim meets its `expect`, 1 if a verdict contradicts it, 2 for bad input,
    and 3 if a verdict is unknown or weaker than expected.
    """
    from exactsearch.verification.workers import Worker

    Worker().release()  # it starts while the files are read
    from exactsearch.cli import terminal
    from exactsearch.kernel.witness import load_json
    from exactsearch.notation.selection import claims_among, statements_in
    from exactsearch.verification.result import Results
    from exactsearch.verification.session import verify_at, verify_each

    options = read_options(**scope, certify=bool(certificates), keep_queries=bool(smtlib))
    chosen, context = statements_in(files, names)
    claims = claims_among(chosen)
    for folder in filter(None, (certificates, smtlib)):
        _write(folder, "", None)
    table, results, interrupted = terminal.Table(claims), [], False
    with terminal.progress() as progress:
        if at is not None:
            each = verify_at(claims, load_json(at), options)
        else:
            sharing: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler, "checkpoint": checkpoint}
            each = verify_each(claims, options, context=context, progress=progress, **sharing)
        try:
            for result in each:
                progress(None)
                results.append(result)
                _save(result, certificates, smtlib)
                if not as_json:
                    table.row(result)
        except KeyboardInterrupt:
            interrupted = True
    if as_json:
        click.echo(json.dumps(Results(results).to_json(), indent=1))
    else:
        for result in results:
            terminal.print_details(result, proofs=proofs, trust=proofs or len(claims) <= 5)
        terminal.print_summary(results, len(claims) if interrupted else len(results))
    raise SystemExit(130 if interrupted else Results(results).exit_status)
