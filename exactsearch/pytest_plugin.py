"""Lets pytest collect `.claims` files, with a test for each block.

Every run of pytest imports this module, so it imports no mathematics until such a file is collected.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pytest

from exactsearch.errors import InputError, printable

if TYPE_CHECKING:
    from exactsearch.derivation.result import Derived
    from exactsearch.notation.tree import Statement
    from exactsearch.verification.result import Result
    from exactsearch.verification.scope import Options

_TIMEOUT_HELP = "Seconds for each block of a .claims file (default 10)."


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("exactsearch", "claims in .claims files")
    group.addoption("--claims-timeout", type=float, metavar="S", help=_TIMEOUT_HELP)
    group.addoption("--claims-max-size", type=int, metavar="N", help="Every size of a claim runs up to N.")
    parser.addini("claims_timeout", _TIMEOUT_HELP, default="10")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claims: a block of a .claims file")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ClaimsFile | None:
    return ClaimsFile.from_parent(parent, path=file_path) if file_path.suffix.lower() == ".claims" else None


def _configured_timeout(config: pytest.Config) -> object:
    try:
        return config.getini("claims_timeout")
    except (TypeError, pytest.UsageError):
        # In its own TOML tables, pytest 9.0 takes either a number or a string for a setting, never both.
        import tomllib

        tables = tomllib.loads(Path(config.inipath or "").read_text(encoding="utf-8"))
        return tables.get("tool", tables)["pytest"]["claims_timeout"]


def _options(config: pytest.Config) -> Options:
    from exactsearch.verification.scope import Options

    seconds = config.getoption("claims_timeout")
    try:
        seconds = float(str(_configured_timeout(config))) if seconds is None else seconds
    except ValueError:
        raise InputError("claims_timeout is a number of seconds\nfix: write claims_timeout = 10") from None
    return Options(max_size=config.getoption("claims_max_size"), timeout=seconds, narrated=False)


class ClaimsFile(pytest.File):
    def collect(self) -> Iterator[Block]:
        from exactsearch.notation.reader import read
        from exactsearch.notation.selection import claims_among
        from exactsearch.verification.session import lemmas_of

        try:
            options, statements = _options(self.config), read(self.path)
            for claim in claims_among(statements):
                lemmas_of(claim, statements)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for statement in statements:
            yield Block.from_parent(
                self, name=statement.name, statement=statement, context=statements, options=options
            )


class Block(pytest.Item):
    """Passes if the verdict meets the block's `expect` line, or `holds` where it has none."""

    def __init__(
        self, *, statement: Statement, context: Sequence[Statement], options: Options, **node: Any
    ) -> None:
        super().__init__(**node)
        self._statement, self._context, self._options = statement, context, options
        self.add_marker("claims")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._statement.place.line - 1, f"{self._statement.block.word} {self.name}"

    def _result(self) -> Result | Derived:
        from exactsearch.notation.tree import Claim, Derivation

        if isinstance(self._statement, Derivation):
            from exactsearch.derivation.session import derive_each

            return next(derive_each([self._statement], self._options))
        from exactsearch.verification.session import verify_each

        (result,) = verify_each([cast(Claim, self._statement)], self._options, context=self._context)
        return result

    def runtest(self) -> None:
        from exactsearch.verification.result import Result

        statement, result = self._statement, self._result()
        self.user_properties.append(("verdict", result.verdict))
        if result.standing != "met":
            problem = f"expected {statement.expect or 'holds'}, but the verdict is {result.verdict}"
            if isinstance(result, Result) and result.steps is not None:
                problem = f"the verdict is {result.verdict} ({result.shortfall})"
            lines = [
                problem,
                "",
                *statement.text.replace("\t", "    ").split("\n"),
                "",
                *repr(result).split("\n"),
                "",
                f"{statement.place.file}:{statement.place.line}",
            ]
            pytest.fail("\n".join(map(printable, lines)), pytrace=False)
