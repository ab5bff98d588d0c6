"""From a seed alone: a claim, a scope that is cheap to enumerate, an engine, and thresholds."""

import math
import random
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from exactsearch.errors import NotationError, Undecided, Undefined
from exactsearch.exact import real
from exactsearch.kernel.evaluate.cases import domain
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.kernel.evaluate.extents import RealExtent, reach
from exactsearch.notation.domains import DistsDomain, IntegerDomain, MembersDomain, VectorsDomain
from exactsearch.notation.reader import read_claims
from exactsearch.notation.tree import Claim, Condition
from tests.fuzz.generate import (
    BOUNDED,
    COUNTED,
    CURVES,
    FOLDS,
    HIDDEN_CURVES,
    OPEN,
    SPLIT,
    TRUE,
    Recipe,
    pick_givens,
    write_claim,
)
from tests.fuzz.givens import BY_NAME, REAL
from tests.fuzz.plain import at_random
from tests.fuzz.thresholds import pick_thresholds

ENGINE_SHARES = {"enumeration": 61, "solver": 20, "entropy": 8, "kernel": 9, "prover": 2}
FEATURE_CHANCES = {"curved": 0.4, "log": 0.2, "order": 0.45, "risk": 0.3, "inf": 0.12, "hidden": 0.12}
FEATURE_CHANCES |= {"huge": 0.08}
ENDINGS = {
    "enumeration": COUNTED * 2 + SPLIT * 4 + FOLDS * 2 + TRUE + OPEN + BOUNDED,
    "solver": SPLIT + FOLDS * 2 + TRUE + OPEN * 2 + BOUNDED * 4,
    "entropy": CURVES * 4 + HIDDEN_CURVES,
    "kernel": OPEN + BOUNDED,
    "prover": TRUE + OPEN + BOUNDED * 3,
}
# How many finite givens and how many real ones, beside those on which their domains depend.
MIXTURES = [(0, 1)] * 3 + [(0, 2)] * 3 + [(1, 0), (1, 0), (2, 0), (1, 1), (1, 1), (1, 2)]
# The steps of the plain evaluator that a scope may take. The few large ones reach families on three points.
BUDGETS = [700] * 26 + [2500] * 6 + [12_000]
MAX_POINTS = 600


@dataclass(frozen=True)
class Trial:
    seed: int
    engine: str
    text: str
    claim: Claim
    ranges: dict
    grid: int
    thresholds: dict

    def __str__(self):
        scope = ", ".join(f"{name} = {low}..{high}" for name, (low, high) in self.ranges.items())
        lowered = "".join(f", {name} = {value}" for name, value in self.thresholds.items())
        return f"# {scope}, grid {self.grid}{lowered}\n{self.text}"


def _named(rng, *options):
    return tuple(BY_NAME[name] for name in rng.choice(options))


def _recipe(rng, engine):
    features = {name for name, chance in FEATURE_CHANCES.items() if rng.random() < chance}
    ending, depth = rng.choice(ENDINGS[engine]), rng.choice([1, 1, 2, 2, 2, 2, 3])
    givens = pick_givens(rng, *rng.choice(MIXTURES))
    if ending in FOLDS:
        givens, depth = _named(rng, "P", "Pq", "Pq", "Pq", "tP", "tPq", "CP", "Pv"), rng.choice([2, 3, 3])
    if engine == "solver" and any(given in REAL for given in givens):
        features -= {"log"}
    if engine == "entropy":
        features = features - {"huge", "inf"} | {"log"}
        givens, depth = _named(rng, "q", "q", "q", "q", "qx", "P", "P", "tP", "Pq"), rng.choice([0, 1, 1])
    if engine in ("kernel", "prover"):
        depth = rng.choice([1, 1, 2])
    one_flaw, second_size = rng.random() < 0.5, rng.random() < 0.5
    return Recipe(frozenset(features), givens, ending, depth, one_flaw, second_size)


def _steps(x, n):
    """About how many steps the evaluator takes over an expression."""
    if x.op == "for":
        source, only, body = x.args
        member = source.type.member.kind
        length = {"set": 2**n if len(source.args) < 2 else n, "vector": n * n}.get(member, n)
        return _steps(source, n) + length * (1 + _steps(only, n) + _steps(body, n))
    if x.op in ("var", "const"):
        return 0
    own = {"mass": n, "bias": 3 * n, "TV": 5 * n, "volume": 10 * n, "mix": 8 * n, "ln": 8, "log2": 12}
    own |= {"H": 12 * n, "KL": 20 * n, "MI": 50 * n, "h": 30, "sqrt": 8, "exp": 8, "pow": 4, "set": n}
    return own.get(x.op, 1) + sum(_steps(a, n) for a in x.args)


def _domain_size(given, ends, ranges, grid):
    if isinstance(given.domain, IntegerDomain):
        return len(list(domain(given, ends, ranges, grid)))
    if isinstance(given.domain, MembersDomain):
        return ends[0].size
    if given.domain.has_masses:
        each = math.comb(grid + max(1, ends[-1].size) - 1, grid)
    else:
        span = RealExtent(*ends[-2:], given.domain.closed, reach(given.domain)).numerators(grid)
        each = max(0, span.stop - span.start)
    return each ** ends[0].size if isinstance(given.domain, DistsDomain | VectorsDomain) else each


def _count(givens, point, ranges, grid, most):
    """The number of assignments, or any number past `most`. An empty domain is still visited, once."""
    if not givens:
        return 1
    given, *rest = givens
    try:
        ends = [evaluate(end, point) for end in given.args]
    except Undefined:
        return 1
    size = _domain_size(given, ends, ranges, grid)
    if size == 0 or size > most:
        return max(1, size)
    if not any(given.name in end.free for later in rest for end in later.args):
        return size * _count(rest, point, ranges, grid, most // size)
    total = 0
    for value in domain(given, ends, ranges, grid):
        total += _count(rest, point | {given.name: value}, ranges, grid, most - total)
        if total > most:
            break
    return total


def _scope(rng, claim, engine):
    """The sizes and the grid: random ones, made smaller until they fit a budget."""
    budget = rng.choice(BUDGETS) if engine == "enumeration" else rng.choice(BUDGETS[:-1])
    n, grid = (
        rng.choice([1, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 5]),
        rng.choice([2, 2, 2, 3, 3, 4, 4, 6, 12, 96]),
    )
    if engine == "entropy":
        n = rng.choice([2, 2, 3])
    if not claim.has_reals:
        grid, budget = 1, 3 * budget  # such steps are cheaper, too
    from_one = rng.random() < 0.2
    lines = [line.expr for line in (*claim.premises, *claim.shows) if isinstance(line, Condition)]
    while True:
        ranges = dict.fromkeys(claim.sizes, (1, 2)) | {"n": (1 if from_one else n, n)}
        most = min(MAX_POINTS, budget // (4 + sum(_steps(x, n) for x in lines)))
        if n <= 2 and grid <= 2:
            most = max(most, 40 if grid == 2 else 70)
        if (n, grid) == (1, 1) or _count(claim.givens, {}, ranges, grid, most) <= most:
            return ranges, grid
        if grid > 2 and (n <= 3 or rng.random() < 0.5):
            grid = max(2, grid // 2)
        elif n > 2 or grid == 1:
            n -= 1
        else:
            grid = 1


def _values(rng, claim, line, ranges, tries=4):
    """Rationals at or just under the left side of a line, at a few points where it is reached."""
    above = replace(claim, premises=tuple(other for other in claim.premises if other is not line), shows=())
    for judgement in at_random(rng, above, ranges, tries):
        if judgement.status == "holds" and line.expr.op == "le":
            with suppress(Undefined, Undecided):
                value = evaluate(line.expr.args[0], judgement.point)
                if isinstance(value, real.Real):
                    value = Fraction(real.floor(real.multiply(value, 64)), 64)
                if not isinstance(value, float) and len(real.exact_text(value)) < 60:
                    yield value


def _limit(rng, claim, ending, ranges):
    if ending in SPLIT:
        tie = min(_values(rng, claim, claim.premises[-1], ranges), key=lambda x: x.denominator, default=0)
        return f"{rng.choice(['<=', '>=', '==', '<=', '>=', '<', '>'])} {tie}"
    if ending in CURVES + HIDDEN_CURVES:
        largest = max(_values(rng, claim, claim.shows[0], ranges, 6), default=0)
        slack = rng.choice([0, Fraction(1, 50), Fraction(1, 50), Fraction(1, 10), Fraction(1, 3)])
        return f"{rng.choice(['<=', '<'])} {largest + slack}"
    largest = max(_values(rng, claim, claim.shows[0], ranges), default=0)
    slack = rng.choice([Fraction(1, 50), Fraction(1, 8), Fraction(1, 2), 2])
    return rng.choice([f"<= {largest}", f"< {largest}", f"!= {largest}", *[f"<= {largest + slack}"] * 2])


def trial(seed):
    """The few texts that the notation refuses, such as an index that is a constant fraction, are replaced."""
    rng = random.Random(seed)
    (engine,) = rng.choices(list(ENGINE_SHARES), list(ENGINE_SHARES.values()))
    while True:
        recipe = _recipe(rng, engine)
        text = write_claim(rng, recipe)
        try:
            (claim,) = read_claims(text.replace("LIMIT", "0"))
            ranges, grid = _scope(rng, claim, engine)
        except (NotationError, Undecided):
            continue
        if "LIMIT" in text:
            text = text.replace("<= LIMIT", _limit(rng, claim, recipe.ending, ranges))
            (claim,) = read_claims(text)
        return Trial(seed, engine, text, claim, ranges, grid, pick_thresholds(rng))
