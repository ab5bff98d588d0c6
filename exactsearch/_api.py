"""The public names. Nothing imported here may load SymPy, Z3, NumPy or Matplotlib until it is called."""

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

__all__ = [
    "Dist",
    "Ensemble",
    "InputError",
    "NotationError",
    "Real",
    "Target",
    "TooLarge",
    "Undecided",
    "Undefined",
    "active_information",
    "bias",
    "capacity",
    "capacity_bounds",
    "closure",
    "entropy",
    "expected_entropy",
    "expressivity",
    "is_closed",
    "kl",
    "mutual_information",
    "sampling_tail",
    "simplex_volume",
    "targets",
]
