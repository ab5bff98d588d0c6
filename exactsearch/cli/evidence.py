"""The folders in which `verify` saves certificates and the solver's queries."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import click

from exactsearch.errors import printable
from exactsearch.files import check_writable, make_folder, write_file
from exactsearch.notation.tree import Claim
from exactsearch.verification.result import Result


def _certificate_file(folder: str, name: str) -> Path:
    return Path(folder, f"{name}.json")


def _query_file(folder: str, name: str, number: int) -> Path:
    return Path(folder, f"{name}-{number}.smt2")


def _note(result: Result, text: str) -> None:
    click.echo(printable(f"{result.name}: {text}"), err=True)


def _save_certificate(result: Result, folder: str) -> None:
    file = _certificate_file(folder, result.name)
    if result.certificate is not None:
        write_file(file, (json.dumps(result.certificate, indent=1) + "\n").encode())
        return
    basis = f", which rests on {', '.join(result.rests_on)}," if result.rests_on else ""
    _note(result, f"no certificate: the verdict {result.verdict}{basis} is not the kernel's")
    if os.path.exists(file):
        _note(result, f"the old {file} is left from an earlier run, and may be about another text")


def _save_queries(result: Result, folder: str) -> None:
    for number, query in enumerate(result.queries, 1):
        write_file(_query_file(folder, result.name, number), query.encode())
    later = (_query_file(folder, result.name, number) for number in count(len(result.queries) + 1))
    if old := [str(file) for file in takewhile(os.path.exists, later)]:
        _note(result, f"old queries are left from an earlier run: {', '.join(old)}")


@dataclass(frozen=True)
class EvidenceFolders:
    certificates: str | None
    queries: str | None

    def prepare(self, claims: Sequence[Claim]) -> None:
        """Make the folders, and make sure that each claim's files could be written."""
        if self.certificates:
            make_folder(self.certificates)
            for claim in claims:
                check_writable(_certificate_file(self.certificates, claim.name))
        if self.queries:
            make_folder(self.queries)
            for claim in claims:
                check_writable(_query_file(self.queries, claim.name, 1))
                check_writable(_query_file(self.queries, claim.name, 9999))  # its name is longer

    def save(self, result: Result) -> None:
        if self.certificates:
            _save_certificate(result, self.certificates)
        if self.queries:
            _save_queries(result, self.queries)
