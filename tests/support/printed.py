"""A printed proof, pasted below its claim and held to the plain evaluator."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from exactsearch.errors import Undecided
from exactsearch.kernel.evaluate.cases import judge, points
from exactsearch.notation import obligations
from exactsearch.notation.reader import read_claims

# The largest size, the grid, and the distance between the points that are tried.
SCOPES = ((1, 1, 1), (2, 2, 2), (3, 2, 7), (4, 3, 23))


def pasted(claim, printed):
    """The claim with the printed proof in place of any that it had."""
    lines = [line.whole.text for line in claim.block.lines if line.word not in ("expect", "using")]
    return read_claims("\n".join([f"claim {claim.name}", *lines, str(printed), ""]))[0]


def _sample(claim, most):
    least = {
        given.name: given.args[0].value if given.args[0].op == "const" else 0
        for given in claim.givens
        if given.is_size
    }
    for size, grid, stride in SCOPES:
        ranges = {name: (low, max(low + size - 1, size)) for name, low in least.items()}
        yield from islice(
            points(replace(claim, premises=claim.givens), ranges, grid), 0, most * stride, stride
        )


def _showing(step):
    if step.word == "obtain":
        return [*obligations.let_lines(step), f"show {obligations.formula_text(step)}"]
    return [*obligations.let_lines(step), *obligations.clause_lines(step), f"show {step.condition.text}"]


def statuses(claim, printed, most=4):
    """For each `have` and `obtain`, how often the evaluator finds that it holds, is refuted, and so on."""
    whole = pasted(claim, printed)
    found = {}
    for step in whole.proof.steps:
        if step.word == "have" or (step.word == "obtain" and step.formula is not None):
            context = obligations.opening_lines(whole)
            for earlier in whole.proof.before(step):  # a `have` is not assumed, since it may be the false one
                context += (
                    obligations.let_lines(earlier)
                    if earlier.word == "have"
                    else obligations.supposing(earlier)
                )
            own = obligations.read_claim("step", [*context, *_showing(step)])
            found[step] = Counter()
            for point in _sample(own, most):
                with suppress(Undecided):
                    found[step][judge(own, point).status] += 1
    return found
