"""Typeset formulas say what their text says."""

import math
import re
import xml.etree.ElementTree as ET
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import exactsearch as es
from exactsearch.display import statements
from exactsearch.display.formula import Math
from exactsearch.display.typeset import Typesetter
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.notation import catalogue
from exactsearch.notation.definitions import function_names, library
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.functions import FUNCTIONS
from exactsearch.notation.reader import read
from exactsearch.notation.tree import REAL


def squeezed(tex):
    return (
        re.sub(r"\s|\\left|\\right|\\allowbreak|\\[,;]", "", tex).replace("brace", "B").replace("brack", "K")
    )


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("a - (b - c)", "a-(b-c)"),
        ("((a - b)) - (c * d)", "a-b-cd"),
        ("-a^2", "-a^{2}"),
        ("(-a)^2", "(-a)^{2}"),
        ("a * -b", "a(-b)"),
        ("a - -b", "a-(-b)"),
        ("a^b^c", "a^{b^{c}}"),
        ("(a^b)^c", "(a^{b})^{c}"),
        ("(a/b)^2", r"(\frac{a}{b})^{2}"),
        ("x⁻²", "x^{-2}"),
        ("2 * 3 * k", r"2\cdot 3k"),
        ("2 * (1/3)", r"2\cdot\frac{1}{3}"),
        ("(1 - p)/p * x", r"\frac{1-p}{p}x"),
        ("a / b / (c + 1)", r"\frac{a}{b(c+1)}"),
        ("a / (b / c)", r"\frac{a}{\frac{b}{c}}"),
        ("a * b // c", r"\lfloor\frac{ab}{c}\rfloor"),
        ("a * b % c + 1", r"((ab)\bmod c)+1"),
        ("rate * x", r"\mathit{rate}\cdot x"),
        ("0.10 + 1e-13 + 2.5E3", r"0.10+10^{-13}+2.5\cdot 10^{3}"),
        ("ln(2) * x + x * ln(2)", r"(\ln 2)x+x\ln 2"),
        ("log2(n + 1)^2", r"(\log_{2}(n+1))^{2}"),
        ("factorial(n + 1) * factorial(n)^2", "(n+1)!(n!)^{2}"),
        ("q_min + eps + β_1", r"q_{\mathrm{min}}+\varepsilon+\beta_{1}"),
        ("eps + ε", r"\mathit{eps}+\varepsilon"),
        ("x_1 + x[1]", r"\mathit{x\_1}+x_{1}"),
        ("q_a[i] + A[f][i] + A[f](t)", "(q_{a})_{i}+A_{f,i}+A_{f}(t)"),
        ("sum(x[i] + 1 for i in range(n))", r"\sum_{i=0}^{n-1}(x_{i}+1)"),
        ("sum(x for x in P) * y", r"(\sum_{x\in P}x)y"),
        ("sum(x * y for x in P)^2", r"(\sum_{x\in P}xy)^{2}"),
        ("prod(i for i in range(1, n + 1) if i != 3)", r"\prod_{\substack{i=1\\i\ne3}}^{n}i"),
        ("sum({x for x in P})", r"\operatorname{sum}(\lB x:x\in P\rB)"),
        ("not a < b or c and d", r"\text{not}(a<b)\text{or}(c\text{and}d)"),
        ("all(x > 0 for x in P) or c", r"(\forall x\in P:x>0)\text{or}c"),
        ("(a < b) == (c < d)", "(a<b)=(c<d)"),
        ("2 * (1 if x > 0 else 0)", r"2\cdot\mathbf{1}\lK x>0\rK"),
        ("range(1) | range(2) | range(3)", r"\lB0\rB\cup\lB0,1\rB\cup\lB0,\ldots,2\rB"),
        ("s | t & u", r"s\cup(t\cap u)"),
        ("x not in (0, inf]", r"x\notin(0,\infty\rK"),
        ("(a if c else b) + 1", r"(\begin{cases}a&\text{if}c\\b&\text{otherwise}\end{cases})+1"),
    ],
)
def test_formulas(text, tex):
    assert squeezed(es.latex(text)) == squeezed(tex)


def shown(*lines):
    (claim,) = read("\n".join(["claim c", "given n in 1..", *lines]))
    return squeezed(statements.lines(claim).items[-1].content[0].latex)


def test_types_choose_the_symbols():
    sets = "given s, t in subsets(n)"
    assert shown(sets, "show s - t <= s") == r"s\setminust\subseteqs"
    assert shown(sets, "let f(a, b) = a - b", "show len(f(s, t)) - n <= n") == r"\lvertf(s,t)\rvert-n\len"
    assert shown(sets, "show all(u < t for u in subsets(s))") == r"\forallu\subseteqs:u\subsetneqt"
    assert shown("show sum(i for i in 1..n/2) > 0") == r"\sum_{i=1}^{\lfloor\frac{n}{2}\rfloor}i>0"


def test_a_count_over_a_vector_keeps_its_repeats():
    assert shown("given P in dist(n)", "show count(x > 0 for x in P) > 0").startswith(
        r"\sum_{x\inP}\mathbf{1}"
    )
    assert shown("show count(i > 0 for i in range(n)) > 0").startswith(r"\lvert\lBi\in")


def test_a_name_hides_a_function_from_its_own_line_on():
    assert (
        shown("let sqrt(x) = x", "given inf in 1..2", "show sqrt(inf) > 0")
        == r"\mathit{sqrt}(\mathit{inf})>0"
    )
    assert shown("show all(inf < 3 for inf in range(n)) and n < inf").endswith(r"<3)\text{and}n<\infty")
    (claim,) = read("claim c\nlet a = sqrt(2)\nlet sqrt = 1\nshow a > sqrt")
    assert r"\sqrt{2}" in statements.lines(claim).items[0].content[0].latex


@pytest.mark.parametrize("name", function_names())
def test_every_function_shows_all_its_arguments(name):
    function = FUNCTIONS.get(name) or library()[name].signature
    names = "uvw"[: len(function.parameters)]
    formula = Typesetter().text(f"{function.name}({', '.join(names)})")
    assert set(names) <= {node.text for node in ET.fromstring(formula.mathml).iter("mi")}


def test_the_whole_catalogue_is_typeset():
    for statement in catalogue.statements():
        for item in statements.lines(statement).items:
            assert isinstance(item.content[0], Math)
            for part in (x for x in item.content if isinstance(x, Math)):
                ET.fromstring(part.mathml)
                assert part.latex.count("{") == part.latex.count("}")
                assert part.latex.count(r"\left") == part.latex.count(r"\right")


# A reader of the printed form, who knows the conventions of mathematics and not the tree behind it.

POINT = {"a": Fraction(7, 3), "b": Fraction(-5, 2), "c": Fraction(11, 7), "i": Fraction(13, 5)}
CLOSERS = {"(": ")", "⌊": "⌋"}


def symbols(node):
    """Rows cannot be seen on a page, so they are flattened."""
    if node.tag == "mrow":
        return [x for child in node for x in symbols(child)]
    return [] if node.tag == "mspace" or node.text == "\u2062" else [node.text if node.tag == "mo" else node]


class Reader:
    def __init__(self, point, items):
        self.point, self.items = point, items

    def whole(self):
        value = self.sum()
        if self.accept("mod"):
            value %= self.factor()
        return value

    def accept(self, *texts):
        return self.items.pop(0) if self.items and self.items[0] in texts else None

    def sum(self):
        value = -self.product() if self.accept("−") else self.product()
        while sign := self.accept("+", "−"):
            value += self.product() if sign == "+" else -self.product()
        return value

    def product(self):
        value = self.factor()
        while self.items and self.items[0] not in ("+", "−", "mod", *CLOSERS.values()):
            if not self.accept("⋅"):
                assert getattr(self.items[0], "tag", "") not in ("mn", "mfrac"), "it reads as one number"
            value *= self.factor()
        return value

    def part(self, node):
        reader = Reader(self.point, symbols(node))
        value = reader.whole()
        assert not reader.items
        return value

    def factor(self):
        item = self.items.pop(0)
        if item in CLOSERS:
            value = self.whole()
            assert self.accept(CLOSERS[item])
            return Fraction(math.floor(value)) if item == "⌊" else value
        if item.tag == "munderover":  # always i = 0..1; it takes in the product that follows
            rest, terms = self.items, []
            for i in (0, 1):
                reader = Reader(self.point | {"i": Fraction(i)}, list(rest))
                terms.append(reader.product())
                self.items = reader.items
            return sum(terms)
        if item.tag == "mfrac":
            return self.part(item[0]) / self.part(item[1])
        if item.tag == "msup":
            base = Reader(self.point, symbols(item[0]))
            assert item[0].tag in ("mi", "mn") or base.items[0] in CLOSERS
            value = base.factor()
            assert not base.items, "the exponent would sit on the last symbol alone"
            return value ** self.part(item[1])
        return Fraction(item.text) if item.tag == "mn" else self.point[item.text]


def compound(part):
    return st.one_of(
        st.tuples(part, st.sampled_from(["+", "-", "*", "*", "/", "/", "//", "%"]), part).map(" ".join),
        part.map("({})".format),
        part.map("-{}".format),
        part.map("({})^2".format),
        part.map("sum({} for i in range(2))".format),
    )


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.recursive(st.sampled_from([*POINT, "2", "3", "a^2"]), compound, max_leaves=9))
def test_the_printed_form_has_the_value_of_the_text(text):
    try:
        expected = evaluate(parse_expression(text, dict.fromkeys(POINT, REAL)), POINT)
    except es.Undefined:
        assume(False)
    assert Reader(POINT, []).part(ET.fromstring(Typesetter().text(text).mathml)) == expected


@pytest.mark.parametrize("text", ["x +", "", r"\input{x}", "a\nb", "1" * 200, "(" * 80 + "1" + ")" * 80])
def test_what_cannot_be_typeset_is_kept_as_text(text):
    assert statements.written(text).text == text


def test_latex_of_numbers_and_of_bad_input():
    assert es.latex(Fraction(-3, 4)) == r"-\frac{3}{4}"
    assert squeezed(es.latex(es.entropy(["1/3", "2/3"]))) == r"\log_{2}3-\frac{2}{3}"
    with pytest.raises(es.NotationError):
        es.latex("x +")
    with pytest.raises(es.InputError, match="a dict cannot be typeset"):
        es.latex({})
