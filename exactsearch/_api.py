"""The public names. Nothing imported here may load SymPy, Z3, NumPy or Matplotlib until it is called."""

from exactsearch.errors import InputError, NotationError, TooLarge, Undecided, Undefined
from exactsearch.exact.real import Real

__all__ = [
    "InputError",
    "NotationError",
    "Real",
    "TooLarge",
    "Undecided",
    "Undefined",
]
