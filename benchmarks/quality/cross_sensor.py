"""What `fit sensor` chooses for each pair of rendered sensors, and what that does to matching.

Run: python -m benchmarks.quality.cross_sensor [PROBE_SENSOR]...
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from eyeset.evaluation.recognition.step import Match
from eyeset.generators.render.step import Render
from eyeset.generators.sensor.fit import FitSensor
from eyeset.generators.sensor.hallucinate import Hallucinate

GALLERIES = {"nir-c": "nir-a", "nir-d": "nir-a", "nir-e": "nir-a", "nir-f": "nir-a"}
GALLERIES["phone-c"] = "phone-a"
OTHER_WAVELENGTH = ("nir-d", "nir-f")


def measure(folder, gallery, probe):
    eyes, model, probes = (folder / name for name in ("eyes", "model", "probes"))
    Render(subjects=60, sensors=(gallery, probe), test=0.5, val=0, seed=12).run(eyes)
    for closed_set in (False, True) if probe in OTHER_WAVELENGTH else (False,):
        fit = FitSensor(dataset=eyes, gallery=gallery, closed_set=closed_set).run(model)
        Hallucinate(dataset=eyes, model=model).run(probes)
        scored = Match(dataset=eyes, probes=probes).run().details
        for population in ("unseen", "closed_set"):
            if facts := scored.get(population):
                fmr = facts["at_untouched_threshold"]
                print(
                    f"{probe:8}{'--closed-set' * closed_set:13}{fit.details['method']:11}"
                    f"{population:11}{facts['genuine']:4} genuine  "
                    f"EER {facts['untouched_eer']:6.2%} to {facts['eer']:6.2%}  "
                    f"d' {facts['untouched_d_prime']:.2f} to {facts['d_prime']:.2f}  "
                    f"FMR {fmr['untouched_fmr']:6.2%} to {fmr['fmr']:6.2%}  "
                    f"PSNR {facts['untouched_psnr']:.1f} to {facts['psnr']:.1f}  "
                    f"SSIM {facts['untouched_ssim']:.2f} to {facts['ssim']:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    for probe in sys.argv[1:] or GALLERIES:
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), GALLERIES[probe], probe)
