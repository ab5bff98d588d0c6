"""`exactsearch recheck`: confirm certificates with the kernel alone."""

import click

from exactsearch.errors import InputError, printable


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--proof", "show_proof", is_flag=True, help="Print each proof, step by step.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=30,
    metavar="S",
    help="Seconds to evaluate each one's cases (default 30).",
)
def recheck(files: tuple[str, ...], show_proof: bool, timeout: float) -> None:
    """Confirm certificates, with no solver and no search.

    Exits 0 if all hold, 1 if one does not, and 2 if one cannot be read.
    """
    raise SystemExit(max([_one(file, show_proof, timeout) for file in files]))


def _one(file: str, show_proof: bool, seconds: float) -> int:
    from exactsearch.kernel import certificate
    from exactsearch.kernel.proof import ProofError

    name = printable(file)
    try:
        found = certificate.load_certificate(file)
    except InputError as error:
        click.echo(f"{name}: cannot be read: {error}\n", err=True)
        return 2
    for line in found.claim.text.split("\n"):
        click.echo(printable(line.expandtabs(4)))
    try:
        theorem = certificate.recheck(found, seconds)
    except ProofError as error:
        click.echo(f"{name}: REFUSED: {error}\n")
        return 1
    if theorem and show_proof:
        click.echo(repr(theorem))
    basis = f", resting on {', '.join(theorem.rests_on)}" if theorem and theorem.rests_on else ""
    click.echo(f"{name}: confirmed: {found.verdict}{basis}\n")
    return 0
