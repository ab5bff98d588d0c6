"""What the figures draw is held to the exact measures and to the catalogue's own bounds."""

import runpy
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure

import exactsearch as es

MARKUP = r"_$\notacommand{$"


def lines(ax):
    return {line.get_label(): line.get_xydata().tolist() for line in ax.lines}


def marked(ax):
    return [patch.get_x() + 0.5 for patch in ax.patches if patch.get_alpha()]


def heights(ax):
    return [bar.get_height() for bar in ax.containers[0]]


def test_the_region_and_bounds_are_the_catalogues():
    P = es.Dist(["1/4", "1/4", "1/2", 0, 0])
    table = es.bounds(P, {0, 1})
    (ax,) = es.plot.tradeoff(5, {0, 1}, {"mine": P, "path": [es.Dist.uniform(5), P]}).axes
    drawn = lines(ax)
    assert drawn["mine"] == drawn["path"][1:] == [[0.1, 1.5]]

    def here(points):
        return sorted(y for x, y in points if abs(x - 0.1) < 1e-12)

    def exactly(*names):
        return pytest.approx([float(table[name].bound) for name in names])

    assert here(drawn["Theorem 5.4 as printed: constant 2"]) == exactly("theorem_5_4")
    assert here(drawn["with the best constant, 2/ln 2"]) == exactly("theorem_5_4_sharp")
    assert here(ax.collections[0].get_paths()[0].vertices) == exactly(
        "theorem_5_3_lower", "theorem_5_3_upper"
    )


@pytest.mark.parametrize("n", [2, 3, 8])
def test_only_the_printed_slope_is_exceeded(n):
    printed, corrected = map(lines, es.plot.slope(n).axes)
    best = [[k / n, float(max(Fraction(k, n - k), Fraction(n - k, k)))] for k in range(1, n)]
    assert corrected[f"attained at n = {n}"] == best
    assert "attained, above the bound" not in corrected
    assert printed.get("attained, above the bound", []) == [point for point in best if point[0] > 0.5]


def test_the_extreme_divergences_have_one_bias():
    top, bottom = es.plot.divergence(4, 2, "1/4").axes
    assert (heights(top), heights(bottom)) == ([0.75, 0, 0.25, 0], [0.375, 0.375, 0.125, 0.125])
    assert marked(top) == marked(bottom) == [0, 1]


def test_a_witness_marks_its_target_on_the_right_vectors():
    claim = """claim c
        given n, m in 2..2
        given t in subsets(n)
        given D in dist(m)
        given A in dists(m, n)
        show mix(D, A)(t) < 1"""
    point = {"n": 2, "m": 2, "t": [1], "D": [1, 0], "A": [[0, 1], ["1/4", "3/4"]]}
    axes = es.plot.witness(es.verify(claim, at=point, timeout=300)).axes
    assert [(ax.get_ylabel(), heights(ax), marked(ax)) for ax in axes] == [
        ("D", [1, 0], []),
        ("A[0]", [0, 1], [1]),
        ("A[1]", [0.25, 0.75], [1]),
    ]


def test_with_no_given_target_the_heaviest_is_marked():
    result = es.verify("lemma_6_2_as_printed", at={"n": 3, "k": 2, "P": ["1/2", 0, "1/2"]}, timeout=300)
    assert marked(es.plot.witness(result).axes[0]) == [0, 2]
    assert marked(es.plot.witness(result, {1}).axes[0]) == [1]


def test_a_failure_map_keeps_verdicts_apart_and_shows_gaps():
    cells = {(1, 1): "proved-in-scope", (2, 1): "checked", (2, 2): "refuted", (9, 1): "unknown"}
    probe = SimpleNamespace(name="c", holds_when=None, failure_map=es.FailureMap(("n", "k"), cells))
    (ax,) = es.plot.failure_map(probe, "n", "k").axes
    drawn = {c.get_label().strip(): [tuple(map(round, bar.get_center())) for bar in c] for c in ax.containers}
    assert drawn == {
        "holds": [(0, 0)],
        "holds on a grid o": [(1, 0)],
        "fails ×": [(1, 1)],
        "unknown ?": [(3, 0)],
    }
    assert [label.get_text() for label in ax.get_xticklabels()] == ["1", "2", "…", "9"]
    assert es.plot.failure_map(probe, "k").axes[0].get_xlabel() == "k"
    with pytest.raises(es.InputError, match="from n, k"):
        es.plot.failure_map(probe, "z")


def test_labels_stay_text():
    P = es.Dist({MARKUP: "1/3", "b": "2/3"})
    figure = es.plot.tradeoff(P.space, {"b"}, {MARKUP: P})
    assert figure.axes[0].get_legend().get_texts()[-1].get_text() == MARKUP
    assert figure._repr_png_().startswith(b"\x89PNG")  # as mathematics, the label would not parse
    assert es.plot.bars(P, {"b"})._repr_png_().startswith(b"\x89PNG")


def test_figures_can_share_a_page():
    page = Figure()
    for part, P in zip(page.subfigures(1, 2), ([1, 0], [0, 1]), strict=True):
        es.plot.bars(P, {0}, figure=part)
    assert [heights(ax) for ax in page.axes] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "draw",
    [
        lambda: es.plot.tradeoff(3, set()),
        lambda: es.plot.tradeoff(3, {0}, {"other space": [1, 0]}),
        lambda: es.plot.slope(1),
        lambda: es.plot.divergence(4, 2, 1),
        lambda: es.plot.bars([1, 0], {5}),
        lambda: es.plot.witness(es.Result("c", "proved")),
        lambda: es.plot.witness(es.Results([])),
        lambda: es.plot.failure_map(es.Result("c", "proved")),
    ],
)
def test_bad_input(draw):
    with pytest.raises(es.InputError):
        draw()


def test_matplotlib_is_loaded_late_and_its_absence_names_the_extra():
    script = "import sys; sys.modules['matplotlib'] = None; import exactsearch as es; es.plot.slope()"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert error.endswith("fix: pip install 'exactsearch[plot]'\n")


def test_the_manuals_figures_come_from_its_script():
    folder = Path(__file__).parents[2] / "docs" / "figures"
    figures = runpy.run_path(str(folder / "make.py"))["FIGURES"]
    assert set(figures) == {path.stem for path in folder.glob("*.png")}
    assert lines(figures["tradeoff"]().axes[0])["hill climber on OneMax"][0] == [0, 4]
