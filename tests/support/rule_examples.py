"""For each rule: a claim, a proof that needs the rule, and the changes that must spoil it."""

from exactsearch.kernel.proof.rules import fact
from tests.support.proofs import claim, product


def refutation(*steps, suppose="no", contradiction=None):
    """Unless it is told which lines conflict, it cites the supposition and each step."""
    if contradiction is None:
        contradiction = [suppose, *(step["line"] for step in steps)]
    return {"suppose": suppose, "steps": list(steps), "contradiction": contradiction}


def proof(statement, *steps, lemmas=(), **options):
    """A proof of a claim whose one goal is its `show` line."""
    goal = f"show {statement.shows[0].text}"
    return {"lemmas": list(lemmas), "goals": {goal: [refutation(*steps, **options)]}}


def step(rule, line="one", **fields):
    return {"line": line, "rule": rule, **fields}


def use(rule, cited, line="one", show=0, **arguments):
    return step(rule, line, claim=cited.name, show=cited.shows[show].text, arguments=arguments)


def example(statement, steps, spoilers, **options):
    return statement, proof(statement, *steps, **options), spoilers


REAL = "given x in (-inf, inf)"
POINTS = ["given n in 1..", "given P in dist(n)"]
SQUARE = claim(REAL, "show x^2 + 1 >= 2*x")
ADD_SQUARE = step("combine", products=[product(("2*x - x^2 - 1", ">")), product(square="x - 1")], uses=["no"])
SQUARE_PROOF = proof(SQUARE, ADD_SQUARE)
DOUBLING = claim("given n in 0..", "show 2^n >= 1 + n")
SMALL, BIG = "all(2*y < 1 for y in P)", "any(2*y > 1 for y in P)"

EXAMPLES = {
    "combine": example(
        SQUARE,
        [ADD_SQUARE],
        [("x - 1", "x + 1"), (">", ">="), (">", "!="), ("1", "-1"), ("1", "x"), (["no"], [])],
    ),
    "have": example(
        SQUARE,
        [step("have", "two", statement="x^2 + 1 >= 2*x", proof=refutation(ADD_SQUARE))],
        [("x^2 + 1 >= 2*x", "x^2 + 1 > 2*x"), ("x^2 + 1 >= 2*x", "x"), ("x^2 + 1 >= 2*x", "y > 0")],
        suppose="outer",
    ),
    "sum": example(
        claim(*POINTS, "given t in subsets(n)", "show P(t) <= 1"),
        [
            step(
                "sum",
                over=[["i", "range(n)"]],
                term="0 if i in t else P[i]",
                relation=">=",
                proof=refutation(suppose="term"),
            )
        ],
        [
            (">=", ">"),
            (">=", "=="),
            (">=", "!="),
            ("range(n)", "range(n - 1)"),
            ("range(n)", "t"),
            ("i", "n"),
        ],
        contradiction=["no", "one", "given P"],
    ),
    "reindex": example(
        claim("given n in 0..", "show sum((i + 1)^9 for i in range(n)) == sum(i^9 for i in 1..n)"),
        [
            step(
                "reindex",
                over=[["i", "range(n)"]],
                condition="True",
                term="(i + 1)^9",
                onto=[["j", "range(1, n + 1)"]],
                new_condition="0 < j",
                old=["j - 1"],
                new=["i + 1"],
            )
        ],
        [("j - 1", "j"), ("i + 1", "i"), ("range(1, n + 1)", "range(1, n)"), ("0 < j", "1 < j"), ("j", "n")],
    ),
    "define": example(
        claim(REAL, "show floor(x) <= x"),
        [step("define", term="floor(x)")],
        [("floor(x)", "floor(2*x)"), ("floor(x)", "2*floor(x)"), ("floor(x)", "x")],
    ),
    "enclose": example(
        claim("show ln(2) < 7/10"),
        [step("enclose", term="ln(2)", low="0.69", high="7/10")],
        [("0.69", "0.6932"), ("7/10", "0.6931"), ("ln(2)", "ln(3)"), ("0.69", "ln(2)")],
    ),
    "instance": example(
        claim(*POINTS, "assume all(y > 0 for y in P)", "show P[0] > 0"),
        [step("instance", of="all(y > 0 for y in P)", at="0")],
        [("0", "n"), ("0", "1/2"), ("0", "{0}"), ("all(y > 0 for y in P)", "any(y > 0 for y in P)")],
        contradiction=["no", "one", "assume all(y > 0 for y in P)"],
    ),
    "obtain": example(
        claim(*POINTS, f"assume {SMALL}", "show all(2*y <= 1 for y in P)"),
        [
            step("obtain", "big", of=BIG, name="i", uses=["no"]),
            step("instance", "small", of=SMALL, at="i"),
            step(
                "combine",
                products=[product(("2*P[i] - 1", ">")), product(("1 - 2*P[i]", ">"))],
                uses=["big", "small", f"assume {SMALL}"],
            ),
        ],
        [
            ("i", "n"),
            ("i", "#0"),
            (BIG, "any(3*y > 2 for y in P)"),
            (["no"], []),
            (f"assume {SMALL}", "given P"),
        ],
    ),
    "congruence": example(
        claim(REAL, "assume x == 2", "show exp(x) == exp(2)"),
        [step("congruence", sides=["x", "2"], variable="z", term="exp(z)")],
        [("2", "3"), ("exp(z)", "exp(x)"), ("z", "y")],
        contradiction=["no", "one", "assume x == 2"],
    ),
    "mean_value": example(
        claim("given x in (0, inf)", "show exp(x) > 1 + x"),
        [
            step("mean_value", sides=["0", "x"], variable="z", term="exp(z) - z", name="c"),
            step(
                "combine",
                "two",
                products=[product(("1 + x - exp(x)", ">=")), product(("exp(x) - 1 - x*exp(c)", "=="))],
                uses=["no", "one"],
            ),
        ],
        [("0", "-1"), ("0", "2*x"), ("c", "x"), ("exp(z) - z", "exp(z) - floor(z)"), ("z", "y")],
    ),
    "bisect": example(
        claim("given x in [0, 2]", "show exp(x) > 2.718*x"),
        [step("bisect", sides=["0", "2"], variable="z", term="exp(z) - 2.718*z", at="x")],
        [
            ("2", "1"),
            ("2", "x"),
            ("x", "2*x"),
            ("x", "z"),
            ("0", "3"),
            ("exp(z) - 2.718*z", "exp(z) - 2.718*x"),
            ("z", "y"),
        ],
    ),
    "fact": example(
        claim(*POINTS, "show H(P) <= log2(n)"),
        [use("fact", fact("log_sum"), S="range(n)", a=["i", "P[i]"], b=["i", "1"])],
        [
            ("log_sum", "grouping"),
            ("log_sum", "no_such_fact"),
            (fact("log_sum").shows[0].text, "False"),
            ("fact", "lemma"),
            ("1", "-1"),
            ("range(n)", "P"),
        ],
    ),
    "lemma": example(
        claim(REAL, "show 4*x^2 + 1 >= 4*x"),
        [use("lemma", SQUARE, x="2*x")],
        [("2*x", "x"), ("example", "other"), ("lemma", "fact"), ("x - 1", "x")],
        lemmas=[{"claim": SQUARE.text, "proof": SQUARE_PROOF}],
    ),
    "induction": example(
        DOUBLING,
        [
            step("congruence", "base", sides=["n", "0"], variable="z", term="2^z"),
            step(
                "have",
                "positive",
                statement="n != 0",
                proof=refutation(
                    step(
                        "combine",
                        products=[
                            product(("1 + n - 2^n", ">")),
                            product(("2^n - 1", "==")),
                            product(("-n", "==")),
                        ],
                        uses=["no", "zero", "base"],
                    ),
                    suppose="zero",
                ),
            ),
            use("induction", DOUBLING, "before", n="n - 1") | {"on": "n"},
            step(
                "combine",
                products=[
                    product(("2^n - 2*n", ">=")),
                    product(("1 + n - 2^n", ">")),
                    product(("n - 1", ">=")),
                ],
                uses=["no", "positive", "before"],
            ),
        ],
        [("n - 1", "n"), ("n - 1", "n + 1"), ("example", "other")],
    ),
}
