"""What every rule of inference has: fields that say how they are written, premises and a conclusion."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto
from typing import Annotated, ClassVar, get_args, get_origin, get_type_hints

from exactsearch.kernel.normalize.terms import Poly, Term
from exactsearch.kernel.proof.scope import Justification


class Written(Enum):
    """How a field of a step is written in JSON."""

    NUMBER = auto()  # text in the notation, as are the next two
    FORMULA = auto()
    VALUE = auto()
    VALUES = auto()  # a list of them
    RELATION = auto()  # >=, > or ==
    NAME = auto()
    VARIABLE = auto()  # the name of a variable in scope
    INDICES = auto()  # [name, set] for each of some new variables, which the later fields may use
    PLACEHOLDER = auto()  # a name for either of the step's `sides`, which the later fields may use
    BETWEEN = auto()  # the same, for any real number from the first side to the second
    SIDES = auto()  # two numbers
    FACTORS = auto()  # [number, relation] for each
    PRODUCTS = auto()  # an object for each
    CLAIM = auto()  # its name
    SHOW = auto()  # the text of a `show` line of the step's `claim`
    ARGUMENTS = auto()  # for each given, a value; or for a vector [index, ..., entry]


Number = Annotated[Poly, Written.NUMBER]
Formula = Annotated[Term, Written.FORMULA]


_layouts: dict[type, dict[str, Written]] = {}


def layout(record: type) -> dict[str, Written]:
    """The fields of a record, in the order in which they are read."""
    if record not in _layouts:
        hints = get_type_hints(record, include_extras=True).items()
        _layouts[record] = {name: get_args(hint)[1] for name, hint in hints if get_origin(hint) is Annotated}
    return _layouts[record]


class Inference(Justification, ABC):
    """One use of a rule. `conclusion` raises `ProofError` if the rule does not apply."""

    rule: ClassVar[str]

    def premises(self) -> Sequence[Term]:
        """The formulas that must be known already."""
        return ()

    def new_variables(self) -> Sequence[Term]:
        """The variables that the step brings into scope."""
        return ()

    @abstractmethod
    def conclusion(self) -> Term: ...
