"""A value of the bottom layer is typeset, by a display layer that is loaded only when a notebook asks."""

import subprocess
import sys

SCRIPT = """
import sys
from exactsearch.exact.dist import Dist
print([name for name in sys.modules if name.startswith("exactsearch.display.")])
print(Dist({1: 1})._repr_markdown_())
"""


def test_a_value_is_typeset_without_the_public_names_being_imported():
    loaded, table = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).split("\n", 1)
    assert loaded == "[]"
    assert table.startswith("| point | mass |")
