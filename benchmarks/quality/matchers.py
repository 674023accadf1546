"""Each source of circles, and each matcher, on the same rendered eyes.

Run: python -m benchmarks.quality.matchers
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import eyeset
from benchmarks.making import stored, unlabelled
from eyeset.evaluation.recognition.step import Match
from eyeset.generators.render.step import Render


def show(name, facts):
    pairs = f"{facts['genuine']:,} genuine, {facts['impostor']:,} impostor"
    print(f"{name:34}EER {facts['eer']:6.2%}  d' {facts['d_prime']:.2f}  {pairs}", flush=True)


def main(folder):
    people = {"subjects": 24, "seed": 13, "test": 0.4, "val": 0}
    Render(**people).run(folder / "labelled")
    stored(map(unlabelled, eyeset.open(folder / "labelled")), folder / "bare")

    fused = Match(dataset=folder / "labelled", matcher="fusion").run().details
    for name, facts in {**fused["beside"], "fusion": fused}.items():
        show(f"{name}, exact masks", facts)
    for hough in (False, True):
        facts = Match(dataset=folder / "bare", where="split = 'test'", hough=hough).run().details
        show(f"log-gabor, {'Hough' if hough else 'no masks'}", facts)
        print(f"  found by {facts['segmented_by']}; {facts['not_encoded']} not encoded")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
