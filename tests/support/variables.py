"""The givens of the generated expressions, as the kernel's variables and as its values."""

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.translate import Translator
from tests.support.expressions import HEADER

VARIABLES, NAMES = {}, {}
for given in HEADER.givens:
    VARIABLES[given.name] = sets.variable(Translator().domain(given, NAMES), given.name, local=False)
    NAMES[given.name] = sets.value_of(VARIABLES[given.name])
