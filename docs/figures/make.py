"""Draws the manual's figures beside this file: python docs/figures/make.py"""

import io
from pathlib import Path

from PIL import Image

import exactsearch as es


def tradeoff():
    space, top = es.algorithms.bit_strings(4), {(1, 1, 1, 1)}

    def best_so_far(algorithm, resource=sum):
        runs = (es.run(algorithm, space, resource, steps=s, score="best") for s in (1, 2, 4, 8, 16, 32))
        return [run.strategy(es.final_query) for run in runs]

    def trap(x):
        return 5 if all(x) else 4 - sum(x)

    climber = es.algorithms.hill_climber(space, ties="move")
    strategies = {
        "hill climber on OneMax": best_so_far(climber),
        "hill climber on a trap": best_so_far(climber, trap),
        "(1+1) EA on a trap": best_so_far(es.algorithms.one_plus_one(space, ties="move"), trap),
    }
    figure = es.plot.tradeoff(space, top, strategies)
    figure.text(
        0.715, 0.5, "Each path is the best point\nafter 1, 2, 4, 8, 16, 32 queries.", fontsize="small"
    )
    return figure


FIGURES = {
    "tradeoff": tradeoff,
    "slope": es.plot.slope,
    "divergence": es.plot.divergence,
    "witness": lambda: es.plot.witness(es.verify("lemma_6_2_as_printed")),
    "failure-map": lambda: es.plot.failure_map(es.probe("lemma_6_2_as_printed", max_size=12, timeout=120)),
}

if __name__ == "__main__":
    for name, draw in FIGURES.items():
        stream = io.BytesIO()
        draw().savefig(stream, dpi=130)
        small = (
            Image.open(stream)
            .convert("RGB")
            .quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        )
        small.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
