"""Terms in normal form, and the translation of the notation into them."""

from exactsearch.kernel.normalize import atoms as atoms  # the modules' circle can be entered only here
