"""The `fit pix2pix` step."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.datasets.schema import TRAINING
from eyeset.errors import counted
from eyeset.generators.arrays import keep
from eyeset.generators.pix2pix.lessons import Pair
from eyeset.generators.pix2pix.look import Look
from eyeset.generators.pix2pix.recipe import Recipe
from eyeset.generators.pix2pix.study import Study
from eyeset.generators.pix2pix.texture import Texture
from eyeset.generators.sources import labelling_note, training_rows
from eyeset.steps.kinds import Fit
from eyeset.steps.parallel import progress
from eyeset.steps.seeding import rng_for
from eyeset.steps.step import Outcome, Seed

if TYPE_CHECKING:
    from torch.nn import ModuleDict

    from eyeset.generators.pix2pix.adversarial import Contest

# A guide already gives what L1 is there for, and less of it leaves more room for detail.
_L1_WEIGHTS = {"paper": 100, "guided": 30, "refiner": 6}
_WORDS = {"with": "with glasses", "without": "without glasses", "unknown": "not saying"}


class FitPix2Pix(Recipe, Fit):
    """Fit a pix2pix that turns masks into images like a dataset's training rows.

    Where a `glasses` column tells them apart, eyes with and without get a generator each.
    If it is stopped, the same command goes on from its last checkpoint.
    """

    use = "pix2pix"

    seed: Seed = 0

    def build(self, folder: Path) -> Outcome:
        dataset = Dataset(self.dataset)
        study = Study(rows := training_rows(dataset, "fit pix2pix"), self)
        note, facts = labelling_note(rows, study.used), study.facts()
        unseen = [at for at, split in enumerate(dataset.column("split")) if split not in TRAINING]
        keep(folder, "gallery", vars(study.gallery(dataset.take(unseen))))
        if self.guided:
            looks = {
                f"{group} {part}": np.stack([getattr(whole.look, part) for whole in wholes])
                for group, wholes in study.wholes.items()
                for part in Look._fields
            }
            keep(folder, "looks", looks)
        if study.patterns.contrasts:
            keep(folder, "texture", vars(Texture.of(study.patterns)))
        error = self._train(study, dataset.manifest.digest, folder)

        text = (
            f"Fitted a {self.size} px pix2pix on {counted(len(study.used), 'row')} in "
            f"{counted(self.steps, 'step')}, for {'x'.join(map(str, study.frame))} "
            f"{'colour' if study.channels == 3 else 'grey'} images. "
            f"Its mean error on them is {error} grey levels."
        )
        if len(study.wholes) > 1:
            groups = (f"{count:,} {_WORDS[group]}" for group, count in facts["glasses"].items())
            text += f" It has a generator for each kind of row: {', '.join(groups)}."
        if self.guided and not study.patterns.contrasts:
            text += " No iris has both circles and enough in view, so it draws no iris patterns."
        return Outcome(
            text + note,
            details={**facts, "mean_error": error},
            counts={"rows": len(study.used)},
            fitted_on=People.of(rows.table),
        )

    def _train(self, study: Study, digest: str, folder: Path) -> float:
        """Write the weights. Returns the generators' last errors, in grey levels."""
        from eyeset.generators.pix2pix.painter import networks_for
        from eyeset.networks.checkpoints import Checkpoint
        from eyeset.networks.tensors import save_weights, seeded

        with seeded(self.seed):
            networks = networks_for(self, study.channels, sorted(study.wholes))
            contests = {name: self._contest(name, networks, study) for name in networks}
            parts = {
                k: v for name, contest in contests.items() for k, v in contest.parts(name).items()
            }
            with Checkpoint(
                self.model_dump(mode="json", exclude={"dataset"}), [digest], **parts
            ) as checkpoint:
                for step in progress(checkpoint.steps(self.steps), "fit pix2pix", self.steps):
                    rng = rng_for(self.use, self.seed, step)
                    for contest in contests.values():
                        contest.advance(step / self.steps, rng)
                save_weights(networks, folder)
        return round(float(np.mean([contests[group].errors for group in study.wholes])), 2)

    def _contest(self, name: str, networks: "ModuleDict", study: Study) -> "Contest":
        from eyeset.generators.pix2pix.adversarial import Contest
        from eyeset.networks.pix2pix import DetailDiscriminator, Discriminator

        def whole(rng: np.random.Generator) -> Pair:
            return study.wholes[name][rng.integers(len(study.wholes[name]))].pair(
                self.size, self.guided, rng
            )

        def detail(rng: np.random.Generator) -> Pair:
            return study.details[rng.integers(len(study.details))].pair(rng)

        if name in study.wholes:
            judge = Discriminator(self.width, study.channels, self.guided)
            return Contest(
                networks[name], judge, whole, self.batch, self.learning_rate, _L1_WEIGHTS[self.form]
            )
        critic, rate = DetailDiscriminator(self.width, study.channels), 1.5 * self.learning_rate
        return Contest(
            networks[name], critic, detail, 2 * self.batch, rate, _L1_WEIGHTS[name], self.refining
        )
