"""Where an algorithm spends its queries in the long run."""

from fractions import Fraction
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact.dist import Dist, unchecked
from exactsearch.exact.space import Points
from exactsearch.exact.values import Value
from exactsearch.runs.flow import Flow, Numerators
from exactsearch.runs.levels import LevelDist
from exactsearch.runs.markov import linear
from exactsearch.runs.markov.linear import Equations, Row
from exactsearch.runs.markov.visits import visits
from exactsearch.runs.problems import Problem
from exactsearch.runs.protocol import Keep, Score
from exactsearch.runs.replay.outcomes import with_readings
from exactsearch.runs.runs import Run
from exactsearch.runs.setting import MAX_STATES, Setting


def _visits(flow: Flow, rows: list[Row], start: Numerators, limit: int) -> Numerators:
    """The expected number of visits to each state, in a chain that ends at the states with empty rows."""
    totals = [flow.rows[state].denominator if row else 1 for state, row in enumerate(rows)]
    return visits(flow.ring, Equations(rows, totals), start, limit)


def _shares(flow: Flow, rows: list[Row], parts: list[list[int]], limit: int) -> Numerators:
    """Each state's share of the steps: the chance of entering its closed part, times its share there."""
    closed = [part for part in parts if set(part).issuperset(j for state in part for j in rows[state])]
    recurrent = {state for part in closed for state in part}
    entered = Numerators({closed[0][0]: 1}, 1)
    if len(closed) > 1:
        passing = [{} if state in recurrent else row for state, row in enumerate(rows)]
        entered = _visits(flow, passing, flow.start, limit)
    # A state's share is in proportion to its visits between two visits to a fixed state, whatever the period.
    homes = {part[0] for part in closed}
    tours: list[Row] = [{} for _ in rows]
    for state in recurrent:
        tours[state] = {j: weight for j, weight in rows[state].items() if j not in homes}
    counts = _visits(flow, tours, Numerators(dict.fromkeys(homes, 1), 1), limit).entries
    terms = []
    for part in closed:
        chance = sum(entered.on(part).entries.values())
        length = sum(counts[state] for state in part)
        entries = {state: chance * counts[state] for state in part}
        terms.append((1, Numerators(entries, entered.denominator * length)))
    return flow.combine(terms)


def _limit(flow: Flow, setting: Setting) -> list[Value]:
    rows: list[Row] = [{} for _ in range(flow.states)]
    for state, outcomes in flow.rows.items():
        row = rows[state]
        for j, weight in zip(outcomes.successors, outcomes.weights, strict=True):
            row[j] = row[j] + weight if j in row else weight
    parts = linear.components(rows)
    if not flow.can_stop:
        scored = flow.scored(_shares(flow, rows, parts, setting.limit))
        masses = {i: flow.ring.value(x, scored.denominator) for i, x in scored.entries.items()}
        return [masses.get(i, Fraction(0)) for i in range(len(setting.space))]
    if len(parts) < len(rows) or any(state in row for state, row in enumerate(rows)):
        raise InputError(
            "some runs of the algorithm stop, and others are as long as you like, so the limit of its "
            "strategy need not be a fraction: use run with many steps, or let the algorithm go on for ever"
        )
    longest = [0] * len(rows)
    for (state,) in parts:
        longest[state] = max((longest[j] + 1 for j in rows[state]), default=0)
    return list(Run(setting, max(1, *longest)).strategy())


def long_run_strategy(
    algorithm: Any,
    space: Points | Problem,
    resource: Any = None,
    *,
    info: Any = None,
    score: Score = "query",
    keep: Keep = "first",
    limit: int = MAX_STATES,
) -> Dist:
    """The limit of the per-query strategy as the number of steps grows. The arguments are those of `run`.

    It is an average over the steps, so it exists for a periodic chain too.
    """
    setting = Setting.of(algorithm, space, resource, info=info, score=score, keep=keep, limit=limit)
    if lumping := setting.lumping():
        levels = lumping.setting
        return LevelDist(lumping.bits, unchecked(levels.space, _limit(Flow(levels.chain(None)), levels)))
    chain = setting.chain(None)
    return with_readings(unchecked(setting.space, _limit(Flow(chain), setting)), chain.readings)
