"""Writes random claims. Each has its own few features, so that no feature drowns out the others."""

import random
import re
from dataclasses import dataclass
from functools import lru_cache

from hypothesis import strategies as st

from tests.fuzz.forms import BOUND, FORMS, HOLE, NAMED_ONLY
from tests.fuzz.givens import BY_NAME, FINITE, INTEGERS, MOVING, REAL

# The chance that a name in scope, or a use of a given, is taken where there is one.
OWN_SHARE = {"truth": 0.15, "loop": 0.25, "real": 0.3, "count": 0.25, "small": 0.4, "curve": 0.55}
OWN_SHARE |= {"switch": 0.4, "share": 0.3, "additive": 0.2}

# The lines after the givens.
COUNTED = [
    "assume <truth>\nshow n >= 0",
    "assume <truth>\nshow n >= 0",
    "assume <.truth>\nassume <truth>\nshow True",
    "assume `all any`(<truth> for @u in subsets(n`~ ,1 ,2`))\nshow True",
    "assume <count> % 2 == `0 1`\nshow True",
    "let a = <real>\nassume a `< >=` <.real>\nshow a `< >= !=` a + 1",
    "let holds(@u) = <truth>\nassume holds(<^set>) `and or !=` holds(<^set>)\nshow True",
]
TRUE = [
    "let a = <truth>\nshow a or not a",
    "let a = <real>\nlet a2 = <.real>\nshow min(a, a2) <= a <= max(a2, a)",
    "let a = <real>\nlet a2 = <.real>\nassume a <= a2\nshow not a > a2",
    "let holds(@u) = <truth>\nlet a = <^family>\n"
    "show all(holds(u) for u in a) == (count(holds(u) for u in a) == len(a))",
    "let holds(@u) = <truth>\n"
    "show any(holds(u) for u in subsets(n, 1)) == any(holds({point}) for point in range(n))",
    "let size(@u) = <real>\nshow max(size(u) for u in subsets(n)) >= size(<^set> & range(n))",
    "let a = <set>\nlet a2 = <set>\nshow len(a | a2) + len(a & a2) == len(a) + len(a2)",
]
OPEN = [
    "show <truth>",
    "show <truth>",
    "show `all any`(<truth> for @u in subsets(n`~ ,1 ,2`))",
    "show <truth> or <truth>",
    "show <.truth>\nshow <truth>",
    "assume <truth>\nshow <truth>",
    "let a = <truth>\nshow a or not (a `and or` <.truth>) or <.truth>",
]
FOLDS = ["assume <fold>\nshow True", "assume <fold>\nshow True", "show <fold>", "show not (<fold>)"]
# `trials` replaces `<= LIMIT`: in a show by the edge of what is true, and in an assumption by a tie.
SPLIT = ["assume <real> <= LIMIT\nshow True"] * 2 + ["assume <int> <= LIMIT\nshow True"]
BOUNDED = ["show <real> <= LIMIT", "show <int> <= LIMIT", "assume <.truth>\nshow <real> <= LIMIT"]
# Each of these has its own code in every engine, and would otherwise be seldom met with a real variable.
RARE = "`<volume> <volume> floor(3*<share>) ceil(<share>/(1/2+<share>)) sqrt(<share>) (<share>)^(2/3)`"
SPLIT += [f"assume {RARE} <= LIMIT\nshow True"]
BOUNDED += [f"show {RARE} `+ -` <.share> <= LIMIT"]
CURVES = [
    "show `~ -`<curve> <= LIMIT",
    "show <.curve> `+ -` <constant> * <.real> <= LIMIT",
    "show <curve> `+ -` <.real> <= LIMIT",
    "show <curve> `+ -` <curve> <= LIMIT",
    "show <.real> `+ -` <constant> * <curve> <= LIMIT",
    "assume <.curve> `<= > >=` <.real>\nshow <.real> <= LIMIT",
]
HIDDEN_CURVES = [
    "show <.real> + <zero> * <curve> <= LIMIT",
    "show <curve> `+ -` <zero> * <.real> <= LIMIT",
    "show <.real> + <whole> * <curve> <= LIMIT",
    "show (<.real>)^<whole> + <.curve> <= LIMIT",
]


@dataclass(frozen=True)
class Recipe:
    """With `one_flaw`, a single form may break the symmetry, so that the claim is nearly symmetric."""

    features: frozenset
    givens: tuple
    ending: str
    depth: int
    one_flaw: bool = False
    second_size: bool = False


def usable(forms, atoms_only, features, named):
    """The forms that can be written, and their weights. One about a set is dull where no set has a name."""
    forms = [form for form in forms if form.is_atom or not atoms_only]
    forms = [form for form in forms if form.features <= features and form.holes & NAMED_ONLY <= named]
    return forms, [form.weight / (8 if form.holes & {"set", "family"} - named else 1) for form in forms]


@lru_cache(maxsize=20_000)
def general_forms(kind, *context):
    return usable(FORMS[kind], *context)


class Writer:
    def __init__(self, rng, recipe):
        self.rng, self.recipe = rng, recipe
        self.features, self.named = recipe.features, frozenset()
        self.uses = {kind: [] for kind in FORMS}
        self.serial = 0

    def expression(self, kind, depth, bound):
        """`bound` pairs each bound name in scope with its kind, the innermost last."""
        names = [name for name, its_kind in bound if its_kind == kind]
        share = OWN_SHARE.get(kind, 0.55) if depth > 0 else min(0.9, 1.7 * OWN_SHARE.get(kind, 1))
        form = None if names and self.rng.random() < share else self.form(kind, depth, bound, share)
        if form is None:
            return names[-1] if self.rng.random() < 0.6 else self.rng.choice(names)
        return self.fill(form.text, depth + bool(HOLE.fullmatch(form.text)), bound)

    def form(self, kind, depth, bound, own_share):
        """None if only a bound name will do."""
        context = (depth <= 0, self.features, self.named | {its_kind for _, its_kind in bound})
        own, general = usable(self.uses[kind], *context), general_forms(kind, *context)
        forms, weights = own if own[0] and (self.rng.random() < own_share or not general[0]) else general
        if not forms:
            return None
        (form,) = self.rng.choices(forms, weights)
        if self.recipe.one_flaw:
            self.features -= form.features & {"order"}
        return form

    def fill(self, text, depth, outer, body=None):
        text = re.sub(r"`(.*?)`", lambda words: self.rng.choice(words[1].split()).replace("~", " "), text)
        inner = list(outer)
        for letter in dict.fromkeys(re.findall(r"@(\w)", text)):
            self.serial += 1
            text = text.replace(f"@{letter}", f"{letter}{self.serial}")
            inner.append((f"{letter}{self.serial}", BOUND[letter]))

        def write(hole):
            mark, kind, each = hole.groups()
            bound = {"^": outer, "!": ()}.get(mark, inner)
            if kind == "body":
                return self.expression(body, depth, bound)
            below = 0 if mark == "." else depth - self.rng.choice([1, 1, 1, 2])
            if mark in ("^", "!") and kind != "family":
                below = min(below, self.rng.choice([0, 0, 1]))
            return self.loop(kind, below, bound) if each else self.expression(kind, below, bound)

        return HOLE.sub(write, text)

    def loop(self, body, depth, bound):
        text = self.form("loop", 1, bound, OWN_SHARE["loop"]).text
        if self.rng.random() < 0.3:
            text += self.rng.choice([" if <.truth>", " if <truth>"])
        return self.fill(text, depth, bound, body)

    def claim(self):
        lines = ["claim generated", "given n in 1.."]
        for given in self.recipe.givens:
            if len(lines) > 2 and self.rng.random() < 0.08:
                lines.append(self.fill("assume <.truth>", 0, ()))
            domain = self.fill(self.rng.choice(given.domains), 2, ())
            if given.name == "m" and self.recipe.second_size:
                domain = "1.."
            lines.append(f"given {given.name} in {domain}")
            for kind, form in given.uses:
                self.uses[kind].append(form)
                self.named |= {kind}
            if given.name in "CD" and domain == "families(n)" and self.rng.random() < 0.06:
                lines.append(f"assume closed({given.name}, n)")
        lines.append(self.fill(self.recipe.ending, self.recipe.depth + 1, ()))
        return "\n".join(lines) + "\n"


def pick_givens(rng, finite, real):
    """That many of each sort, after those on which their domains depend."""
    picked = []
    for table, count in ((INTEGERS, rng.random() < 0.15), (FINITE, finite), (REAL, real)):
        picked += rng.choices(table, [given.weight for given in table], k=count)
    if real and rng.random() < 0.02:
        picked += MOVING
    if rng.random() < 0.25:
        rng.shuffle(picked)
    names = [name for given in picked for name in (*given.after, given.name)]
    return tuple(BY_NAME[name] for name in dict.fromkeys(names))


def write_claim(rng, recipe):
    """A claim that mentions all its givens, or else the nearest to that of a few."""

    def unused(text):
        words = re.findall(r"\w+", text)
        return sum(words.count(given.name) < 2 for given in recipe.givens)

    texts = []
    for _ in range(6):
        texts.append(Writer(rng, recipe).claim())
        if not unused(texts[-1]):
            break
    return min(texts, key=unused)


FLAVOURS = {"linear": {"risk"}, "rational": {"risk", "curved"}, "any": {"risk", "curved", "log", "inf"}}


def claim_text(seed, flavour="any", *, asymmetric=False, huge=False):
    """A claim about a distribution on n points, its only size, and about one more given at most."""
    rng = random.Random(seed)
    features = FLAVOURS[flavour] | ({"order"} if asymmetric else set()) | ({"huge"} if huge else set())
    givens = tuple(BY_NAME[name] for name in ["P", *rng.sample("ktsQqAvi", rng.randrange(2))])
    return write_claim(rng, Recipe(frozenset(features), givens, rng.choice(COUNTED + OPEN), 2))


def claims(*flavours, huge=False):
    """A Hypothesis strategy for the texts of such claims."""
    return st.builds(
        claim_text,
        st.integers(0, 2**32),
        st.sampled_from(flavours),
        asymmetric=st.booleans(),
        huge=st.just(huge),
    )
