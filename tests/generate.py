"""Random claims in the notation, for holding the engines to the plain evaluator and to each other."""

import random

from hypothesis import strategies as st


class Writer:
    """Writes one claim. `flavour` is "linear", "rational" or "any"; an asymmetric claim names points."""

    def __init__(self, rng, flavour, asymmetric, huge):
        self.rng, self.flavour, self.asymmetric, self.huge = rng, flavour, asymmetric, huge
        self.dists, self.sets, self.reals, self.integers, self.points = ["P"], [], [], ["n"], []
        self.serial = 0

    def pick(self, *options):
        option = self.rng.choice(options)
        return option() if callable(option) else option

    def constant(self):
        if self.huge and self.rng.random() < 0.5:
            return self.pick("2^62", "10^18", "3^39", "(1/10^19)", "4000000007", "(2^63 - 1)")
        return self.pick("0", "1", "1", "2", "3", "(1/2)", "(1/3)", "(2/3)", "(3/4)", "(-1)")

    def dist(self):
        if self.rng.random() < 0.1:
            return self.pick("uniform(n)", f"[(y + 1/n) / 2 for y in {self.rng.choice(self.dists)}]")
        return self.rng.choice(self.dists)

    def within(self, pool, stem, write):
        self.serial += 1
        pool.append(name := f"{stem}{self.serial}")
        text = write(name)
        pool.pop()
        return text

    def set(self, depth):
        options = [*self.sets, *self.sets, "range(n)"]
        if self.asymmetric:
            options += ["{0}", "range(n // 2)", "{n - 1}"]
        if self.points:
            options.append(f"{{{self.rng.choice(self.points)}}}")
        if depth > 0:
            options += [
                lambda: f"({self.set(depth - 1)} {self.pick('|', '&', '-')} {self.set(depth - 1)})",
                lambda: self.within(
                    self.points, "i", lambda i: f"{{{i} for {i} in range(n) if {self.test(0)}}}"
                ),
            ]
        return self.pick(*options)

    def loop(self, depth, body):
        def only():
            return f" if {self.test(0)}" if self.rng.random() < 0.25 else ""

        def over(pool, stem, source):
            return self.within(pool, stem, lambda name: f"{body(depth - 1)} for {name} in {source}{only()}")

        size = self.pick("", ", 1", ", 2", f", {self.rng.choice(self.integers)}", ", n - 1")
        size = (
            ", 1 + floor(0 / max(P[0], 0))" if self.asymmetric and size == ", 2" else size
        )  # may be undefined
        return self.pick(
            lambda: over(self.points, "i", self.set(0)),
            lambda: over(self.sets, "u", f"subsets(n{size})"),
            lambda: over(self.sets, "u", f"subsets(n{size})"),
            lambda: over(self.reals, "y", self.dist()),
        )

    def atom(self):
        options = [
            self.constant,
            lambda: f"{self.dist()}({self.set(0)})",
            lambda: self.rng.choice(self.integers),
        ]
        options += [lambda: f"{self.pick('max', 'min')}({self.dist()})", *self.reals]
        if self.sets:
            t = self.sets[-1]
            options += [f"{self.dist()}({t})", f"bias({self.dist()}, {t})", f"len({t})", f"P({t})"]
        if self.points:
            options += [f"{self.dist()}[{self.rng.choice(self.points)}]"] * 4
        if self.asymmetric:
            options += ["P[0]", "P[1]", f"{self.dist()}[n - 1]", *self.points]
        return self.pick(*options)

    def number(self, depth):
        if depth <= 0:
            return self.atom()

        def x():
            return self.number(depth - 1)

        options = [
            self.atom,
            lambda: f"({x()} {self.pick('+', '-')} {x()})",
            lambda: f"({self.constant()} * {x()})",
            lambda: f"{self.pick('sum', 'max', 'min')}({self.loop(depth, self.number)})",
            lambda: f"{self.pick('sum', 'max', 'min')}({self.loop(depth, self.number)})",
            lambda: f"count({self.loop(depth, self.test)})",
            lambda: self.pick(
                lambda: f"abs({x()})",
                lambda: f"{self.pick('max', 'min')}({x()}, {x()})",
                lambda: f"({x()} if {self.test(depth - 1)} else {x()})",
                lambda: f"sorted({self.dist()})[{self.pick('0', '1', 'n - 1')}]",
                lambda: f"sum(sorted({self.dist()}, reverse=True)[:{self.rng.choice(self.integers)} - 1])",
                lambda: f"TV({self.dist()}, {self.dist()})",
                lambda: f"{self.dist()}({self.set(depth)})",
                lambda: f"len({self.pick(lambda: self.set(depth), lambda: f'set({self.dist()})')})",
                lambda: f"len([{self.loop(depth, self.number)}])",
                lambda: f"[{self.loop(depth, self.number)}][0]",
            ),
        ]
        if self.flavour != "linear":
            options += [
                lambda: f"({x()} {self.pick('*', '/')} {x()})",
                lambda: f"({x()} * {x()})",
                lambda: self.pick(
                    lambda: f"({x()})^{self.pick('2', '3', '(-1)', '0')}",
                    lambda: f"{self.pick('floor', 'ceil')}(3 * {x()})",
                    lambda: f"({x()} {self.pick('%', '//')} {x()})",
                    lambda: f"prod({self.loop(1, self.number)})",
                    lambda: f"binomial(count({self.loop(1, self.test)}), 2)",
                    lambda: f"volume(V({self.set(0)}) >= {self.atom()} for V in dist(n))",
                    lambda: f"volume(sum(V[j] * P[j] for j in range(n)) < {self.atom()} for V in dist(n))",
                ),
            ]
        if self.flavour == "any":
            options += [
                lambda: self.pick(
                    f"H({self.dist()})", f"KL({self.dist()}, {self.dist()})", f"h({self.atom()})"
                ),
                lambda: f"({self.atom()} * {self.pick('log2', 'ln')}({x()}))",
                lambda: self.pick(
                    f"sqrt({x()})", f"exp(-{self.atom()})", f"2^{self.atom()}", "log2(n)", "inf"
                ),
            ]
        return self.pick(*options)

    def test(self, depth):
        def compare():
            left, relation = self.number(depth), self.pick("<=", "<=", ">=", "<", ">", "==", "!=")
            return f"{left} {relation} {self.number(depth)}"

        options = [compare] * 5
        if self.points:
            options.append(lambda: f"{self.rng.choice(self.points)} in {self.set(0)}")
        if depth > 0:
            options += [
                lambda: f"({self.test(depth - 1)} {self.pick('and', 'or')} {self.test(depth - 1)})",
                lambda: f"{self.pick('any', 'all')}({self.loop(depth, self.test)})",
                lambda: self.pick(
                    lambda: f"(not {self.test(depth - 1)})",
                    lambda: f"{self.set(1)} {self.pick('<=', '==', '<')} {self.set(0)}",
                    lambda: f"{self.dist()} == {self.dist()}",
                    lambda: f"{self.atom()} <= {self.atom()} < {self.number(1)}",
                ),
            ]
        return self.pick(*options)

    def claim(self):
        lines = ["claim generated", "given n in 1..", "given P in dist(n)"]
        extras = [
            ("given k in 0..n", self.integers, "k"),
            ("given t in subsets(n)", self.sets, "t"),
            ("given s in subsets(n, n // 2)", self.sets, "s"),
            ("given Q in dist(n)", self.dists, "Q"),
            (
                f"given a in {self.pick('[0, 1]', '(0, 1]', '(0, 1)', '[-1, 1)', '[max(P), 1]')}",
                self.reals,
                "a",
            ),
            ("given A in dists(2, n)", self.dists, self.pick("A[0]", "A[1]", "mix(uniform(2), A)")),
            ("given v in vectors(n, 0, 1)", self.dists, "v"),
            ("given w in range(n)", self.points, "w"),
        ]
        for line, pool, name in self.rng.sample(extras, self.rng.randrange(3)):
            if self.rng.random() < 0.15:
                lines.append(f"assume {self.test(0)}")
            lines.append(line)
            pool.append(name)
        if self.rng.random() < 0.4:
            lines.append(f"assume {self.test(1)}")
        if self.rng.random() < 0.3:  # true wherever it is defined, so every case is counted
            lines.append(f"assume {self.test(2)}")
            lines.append("show n >= 1")
        else:
            lines += [f"show {self.test(2)}" for _ in range(self.pick(1, 1, 1, 2))]
        return "\n".join(lines) + "\n"


def claim_text(seed, flavour="any", *, asymmetric=False, huge=False):
    return Writer(random.Random(seed), flavour, asymmetric, huge).claim()


def claims(*flavours, huge=False):
    """A Hypothesis strategy for the texts of claims."""
    return st.builds(
        claim_text,
        st.integers(0, 2**32),
        st.sampled_from(flavours),
        asymmetric=st.booleans(),
        huge=st.just(huge),
    )
