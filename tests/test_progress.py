import sys
from itertools import count

import pytest

import exactsearch as es
from exactsearch import progress


def over(**options):
    return es.Ensemble.over(range(4), lambda f: [1, 0], **options)


@pytest.fixture
def slow(monkeypatch):
    """Each look at the clock takes a second."""
    monkeypatch.setattr(progress, "monotonic", count().__next__)


def test_long_work_is_counted_on_a_terminal(slow, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    over()
    lines = [line.strip() for line in capsys.readouterr().err.split("\r")]
    assert lines == [
        "",
        "2 of 4 resources, about 2 s left",
        "3 of 4 resources, about 1 s left",
        "4 resources in 5 s",
    ]
    over(progress=False)
    assert capsys.readouterr().err == ""


def test_a_pipe_sees_it_only_on_request(slow, capsys):
    over()
    assert capsys.readouterr().err == ""
    es.learners.off_training_accuracy(lambda examples: (0, 0), 2, 1, progress=True)
    assert "7 of 8 training sets" in capsys.readouterr().err
