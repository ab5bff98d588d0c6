"""Proofs as JSON data: written by hand, and damaged."""

import copy
import json

from exactsearch.kernel.proof.goals import plain_text
from exactsearch.notation.reader import read_claims


def claim(*lines):
    return read_claims("claim example\n" + "\n".join(lines) + "\n")[0]


def product(*factors, multiplier="1", square="1"):
    return {"multiplier": multiplier, "factors": [list(factor) for factor in factors], "square": square}


def places(data):
    """Each container in JSON data, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


def changed(data, old, new):
    """A copy of the data, with `new` in the first place that has `old`."""
    result = copy.deepcopy(data)
    container, key = next((c, k) for c, k in places(result) if c[k] == old)
    container[key] = new
    return result


def with_junk(data):
    """Each copy of the data in which one part has the wrong shape."""
    for place in range(len(list(places(data)))):
        for junk in (None, True, 7, "(", [[None]], {"rule": 1}):
            damaged = copy.deepcopy(data)
            container, key = list(places(damaged))[place]
            container[key] = junk
            yield damaged


def carried_over(proof, old, new):
    """A proof of one claim, with the names of its lines changed to those of a claim that is much like it."""
    text = json.dumps(proof)
    for word, ours, theirs in (("assume", old.assumptions, new.assumptions), ("show", old.shows, new.shows)):
        for pair in zip(ours, theirs, strict=False):
            text = text.replace(*(json.dumps(f"{word} {plain_text(line.text)}")[1:] for line in pair))
    return json.loads(text)
