"""Exact reals against the standard library's `decimal`, which rounds ln, exp and sqrt correctly."""

import math
import pickle
from decimal import Decimal, localcontext
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactsearch.errors import InputError, TooLarge, Undecided, Undefined
from exactsearch.exact import extended, real
from exactsearch.exact.logs import gathered, sum_of_logs
from exactsearch.exact.real import Real, exp, ln, log2, sqrt
from exactsearch.exact.ties import coprime_basis

seeded = settings(derandomize=True, deadline=None, max_examples=150)
positive = st.builds(F, st.integers(1, 60), st.integers(1, 60))
formulas = st.recursive(
    st.one_of(positive, st.tuples(st.sampled_from(["ln", "sqrt", "cbrt"]), positive)),
    lambda inner: st.one_of(
        st.tuples(st.sampled_from(["ln", "sqrt", "exp"]), inner),
        st.tuples(st.sampled_from(["+", "-", "*", "/"]), inner, inner),
    ),
    max_leaves=5,
)
OPERATIONS = {
    "+": (real.add, lambda a, b: a + b),
    "-": (real.subtract, lambda a, b: a - b),
    "*": (real.multiply, lambda a, b: a * b),
    "/": (real.divide, lambda a, b: a / b),
    "ln": (ln, Decimal.ln),
    "sqrt": (sqrt, Decimal.sqrt),
    "cbrt": (lambda x: real.power(x, F(1, 3)), lambda x: (x.ln() / 3).exp()),
    "exp": (exp, Decimal.exp),
}


def both(formula):
    """The exact number and its digits, away from the edges of each operation's domain."""
    if isinstance(formula, F):
        return formula, Decimal(formula.numerator) / formula.denominator
    op, *parts = formula
    numbers, digits = zip(*map(both, parts), strict=True)
    last = digits[-1]
    if (
        (op in ("ln", "sqrt") and last < 1e-9)
        or (op == "/" and abs(last) < 1e-9)
        or (op == "exp" and abs(last) > 9)
    ):
        return numbers[0], digits[0]
    return OPERATIONS[op][0](*numbers), OPERATIONS[op][1](*digits)


@seeded
@given(formulas, formulas)
def test_signs_digits_and_floors_agree_with_decimal(first, second):
    with localcontext(prec=150):
        (a, x), (b, y) = both(first), both(second)
        low, high = real.ball_ends(real.ball(a, 200))
        assert low - F(1, 10**60) <= F(x) <= high + F(1, 10**60)
        assert abs(Decimal(real.decimal_text(a, 40)) - x) <= Decimal("1e-38") * (1 + abs(x))
        if abs(x - y) > 1e-60:
            assert real.compare(a, b) == (1 if x > y else -1)
        if abs(x - round(x)) > 1e-60:
            assert real.floor(a) == math.floor(x)


@seeded
@given(formulas)
def test_the_normal_form_keeps_the_value(formula):
    with localcontext(prec=150):
        number, digits = both(formula)
        if isinstance(split := real.settle(number), F):
            assert abs(split - F(digits)) < 1e-60
        text = real.exact_text(number).replace("^", "**")
        again = sympy.sympify(text, {"log2": lambda x: sympy.log(x, 2)}).evalf(60, maxn=400, chop=1e-80)
        assert abs(Decimal(str(again)) - digits) <= Decimal("1e-40") * (1 + abs(digits))


@seeded
@given(positive, positive, positive)
def test_identities_are_ties_and_near_misses_are_not(a, b, c):
    pairs = [
        (ln(a * b), real.add(ln(a), ln(b))),
        (real.multiply(sqrt(a), sqrt(b)), sqrt(a * b)),
        (
            real.power(real.add(sqrt(a), log2(b)), 2),
            real.total([a, real.power(log2(b), 2), real.multiply(sqrt(4 * a), log2(b))]),
        ),
        (sqrt(real.add(c + 9, ln(a * b))), sqrt(real.total([ln(b), 9, ln(a), c]))),
        (exp(real.add(ln(a), sqrt(c))), real.multiply(a, exp(sqrt(c)))),
    ]
    for left, right in pairs:
        assert real.compare(left, right) == 0
        assert real.compare(left, real.add(right, F(1, 10**200))) == -1


def test_a_tie_between_logs_of_huge_numbers_needs_no_factoring():
    p, q, r = 2**521 - 1, 2**607 - 1, 2**1279 - 1
    assert ln(p * q) + ln(q * r) == ln(p * r) + 2 * ln(q)
    assert ln(p * q + 1) > ln(p) + ln(q)


def test_logs_of_quotients_of_exponentials_tie():
    e = exp(1)
    assert ln(e / (1 + e)) == 1 - ln(1 + e)
    assert ln(1 + exp(-28)) == ln(1 + exp(28)) - 28
    assert ln((1 - e) / (-1 - e)) == ln(e - 1) - ln(e + 1)
    assert ln((e * e + 3 * e + 2) / (e + 2)) == ln(1 + e)
    assert ln(e / (1 + e)) < 1 - ln(1 + e) + F(1, 10**400)


@seeded
@given(
    positive, positive, st.sampled_from([ln, exp, sqrt, log2, lambda x: real.power(3, x)]), st.integers(0, 3)
)
def test_equal_functions_of_arguments_that_tie_only_after_cancelling(a, b, function, shape):
    x = [sqrt(a), log2(a + 1), ln(a + 1), real.add(sqrt(a), ln(b + 1))][shape]
    factor = real.add(sqrt(b), ln(a + 2))
    disguised = real.divide(real.multiply(x, factor), factor)
    assert (
        real.compare(function(disguised), function(x)) == real.compare(function(x), function(disguised)) == 0
    )
    assert real.compare(function(real.add(disguised, F(1, 10**400))), function(x)) == 1


def test_a_root_in_a_denominator_ties():
    assert 1 / (1 + sqrt(2)) == sqrt(2) - 1


def test_a_tie_that_no_identity_shows_is_undecided_not_unequal():
    with pytest.raises(Undecided):
        real.compare(sqrt(3 + 2 * sqrt(2)), 1 + sqrt(2))


@seeded
@given(st.lists(st.integers(1, 10**12), max_size=6))
def test_the_basis_is_coprime_and_gives_every_integer(integers):
    basis = coprime_basis(integers)
    assert all(math.gcd(a, b) == 1 for i, a in enumerate(basis) for b in basis[:i])
    for n in integers:
        for b in basis:
            while n % b == 0:
                n //= b
        assert n == 1


def test_rational_results_come_back_as_fractions():
    for value, expected in [
        (log2(6) - log2(3), 1),
        (sqrt(2) * sqrt(8), 4),
        (log2(3) + F(1, 3**99) - log2(3), F(1, 3**99)),
    ]:
        assert type(value) is F
        assert value == expected


def test_a_real_is_a_well_behaved_value():
    x = F(3, 2) - log2(3) / 4
    assert str(x) == "3/2 - log2(3)/4"
    assert (round(x), round(x, 3)) == (1, F(1104, 1000))
    assert f"{x:.4f}" == "1.1038"
    assert float(x) == pytest.approx(1.5 - math.log2(3) / 4)
    assert pickle.loads(pickle.dumps(x)) == x
    assert len({log2(9), 2 * log2(3)}) == 1
    assert -math.inf < x < math.inf
    assert (math.floor(x), math.ceil(x), abs(-x)) == (1, 2, x)


def test_a_real_compares_exactly_with_sympy_constants():
    assert log2(6) == 1 + sympy.log(3, 2)
    assert log2(6) != sympy.log(3, 2)
    assert sqrt(2) < sympy.sqrt(3)
    assert sympy.sympify(sqrt(2) / 2) == sympy.sqrt(2) / 2


@pytest.mark.parametrize(
    "compute",
    [
        lambda: real.divide(1, real.subtract(ln(4), real.multiply(2, ln(2)))),
        lambda: ln(0),
        lambda: log2(-1),
        lambda: sqrt(real.negate(ln(2))),
        lambda: real.power(0, -1),
        lambda: real.power(-2, sqrt(2)),
        lambda: real.factorial(F(1, 2)),
        lambda: real.binomial(-1, 0),
        lambda: extended.total([math.inf, -math.inf]),
        lambda: extended.divide(math.inf, math.inf),
    ],
)
def test_what_has_no_value_is_undefined(compute):
    with pytest.raises(Undefined):
        compute()


def test_conventions_at_the_edges():
    assert real.power(0, 0) == 1
    assert real.power(-2, Real("sum", log2(12), real.negate(log2(3)))) == 4
    assert real.binomial(3, 5) == real.binomial(3, -1) == 0
    assert extended.multiply(0, math.inf) == 0
    assert extended.compare(math.inf, math.inf) == 0
    assert extended.compare(log2(3), math.inf) == -1
    assert extended.total([1, math.inf]) == math.inf


@pytest.mark.parametrize(
    "compute",
    [lambda: real.power(9, 9**9), lambda: real.factorial(10**9), lambda: real.binomial(10**9, 10**8)],
)
def test_huge_numbers_are_refused(compute):
    with pytest.raises(TooLarge):
        compute()


def test_a_rounded_float_is_not_compared():
    with pytest.raises(InputError, match="Fraction"):
        _ = log2(3) < math.log2(3)


def test_arithmetic_with_a_sympy_constant_still_decides_ties():
    assert log2(3) + sympy.log(6) - sympy.log(2) - sympy.log(3) == log2(3)
    assert log2(3) - sympy.log(9) / sympy.log(4) == F(0)
    assert sqrt(2) - 1 / (sympy.sqrt(2) - 1) + sympy.Rational(1, 10**40) == F(1, 10**40) - 1
    assert (sqrt(2) * sympy.Symbol("r")).free_symbols


def test_conversions_and_formats():
    assert (int(log2(3)), int(-log2(3)), math.trunc(+sqrt(99))) == (1, -1, 9)
    assert f"{log2(3):>9}" == "  log2(3)"
    with localcontext(prec=200):
        assert f"{sqrt(2 * 10**60):.100f}" == f"{Decimal(2 * 10**60).sqrt():.100f}"


@seeded
@given(st.lists(st.builds(F, st.integers(-9, 9), st.integers(1, 12)) | st.integers(-9, 9)))
def test_a_total_is_the_plain_sum(terms):
    assert real.total(terms) == sum(terms)
    assert isinstance(real.total(terms), int) == (sum(terms).denominator == 1)


@seeded
@given(st.lists(st.tuples(positive, positive), max_size=6), positive)
def test_gathering_logs_keeps_the_value(pairs, scale):
    pairs = [*pairs, (sqrt(2), 3), (-2, sqrt(5)), (1, 211 * 223), (-1, 211)]
    plain = real.total(real.multiply(c, log2(x)) for c, x in pairs)
    assert real.compare(sum_of_logs(pairs), plain) == 0
    nested = real.subtract(real.multiply(scale, plain), real.add(log2(scale), ln(3)))
    assert real.compare(gathered(nested), nested) == 0


def test_other_constants_are_compared_by_their_enclosures():
    assert sqrt(9 + F(8696, 10**4)) < sympy.pi
    assert sqrt(9 + F(8697, 10**4)) > sympy.pi
    assert log2(3) != sympy.pi
    with pytest.raises(Undecided, match="parameters"):
        assert log2(3) < sympy.Symbol("r")
