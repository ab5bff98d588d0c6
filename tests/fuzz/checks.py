"""One check for each engine. It returns what the engine decided, or None, or raises `Disagreement`."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from exactsearch.budget import Budget, OutOfBudget
from exactsearch.engines.circuit.choices import Region, choices, inputs_of
from exactsearch.engines.circuit.exact_values import value_at
from exactsearch.engines.circuit.instance import instantiate
from exactsearch.engines.entropy.reduction import SIGN_ANALYSIS
from exactsearch.engines.enumeration.engine import enumerate_grid
from exactsearch.engines.solve.engine import solve
from exactsearch.engines.task import Findings, Task
from exactsearch.errors import Undecided, Undefined
from exactsearch.kernel.evaluate.cases import judge
from exactsearch.kernel.evaluate.evaluator import OPERATIONS, Evaluator
from exactsearch.kernel.evaluate.witness import write_point
from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.terms import ProofError
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.notation.domains import MembersDomain, RealDomain
from exactsearch.notation.tree import Condition
from exactsearch.prover import find_proof
from tests.fuzz import plain
from tests.support import semantics

# An engine that runs out of these has decided nothing.
SECONDS = {"circuit": 0.5, "enumeration": 1.5, "solver": 0.3, "entropy": 0.3, "kernel": 0.5, "prover": 0.1}
PLAIN_SECONDS = 1.5


class Disagreement(Exception):
    pass


def _place(claim, judgement):
    return f"{judgement.status} at {write_point(claim, judgement.point)}"


def _block_values(rng, block, grid):
    count = len(block.variables)
    if block.is_simplex:
        values = plain.random_masses(rng, count, grid)
    else:
        given = replace(block.given, domain=RealDomain(*block.given.domain.ends, *block.closed))
        values = [plain.random_real(rng, given, block.low, block.high, grid) for _ in range(count)]
    for cell in block.cells:
        for position, value in zip(cell, sorted((values[i] for i in cell), reverse=True), strict=True):
            values[position] = value
    return zip(block.variables, values, strict=True)


def _compare_formulas(rng, instance):
    claim, grid = instance.claim, rng.choice(plain.GRIDS)
    values = dict(pair for block in instance.blocks for pair in _block_values(rng, block, grid))
    for selection in instance.selections:
        count = rng.randint(0, len(selection.bits)) if selection.k is None else selection.k
        values |= dict.fromkeys(selection.bits, False) | dict.fromkeys(
            rng.sample(selection.bits, count), True
        )
    judgement = judge(claim, instance.point(values))
    in_show = judgement.status == "undefined" and any(judgement.line is show for show in claim.shows)
    expected = {
        "met": judgement.status in ("holds", "refuted") or in_show,
        "refuted": judgement.status == "refuted",
        "undefined": judgement.status == "undefined",
    }
    if judgement.status == "refuted" and len(claim.shows) > 1:
        del expected["undefined"]  # another show may well be
    for name, wanted in expected.items():
        found = value_at(getattr(instance, name), values)
        if found is not wanted:
            raise Disagreement(f"`{name}` is {found}, but the evaluator says {_place(claim, judgement)}")


def check_circuit(trial, rng):
    """Mostly with finite givens as bits. Nothing is enumerated then, so the size need not be so small."""
    claim, ranges, compared = trial.claim, trial.ranges, 0
    symmetry, tie_rows = rng.random() < 0.7, rng.random() < 0.5
    inputs = inputs_of(claim, symmetry=symmetry) if rng.random() < 0.8 else frozenset()
    if inputs and ranges["n"][1] < 3:
        ranges = ranges | {"n": (3, 3)}
    with suppress(OutOfBudget), Budget(SECONDS["circuit"]):
        listed = list(islice(choices(claim, Region(ranges), symmetry=symmetry, inputs=inputs), 10))
        for choice in rng.sample(listed, min(len(listed), 2 if claim.has_reals and not inputs else 1)):
            instance = instantiate(claim, choice, symmetry=symmetry, tie_rows=tie_rows)
            for _ in range(4 if inputs else 3 if instance.blocks else 1):
                with suppress(Undecided, plain.NoPoint):
                    _compare_formulas(rng, instance)
                    compared += 1
    return "agrees" if compared else None


def summary(findings):
    """In the form of `plain.summary`."""
    if findings.refuted:
        return "refuted", findings.refuted.smallness[:3]
    return ("undefined", None) if findings.undefined else ("holds", findings.cases)


def enumerated(claim, region, grid, shares):
    total = Findings(settled=True)
    for share in range(shares):
        findings = Findings()
        enumerate_grid(Task(claim, region, grid, (share, shares)), findings)
        total.absorb(findings)
        total.cases += findings.cases
        total.settled &= findings.settled
        total.reason = total.reason or findings.reason
    return total


def _region(trial, rng):
    """The trial's ranges, sometimes as what lies beyond a smaller scope."""
    low, high = trial.ranges["n"]
    if low > 1 and rng.random() < 0.25:
        return Region(trial.ranges | {"n": (1, high)}, trial.ranges | {"n": (1, low - 1)})
    return Region(trial.ranges)


def check_enumeration(trial, rng):
    claim, region = trial.claim, _region(trial, rng)
    with Budget(PLAIN_SECONDS):
        expected = plain.summary(claim, plain.on_grid(claim, trial.ranges, trial.grid))
    for shares in rng.choice([[1]] * 8 + [[2], [2], [3], [1, 5]]):
        with Budget(SECONDS["enumeration"]):
            findings = enumerated(claim, region, trial.grid, shares)
        if not findings.settled and findings.reason:
            return None
        if not findings.settled:
            raise Disagreement(f"the evaluator rejected a witness, and says {expected}")
        if summary(findings) != expected:
            found = f"{summary(findings)} in {shares} share(s) of {region}"
            raise Disagreement(f"{found}, but the evaluator says {expected}")
    return "vacuous" if expected == ("holds", 0) else expected[0]


def _verdict(findings):
    if findings.refuted or findings.undefined:
        return "refuted" if findings.refuted else "undefined"
    return "holds" if findings.met or findings.undecided_vacuity else "vacuous"


def check_solver(trial, rng):
    """Where a verdict rests on the entropy method, the answer is a pair that says so."""
    claim, findings = trial.claim, Findings()
    has_reals = claim.has_reals
    with Budget(SECONDS[trial.engine]):
        solve(Task(claim, _region(trial, rng)), findings)
    if not has_reals and findings.candidate and not findings.reason.startswith("the evaluator could not"):
        raise Disagreement(findings.candidate)
    if not findings.settled:
        return None
    verdict = _verdict(findings)
    if verdict == "refuted" and has_reals:
        return "solver", verdict  # the evaluator has judged its witness
    with Budget(PLAIN_SECONDS):
        judgements = plain.on_grid(claim, trial.ranges, trial.grid)
        if has_reals:
            judgements += plain.on_grid(claim, trial.ranges, 1) if trial.grid > 1 else []
            judgements += plain.at_random(rng, claim, trial.ranges, 8)
    ruled_out = {
        "refuted": [],
        "undefined": ["refuted"],
        "holds": ["refuted", "undefined"],
        "vacuous": ["refuted", "undefined", "holds"],
    }
    for judgement in judgements:
        if judgement.status in ruled_out[verdict]:
            said = f"{verdict} by {sorted(findings.rests_on)}"
            raise Disagreement(f"{said}, but the evaluator says {_place(claim, judgement)}")
    if not has_reals:
        _compare_finite(findings, plain.summary(claim, judgements))
    return "entropy" if SIGN_ANALYSIS in findings.rests_on else "solver", verdict


def _compare_finite(findings, expected):
    """With no real given, the evaluator has seen every case."""
    if findings.refuted and summary(findings) != expected:
        raise Disagreement(f"{summary(findings)}, but the evaluator says {expected}")
    if findings.met and expected == ("holds", 0):
        raise Disagreement("the assumptions are met, but the evaluator finds no case")


def _declared(claim):
    """The kernel's variable for each given."""
    variables, names = {}, {}
    for given in claim.givens:
        where = Translator().domain(given, names)
        if isinstance(given.domain, MembersDomain) and where.op not in sets.FINITE:
            variables[given.name], _ = sets.member(where, given.name, local=False)
        else:
            variables[given.name] = sets.variable(where, given.name, local=False)
        names[given.name] = sets.value_of(variables[given.name])
    return variables, names


def _translations(claim, names):
    """Each condition and the sides of its comparisons, with its term, its needs and the kernel's own."""
    lines = [line.expr for line in (*claim.premises, *claim.shows) if isinstance(line, Condition)]
    relations = [x for line in lines for x in line.walk() if x.op in ("lt", "le", "gt", "ge", "eq", "ne")]
    sides = [a for x in relations for a in x.args if a.type.is_number and a.args and a.free <= names.keys()]
    for x in dict.fromkeys([line for line in lines if line.args] + sides[:3]):
        full, trusting = Translator(), Translator(defined=True)
        try:
            term, _ = full(x, names), trusting(x, names)
        except ProofError:
            continue
        needs = full.take_needs()
        # The needs of a volume are about all distributions, which cannot be listed.
        if not needs or not any(part.op == "volume" for part in x.walk()):
            yield x, term, needs, trusting.take_needs()


def _compare_term(translation, point, where):
    """Whether the kernel has said anything about the expression here."""
    x, term, needs, own_needs = translation
    try:
        expected = Evaluator(point)(x)
    except Undefined:
        if all(semantics.value(need.formula, where) for need in needs):
            raise Disagreement(f"the needs of a `{x.op}` hold where it is undefined, at {point}") from None
        return True
    if not all(semantics.value(need.formula, where) for need in own_needs):
        return False
    if not OPERATIONS["eq"](found := semantics.value(term, where), expected):
        raise Disagreement(f"the term of a `{x.op}` is {found}, not {expected}, at {point}")
    return True


def check_kernel(trial, rng):
    claim, budget, compared = trial.claim, Budget(SECONDS["kernel"]), 0
    with Budget(work=20_000):
        variables, names = _declared(claim)
        translations = list(_translations(claim, names))
    for _ in range(4):
        with budget:
            point = plain.random_point(rng, claim, trial.ranges | {"n": (1, 3)})
        if point.keys() == variables.keys():
            where = {variables[name]: value for name, value in point.items()}
            for translation in translations:
                with suppress(Undecided, OutOfBudget), budget:
                    compared += _compare_term(translation, point, where)
    return "agrees" if compared else None


def check_prover(trial, rng):
    claim = trial.claim
    if find_proof(claim, {}, SECONDS["prover"]) is None:
        return None
    with Budget(PLAIN_SECONDS):
        judgements = plain.on_grid(claim, trial.ranges, trial.grid)
        judgements += plain.at_random(rng, claim, trial.ranges | {"n": (1, 4)}, 12)
    for judgement in judgements:
        if judgement.status in ("refuted", "undefined"):
            raise Disagreement(f"proved, but the evaluator says {_place(claim, judgement)}")
    return "holds" if any(judgement.status == "holds" for judgement in judgements) else "vacuous"


CHECKS = {
    "circuit": check_circuit,
    "enumeration": check_enumeration,
    "solver": check_solver,
    "entropy": check_solver,
    "kernel": check_kernel,
    "prover": check_prover,
}
