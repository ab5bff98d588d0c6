"""`python -m exactsearch.library [NAME...]` writes the lemmas' certificates."""

import sys

from exactsearch.prover.certifying import main

sys.exit(main(sys.argv[1:]))
