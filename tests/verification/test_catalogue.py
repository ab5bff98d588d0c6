"""The catalogue gets its verdicts, and a slightly falsified copy of each true entry is refuted."""

import pytest

import exactsearch as es
from exactsearch.notation import catalogue

FALSIFIED = {
    "definition_4_1": ("- len(t)/n", "- len(t)/(n + 1e-9)"),
    "definition_4_2": ("/ m -", "/ n -"),
    "theorem_4_1": ("/ q_min", "/ (q_min + 1e-9)"),
    "theorem_4_2": ("subsets(n, k)) ==", "subsets(n, k) if t != {1}) =="),
    "theorem_4_3": ("/ m <=", "/ m <"),
    "theorem_4_4": ("t) == 0", "t) <= 0"),
    "theorem_5_1": ("2*k <= n", "2*k <= n + 1"),
    "theorem_5_1_sharp": ("max(p / (1 - p)", "max(0.99 * p / (1 - p)"),
    "remark_5_1": ("r = max(", "r = min("),
    "theorem_5_2": ("-2 * s", "-4 * s"),
    "definition_5_1": ("KL(P, uniform(n))", "KL(uniform(n), P)"),
    "theorem_5_3": ("log2(k / x)", "log2(k / (x + 1e-12))"),
    "theorem_5_3_as_divergence": ("[p, 1 - p]", "[1 - p, p]"),
    "table_1_minimum_bias": ("log2(n - k)]", "log2(n - k))"),
    "table_1_no_bias": ("[h(k/n)", "(h(k/n)"),
    "table_1_maximum_bias": ("log2(k)]", "log2(n - k)]"),
    "remark_5_3": ("2*k < n", "2*k <= n"),
    "theorem_5_4": ("- 2 *", "- 3 *"),
    "theorem_5_4_bias": ("<= sqrt((log2(n) - H(P)) / 2)", "<= sqrt((log2(n) - H(P)) / 3)"),
    "theorem_5_4_sharp": ("2 / ln(2)", "2.001 / ln(2)"),
    "corollary_5_4_1": ("<= bound", "<= 0.8 * bound"),
    "corollary_5_4_1_sharp": ("ln(2) / 2", "ln(2) / 2.01"),
    "lemma_6_1": ("any(P(R) <=", "any(P(R) <"),
    "lemma_6_2": ("<= 1 -", "<= 0.999999 -"),
    "b_lemma_4_2": ("/ (last[j] + 1) for j", "/ s for j"),
    "b_lemma_4_3": ("alpha[j][i] * Q[s*j + i](t)", "alpha[0][i] * Q[s*j + i](t)"),
    "b_lemma_4_4": ("mix(R, Q)(t)", "mix(uniform(r), Q)(t)"),
    "b_theorem_1": ("assume closed(T, n)", "assume len(T) != 1"),
    "b_theorem_1_sharp": ("for t in T) == count(0", "for t in T) <= count(0"),
    "b_theorem_1_converse": ("!= count(j in t for t in T)", ">= count(j in t for t in T)"),
    "b_theorem_2": (" if len(t) > 0", ""),
    "b_theorem_2_sharp": ("<= 2^(-b)", "<= 2^(-b - 1/2)"),
    "b_theorem_3": ("<= p / q_min", "<= p / (q_min + 1e-9)"),
    "b_theorem_4": ("<= p / q_min", "< p / q_min"),
    "b_theorem_5": ("+ 1) /", "+ 1/2) /"),
    "b_theorem_5_entropy": ("+ 1) /", "+ 1/2) /"),
    "b_theorem_5_sharp": ("log2(2 - k/n)", "log2(1.999 - k/n)"),
    "b_theorem_6": ("(p + bias", "(0.99 * p + bias"),
    "b_theorem_7": ("t) == 0", "t) >= 0"),
    "b_theorem_8": ("(p + bias(mix(uniform(m), A), t))", "bias(mix(uniform(m), A), t)"),
    "b_theorem_8_sharp": ("(p + q_min)", "(p + q_min + 1e-9)"),
}


@pytest.mark.parametrize("name", catalogue.claims())
def test_an_entry_meets_its_expect(name):
    (result,) = es.verify(name, timeout=300)
    assert result.standing == "met", result
    if name in ("lemma_6_2_as_printed", "theorem_5_1_as_printed"):
        assert (result.witness["n"], result.witness["k"]) == (3, 2)


@pytest.mark.parametrize(
    "name", [name for name, claim in catalogue.claims().items() if claim.expect in ("holds", "proved")]
)
def test_a_falsified_copy_is_refuted(name):
    text = "\n".join(line for line in catalogue.claims()[name].text.split("\n") if "using " not in line)
    assert FALSIFIED[name][0] in text
    assert es.verify(text.replace(*FALSIFIED[name]), timeout=300).verdict == "refuted"
