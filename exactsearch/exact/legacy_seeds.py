"""Tell NumPy's `RandomState(0)`, with which scikit-learn seeds every fit, from `RandomState(None)`.

Both take entropy from the system. The first throws it away before its constructor returns, and the second
keeps it. So the entropy is lent as an integer that notes when it is dropped.
"""

import dis
from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FrameType


def _loads_method(instruction: dis.Instruction) -> bool:
    if "LOAD_METHOD" in dis.opmap and dis.opmap["LOAD_METHOD"] < 256:
        return instruction.opname == "LOAD_METHOD"
    return instruction.opname == "LOAD_ATTR" and bool((instruction.arg or 0) & 1)  # from Python 3.12 on


@lru_cache(maxsize=256)
def may_borrow(code: CodeType) -> bool:
    """The method `seed(None)` drops its entropy at once too, but has used it. So its callers may not."""
    reseeds = any(x.argval == "seed" and _loads_method(x) for x in dis.get_instructions(code))
    return "RandomState" in code.co_names and not reseeds


class LentEntropy(int):
    """It calls `returned` if it is dropped while `caller` is still in the call that asked for it."""

    caller: FrameType
    instruction: int
    returned: Callable[[], None]

    def __reduce__(self) -> tuple[type[int], tuple[int]]:
        return int, (int(self),)

    def __del__(self) -> None:
        if self.caller.f_lasti == self.instruction:
            self.returned()


def lend(entropy: int, caller: FrameType, returned: Callable[[], None]) -> int:
    lent = LentEntropy(entropy)
    lent.caller, lent.instruction, lent.returned = caller, caller.f_lasti, returned
    return lent
