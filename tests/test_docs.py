"""The examples in the README and the manual run, and say what they are said to."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import exactsearch as es
from exactsearch.notation import catalogue

ROOT = Path(__file__).parent.parent
pages = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pages
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    namespace = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), namespace)
    for text in blocks(page, "claims"):
        results = es.verify(text, timeout=120)
        assert results.exit_status == 0, results
        if re.search(r"^derive ", text, re.MULTILINE):
            assert all(derived.formula for derived in es.derive(text, timeout=120))


@pages
def test_the_links(page):
    for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_first_screen(tmp_path):
    readme = ROOT / "README.md"
    (tmp_path / "mine.claims").write_text(blocks(readme, "claims")[0], encoding="utf-8")
    command, shown = blocks(readme, "console")[0].split("\n", 1)
    arguments = [sys.executable, "-m", "exactsearch", *command.split()[2:], "--timeout", "120"]
    assert subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stdout == shown


def test_the_errata_name_catalogue_entries():
    named = set(re.findall(r"`([a-z]\w+)`", (ROOT / "docs/errata.md").read_text(encoding="utf-8")))
    assert {name for name in catalogue.claims() if name.endswith(("_as_printed", "_sharp"))} <= named
    assert named <= catalogue.claims().keys()


def test_every_public_name_is_in_the_manual():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in es.__all__ if not re.search(rf"`(es\.)?{name}\b", page)] == []
