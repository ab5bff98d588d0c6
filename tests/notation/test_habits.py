"""Each habit from LaTeX gets the fix that its writer needs, and texts that only look like one still read."""

import pytest

import exactsearch as es
from exactsearch.notation.reader import read_claims

HEAD = "claim c\ngiven n, k in 1..\ngiven P, Q in dist(n)\ngiven s, t in subsets(n)\ngiven x in [0, 1]\n"


def error_in(line):
    with pytest.raises(es.NotationError) as caught:
        read_claims(f"{HEAD}{line}\nshow True")
    assert caught.value.place.line == 6
    return caught.value


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        (r"show x \le 1", "write `<=`"),
        (r"show x\geq0", "write `>=`"),
        (r"show x \neq 2", "write `!=`"),
        (r"show 2 \cdot x > 0", "write `*`"),
        (r"show \frac{1}{n} > 0", "`a / b`"),
        (r"show frac{1}{n} > 0", "`a / b`"),
        (r"show \sum_{i=1}^{n} P_i == 1", "`sum(P[i] for i in range(n))`"),
        (r"show sum_{i=1}^{n} P_i == 1", "`sum(P[i] for i in range(n))`"),
        (r"show \prod_i P_i <= 1", "`prod(x for"),
        (r"show max_{i} P_i <= 1", "`max(P[i] for"),
        (r"show \binom{n}{k} > 0", "`binomial(n, k)`"),
        (r"show {n \choose k} > 0", "`binomial(n, k)`"),
        (r"show \sqrt{n} > 0", "`sqrt(x)`"),
        (r"show sqrt{n} > 0", "`sqrt(x)`"),
        (r"show \log_2 n >= 0", "`log2(x)`"),
        (r"show log_2(n) >= 0", "`log2(x)`"),
        (r"show log_2 n >= 0", "`log2(x)`"),
        (r"show log_{2}(n) >= 0", "`log2(x)`"),
        (r"show log n >= 0", "`log2(x)`"),
        (r"show log2 n >= 0", "`log2(x)`"),
        (r"show (x * ln x) <= 0", "`ln(x)`"),
        (r"show x^{2} <= 1", "`^(2)`"),
        (r"show 2^{-n} <= 1", "`^(-n)`"),
        (r"show 2^{2^{n}} > 1", "exponent in round brackets"),
        (r"show {x + 1} / 2 <= 1", "group with round brackets"),
        (r"show P_{0} <= 1", "`P[0]`"),
        (r"show P_{i,j} <= 1", "`A[f][i]`"),
        (r"show sum(P_i for i in range(n)) == 1", "`P[i]`"),
        (r"show KL(P || Q) >= 0", "`KL(P, Q)`"),
        (r"show KL(P | Q) >= 0", "`KL(P, Q)`"),
        (r"show KL(P \| Q) >= 0", "`KL(P, Q)`"),
        (r"show KL(P ‖ Q) >= 0", "`KL(P, Q)`"),
        (r"show D_{KL}(P||Q) >= 0", "`KL(P, Q)`"),
        (r"show KL(P || uniform(n)) >= 0", "`KL(P, Q)`"),
        (r"show KL([x, 1 - x] || [1, 0]) >= 0", "`KL(P, Q)`"),
        (r"show KL(uniform(len(P)) \| Q) >= 0", "`KL(P, Q)`"),
        (r"show TV(P || Q) >= 0", "`TV(P, Q)`"),
        (r"show ||P - Q||_1 <= 2", "for a norm"),
        (r"show H(P | Q) >= 0", "`H(D) - MI(D, A)`"),
        (r"show 1{x > 0} <= 1", "`1 if c else 0`"),
        (r"show sum_i P_i == 1", "`sum(P[i] for"),
        (r"given y_{1} in [0, 1]", "`y_1`"),
        (r"show I(P; Q) >= 0", "`MI(D, A)`"),
        (r"show |t| <= n", "`len(t)`"),
        (r"show 2|t| <= n", "`len(t)`"),
        (r"show 0 <= 2|t|", "`len(t)`"),
        (r"show \lvert x \rvert <= 1", "`abs(x)`"),
        (r"show \left( x + 1 \right) > 0", "bracket alone"),
        (r"show $x <= 1$", "plain formula"),
        (r"$$ x <= 1 $$", "plain formula"),
        (r"\begin{equation}", "plain formula"),
        (r"show x &<= 1", "plain formula"),
        (r"show x <= 1 \\", "bracket is open"),
        (r"show t <= \{0, 1\}", "plain braces"),
        (r"show {i in t : i > 0} <= t", "`{x for x in S if c}`"),
        (r"show {i | i in t} <= t", "`{x for x in S if c}`"),
        (r"show s \cap t <= t", "write `&`"),
        (r"show s \setminus t <= s", "`s - t`"),
        (r"show x < \infty", "write `inf`"),
        (r"show \mathrm{H}(P) >= 0", "letter alone"),
        (r"given y \in [0, 1]", "write `in`"),
        (r"given y in \mathbb{R}", "`(-inf, inf)`"),
        (r"given \varepsilon in [0, 1]", "`ε`"),
        (r"given \Lambda in [0, 1]", "`Λ`"),
        (r"show \mymacro > 0", "without the backslash"),
        ("show \frac{1}{n} > 0", "as an escape"),
        ("show 2 \times n > 0", "as an escape"),
        ("show x <= 50%", "`50/100`"),
    ],
)
def test_a_habit_gets_its_fix(line, fix):
    assert fix in error_in(line).fix


@pytest.mark.parametrize(
    "line",
    [
        "% a comment",
        "  %% Theorem 3's bound (see \\cite{paper}",
        "show x <= 1 % by the lemma",
        "show x <= 1 % trivial",
        "show x <= 1 % Eq. (3)",
        "show x <= 1 % it's easy",
        "show x <= 1 % (3.2) of the paper",
        "show x <= 1 %TODO: check",
        "show n % 2 <= 1 % the remainder is small",
        "given m in 1.. % size",
        "given R in dist(n) % a prior",
        "within n <= 3 % small",
        "expect holds % surely",
        "claim d % the next",
    ],
)
def test_a_percent_comment(line):
    assert "start a comment with `#`" in error_in(line).fix


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        (r"show s \ t <= s", "write `a - b` for a set difference"),
        (r"show s\t <= s", "write `a - b` for a set difference"),
        ("show x > 0 || x < 1", "write `or`"),
        ("show KL(P, Q) > 0 || x < 1", "write `or`"),
        ("show y % 2 == 0", "introduce it above"),
        ("show s|y|t <= t", "introduce it above"),
        ("show len(s|t) <= len(y|t)", "introduce it above"),
        ("show y > 0  # 50% of \\frac", "introduce it above"),
        ("claim a b: 50% of the mass", "write `claim a_b"),
    ],
)
def test_other_errors_keep_their_fix(line, fix):
    found = error_in(line).fix
    assert found.startswith(fix)
    assert "comment" not in found


def test_texts_that_look_like_latex_keep_their_meaning():
    text = r"""claim c: $\frac{1}{2}$ is 50%
    let log_2 = 3  # \le
    let P_i = 7 % log_2
    let s = {1}|{2}|{3}
    show P_i == 1 and len(s) == 3 and (7
        % 4) == 3"""
    assert es.verify(text, timeout=120).verdict == "proved"


def test_a_single_formula_gets_the_same_fixes():
    with pytest.raises(es.NotationError, match="write `<=`"):
        es.latex(r"x \le 1")
