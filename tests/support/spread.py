"""A true claim with no symmetry, whose grids are large, and a copy that fails at one point."""

SPREAD = "sum(i*P[i] for i in range(n))^2 <= sum(i^2*P[i] for i in range(n))"
TRUE = f"claim spread\ngiven n in 1..\ngiven P in dist(n)\nshow {SPREAD}\n"
FALSE = TRUE + "show not (P[0] == P[n - 1] == 1/12 and n > 7 and P[3] > 3/4)\n"
