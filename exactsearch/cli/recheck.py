"""`exactsearch recheck`: confirm certificates with the kernel alone."""

import click

from exactsearch.cli.options import kernel_steps_option
from exactsearch.errors import InputError, printable


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--proof", "show_proof", is_flag=True, help="Print each proof, as a person would write it.")
@kernel_steps_option
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30,
    metavar="S",
    help="Seconds for each certificate (default 30).",
)
def recheck(files: tuple[str, ...], show_proof: bool, kernel_steps: bool, timeout: float) -> None:
    """Confirm certificates, with no solver and no search.

    Exits 0 if all hold, 1 if one does not or passes a limit, 2 if one cannot be read, and 4 if the command
    itself fails.
    """
    from exactsearch.verification.workers import Worker

    Worker().release()  # it starts while the kernel is imported
    from exactsearch.verification.recheck import seconds_of

    seconds = seconds_of(timeout)
    raise SystemExit(max([_one(file, show_proof, kernel_steps, seconds) for file in files]))


def _one(file: str, show_proof: bool, kernel_steps: bool, seconds: float) -> int:
    from exactsearch.verification.recheck import REFUSED, recheck_file

    name = printable(file)
    try:
        result = recheck_file(file, seconds)
    except InputError as error:
        click.echo(f"{name}: cannot be read: {error}\n", err=True)
        return 2
    if result.claim is not None:
        click.echo("\n".join(printable(line.expandtabs(4)) for line in result.claim.text.split("\n")))
    if result.reason is not None:
        click.echo(f"{name}: REFUSED: {result.reason.removeprefix(REFUSED)}\n")
        return 1
    if result.proof is not None and (show_proof or kernel_steps):
        click.echo(repr(result.proof.as_checked if kernel_steps else result.proof))
    basis = f", resting on {', '.join(result.rests_on)}" if result.rests_on else ""
    click.echo(f"{name}: confirmed: {result.verdict}{basis}\n")
    return 0
