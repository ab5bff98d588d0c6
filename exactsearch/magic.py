"""The `%%claims` cell magic, which `%load_ext exactsearch` registers."""

import shlex
from typing import Any

import click
from IPython.core.error import UsageError
from IPython.display import display

from exactsearch.cli.options import kernel_steps_option, read_options, scope_options
from exactsearch.derivation.result import DerivedResults
from exactsearch.display.examine import examine, with_all_kernel_steps, with_proofs
from exactsearch.errors import InputError
from exactsearch.notation.source import Source
from exactsearch.verification.result import Result, Results


@click.command("%%claims")
@scope_options
@click.option("--proofs", is_flag=True, help="Show each proof, as a person would write it.")
@kernel_steps_option
@click.option("--as", "variable", metavar="NAME", help="Keep the results in this variable.")
def _arguments() -> None:
    """Check the claims of this cell, and of any files or catalogue entries that are named."""


def _run(line: str, cell: str, namespace: dict[str, Any]) -> list[object]:
    """What is to be shown."""
    scope = _arguments.make_context("%%claims", shlex.split(line)).params
    files, names, proofs, variable = map(scope.pop, ("files", "names", "proofs", "variable"))
    kernel_steps = scope.pop("kernel_steps")
    if variable is not None and not variable.isidentifier():
        raise InputError(f"--as {variable!r} names no variable\nfix: write --as results")
    found = examine(
        [*files, Source("\n" + cell, "cell")], names, read_options(**scope)
    )  # below the magic's line
    if variable is not None:
        kinds = {isinstance(x, Result) for x in found}
        group: Any = Results if kinds == {True} else DerivedResults if kinds == {False} else None
        namespace[variable] = group(found) if group else {x.name: x for x in found}
    if kernel_steps:
        return with_proofs(with_all_kernel_steps(found))
    return with_proofs(found) if proofs else list(found)


def register(shell: Any) -> None:
    def claims(line: str, cell: str) -> None:
        """Check the claims of this cell, and work its derivations. It takes the options of `exactsearch
        verify` that set the scope,
        `--proofs` or `--kernel-steps` to show each proof, and
        `--as NAME` to keep the results in a variable."""
        try:
            shown = _run(line, cell, shell.user_ns)
        except click.exceptions.Exit:
            return
        except click.ClickException as error:
            raise UsageError(error.format_message()) from None
        except ValueError as error:
            raise UsageError(str(error)) from None
        display(*shown)

    shell.register_magic_function(claims, "cell")
