"""How widely captures vary."""

from dataclasses import dataclass, replace
from typing import Literal

Spectrum = Literal["infrared", "colour", "both"]


@dataclass(frozen=True)
class Conditions:
    spectrum: Spectrum
    dilation: tuple[float, float]
    glancing: float  # share of eyes that look away
    glasses: float  # share of people
    scale: tuple[float, float]  # iris radius over the frame's shorter side
    roll: float  # deviation, in degrees
    glance: tuple[float, float]  # degrees
    blinks: float  # share of captures
    misses: float  # share of captures that miss the eye
    unruly: float  # 0 to 1: how far viewpoint, light and surroundings depart from a studio's
    hood: float = 0  # the most of a colour eye's top, in iris radii, that its lashes black out


CONDITIONS = {
    # An iris camera with a cooperative subject.
    "controlled": Conditions(
        spectrum="infrared",
        dilation=(0.25, 0.55),
        glancing=0.25,
        glasses=0,
        scale=(0.17, 0.23),
        roll=2.2,
        glance=(10, 18),
        blinks=0,
        misses=0,
        unruly=0,
    ),
    # Webcams, headsets, phones and slit lamps, at any distance and in any light.
    "wide": Conditions(
        spectrum="both",
        dilation=(0.15, 0.75),
        glancing=0.55,
        glasses=0.12,
        scale=(0.05, 0.48),
        roll=19,
        glance=(8, 46),
        blinks=0.28,
        misses=0.04,
        unruly=1,
    ),
}
# More of what a segmenter gets wrong.
CONDITIONS["hard"] = replace(CONDITIONS["wide"], blinks=0.35, misses=0.17, hood=0.2)
