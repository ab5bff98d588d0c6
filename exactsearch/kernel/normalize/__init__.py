"""Terms in normal form, and the translation of the notation into them.

Each module imports only those above it, so read them in this order:

    terms          atoms, formulas and polynomials, each stored once
    variables      variables, and what is known of their domains
    reasons        the small steps by which a normal form or a sign is reached, on request
    signs          the signs that are evident
    logic          comparisons, connectives and quantifiers
    atoms          the functions of real numbers
    substitution   rebuilding a term with other values for its variables
    sums           sums, and the other operations that bind a variable
    sets           domains, finite sets and vectors
    grids          comprehensions with several `for`, whose entries can be paired

`translate` and its helpers then turn the typed tree into these terms.
"""
