"""From a seed alone: a claim, a scope that is cheap to enumerate, an engine, and thresholds."""

import random
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from exactsearch.errors import NotationError, Undecided, Undefined
from exactsearch.exact import real
from exactsearch.kernel.cases import points
from exactsearch.kernel.evaluator import evaluate
from exactsearch.notation.reader import read_claims
from exactsearch.notation.tree import Claim, Condition
from tests.fuzz import generate
from tests.fuzz.givens import BY_NAME
from tests.fuzz.plain import at_random
from tests.fuzz.thresholds import pick_thresholds

ENGINE_SHARES = {"enumeration": 58, "solver": 20, "entropy": 5, "kernel": 14, "prover": 3}
FEATURE_CHANCES = {"curved": 0.4, "log": 0.2, "order": 0.45, "risk": 0.3, "inf": 0.12, "hidden": 0.12}
FEATURE_CHANCES |= {"huge": 0.08}
ENDINGS = {
    "enumeration": generate.COUNTED * 4 + generate.TRUE + generate.OPEN + generate.BOUNDED * 2,
    "solver": generate.COUNTED + generate.TRUE + generate.OPEN * 2 + generate.BOUNDED * 6,
    "entropy": generate.CURVES,
    "kernel": generate.OPEN + generate.BOUNDED,
    "prover": generate.TRUE + generate.OPEN + generate.BOUNDED * 3,
}
# The steps of the plain evaluator that a scope may take. The few large ones reach families on three points.
BUDGETS = [1500] * 14 + [5000] * 5 + [25_000]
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


def _recipe(rng, engine):
    features = {name for name, chance in FEATURE_CHANCES.items() if rng.random() < chance}
    ending, depth = rng.choice(ENDINGS[engine]), rng.choice([1, 2, 2, 2, 3])
    finite, reals = rng.choice(
        [(0, 1), (0, 1), (0, 2), (0, 2), (0, 2), (1, 0), (2, 0), (1, 1), (1, 1), (1, 2)]
    )
    givens = generate.pick_givens(rng, finite, reals)
    if engine == "solver":
        features -= {"log"} if reals else set()
    if engine == "entropy":
        features = features - {"huge", "inf"} | {"log"}
        givens = tuple(BY_NAME[name] for name in rng.choice(["q", "q", "q", "qx", "P", "P", "tP", "Pq"]))
        if rng.random() < 0.25:
            ending = rng.choice(generate.HIDDEN_CURVES)
        depth = rng.choice([0, 1, 1])
    if engine in ("kernel", "prover"):
        depth = rng.choice([1, 1, 2])
    one_flaw, second_size = rng.random() < 0.5, rng.random() < 0.5
    return generate.Recipe(frozenset(features), givens, ending, depth, one_flaw, second_size)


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


def _fits(claim, ranges, grid, most):
    """Whether the domains have so few points. Each prefix is counted, since a later domain may be empty."""
    for end in range(2, len(claim.givens) + 1):
        found = points(replace(claim, premises=claim.givens[:end]), ranges, grid)
        if next(islice(found, most, None), None) is not None:
            return False
    return True


def _scope(rng, claim, engine):
    """The sizes and the grid: random ones, made smaller until they fit a budget."""
    budget = rng.choice(BUDGETS) if engine == "enumeration" else BUDGETS[0] * rng.choice([1, 1, 2])
    n, grid = rng.choice([1, 2, 3, 3, 3, 3, 4, 4, 5]), rng.choice([2, 2, 3, 4, 4, 6, 12])
    if engine == "entropy":
        n = rng.choice([2, 2, 3])
    if not any(given.is_real for given in claim.givens):
        grid = 1
    from_one = rng.random() < 0.2
    lines = [line.expr for line in (*claim.premises, *claim.shows) if isinstance(line, Condition)]
    while True:
        ranges = dict.fromkeys(claim.sizes, (1, 2)) | {"n": (1 if from_one else n, n)}
        most = min(MAX_POINTS, budget // (4 + sum(_steps(x, n) for x in lines)))
        if n <= 2 and grid <= 2:
            most = max(most, 50 if grid == 2 else 100)
        if (n, grid) == (1, 1) or _fits(claim, ranges, grid, most):
            return ranges, grid
        if grid > 2 and (n <= 3 or rng.random() < 0.5):
            grid = max(2, grid // 2)
        elif n > 2 or grid == 1:
            n -= 1
        else:
            grid = 1


def _limit(rng, claim, ranges):
    """A relation and a bound that the shown number only just meets, or only just misses, at a few points."""
    shown, values = claim.shows[0].expr, []
    if shown.op != "le":
        return "<= 0"
    for judgement in at_random(rng, replace(claim, shows=()), ranges, 6):
        if judgement.status == "holds":
            with suppress(Undefined, Undecided):
                value = evaluate(shown.args[0], judgement.point)
                if isinstance(value, real.Real):
                    value = Fraction(real.floor(real.multiply(value, 64)), 64)
                values += [value] * (not isinstance(value, float) and len(real.exact_text(value)) < 60)
    largest = max(values, default=0)
    slack = rng.choice([Fraction(1, 50), Fraction(1, 4), 1, 3])
    return rng.choice([f"<= {largest}", f"< {largest}", f"!= {largest}", *[f"<= {largest + slack}"] * 2])


def trial(seed):
    """The few texts that the notation refuses, such as an index that is a constant fraction, are replaced."""
    rng = random.Random(seed)
    (engine,) = rng.choices(list(ENGINE_SHARES), list(ENGINE_SHARES.values()))
    while True:
        text = generate.write_claim(rng, _recipe(rng, engine))
        try:
            (claim,) = read_claims(text.replace("LIMIT", "0"))
            ranges, grid = _scope(rng, claim, engine)
        except (NotationError, Undecided):
            continue
        if "LIMIT" in text:
            text = text.replace("<= LIMIT", _limit(rng, claim, ranges))
            (claim,) = read_claims(text)
        return Trial(seed, engine, text, claim, ranges, grid, pick_thresholds(rng))
