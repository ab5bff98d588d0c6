"""The public names. Nothing imported here may load SymPy, Z3, NumPy or Matplotlib until it is called."""

from exactsearch import plot
from exactsearch.derivation.result import Derived, DerivedResults
from exactsearch.derivation.session import derive
from exactsearch.display.api import latex, report
from exactsearch.errors import InputError, NotationError, TooLarge, Undecided, Undefined
from exactsearch.exact.dist import Dist
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.measures import (
    active_information,
    bias,
    capacity,
    capacity_bounds,
    entropy,
    expected_entropy,
    expressivity,
    kl,
    mutual_information,
)
from exactsearch.exact.real import Real
from exactsearch.exact.space import Target, closure, is_closed, targets
from exactsearch.exact.tails import sampling_tail, simplex_volume
from exactsearch.notation.catalogue import catalogue
from exactsearch.probing.result import FailureMap, Probe, Probes
from exactsearch.probing.session import probe
from exactsearch.runs import algorithms, learners, metrics, nfl, problems
from exactsearch.runs.bounds import bounds, dependence
from exactsearch.runs.decomposability import decompose
from exactsearch.runs.markov.hitting import HittingTime, hitting_time
from exactsearch.runs.markov.long_run import long_run_strategy
from exactsearch.runs.metrics import final_query, per_query
from exactsearch.runs.replay.outcomes import outcomes
from exactsearch.runs.replay.program import program
from exactsearch.runs.runs import Run, run, run_over
from exactsearch.runs.tables import read_table
from exactsearch.verification.predicates import check
from exactsearch.verification.recheck import recheck
from exactsearch.verification.result import Result, Results
from exactsearch.verification.session import verify

__all__ = [
    "Derived",
    "DerivedResults",
    "Dist",
    "Ensemble",
    "FailureMap",
    "HittingTime",
    "InputError",
    "NotationError",
    "Probe",
    "Probes",
    "Real",
    "Result",
    "Results",
    "Run",
    "Target",
    "TooLarge",
    "Undecided",
    "Undefined",
    "active_information",
    "algorithms",
    "bias",
    "bounds",
    "capacity",
    "capacity_bounds",
    "catalogue",
    "check",
    "closure",
    "decompose",
    "dependence",
    "derive",
    "entropy",
    "expected_entropy",
    "expressivity",
    "final_query",
    "hitting_time",
    "is_closed",
    "kl",
    "latex",
    "learners",
    "long_run_strategy",
    "metrics",
    "mutual_information",
    "nfl",
    "outcomes",
    "per_query",
    "plot",
    "probe",
    "problems",
    "program",
    "read_table",
    "recheck",
    "report",
    "run",
    "run_over",
    "sampling_tail",
    "simplex_volume",
    "targets",
    "verify",
]
