"""What stays the same in every capture of one eye. Lengths are in iris radii."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eyeset.generators.render.noise import log_uniform
from eyeset.generators.render.stroma import iris_texture
from eyeset.steps.seeding import rng_for

_SKIN_TONES = [(0.95, 0.8, 0.73), (0.82, 0.62, 0.5), (0.6, 0.41, 0.3), (0.3, 0.2, 0.15)]
_IRIS_TONES = {
    "blue": (0.36, 0.5, 0.64),
    "grey": (0.43, 0.48, 0.48),
    "green": (0.36, 0.43, 0.27),
    "hazel": (0.48, 0.35, 0.16),
    "brown": (0.3, 0.17, 0.09),
    "dark brown": (0.11, 0.065, 0.05),
}
_IRIS_SHARES = (0.14, 0.08, 0.08, 0.14, 0.24, 0.32)


@dataclass(frozen=True)
class Lids:
    half_width: float
    upper: float  # heights of the two arches
    lower: float
    fullness: float  # under 1, an arch is rounder than a parabola
    tilt: float
    skews: tuple[float, float]  # how far each arch leans towards the nose
    crease: float  # its height above the upper lid
    folds: float  # depth of the crease, bags and wrinkles
    caruncle: float


@dataclass(frozen=True)
class Hair:
    shade: float  # 0 is black
    lashes: int
    length: float
    thickness: float
    droop: float  # share of the upper lashes that hang over the eye
    brow_height: float
    brow_hairs: int


@dataclass(frozen=True)
class Iris:
    colour: str
    tone: np.ndarray  # RGB, 0 to 1
    infrared: float
    limbus: float  # width of the fade into the sclera
    limbal_ring: float  # how much it darkens; an old eye's pale arcus is negative
    centre_tint: float  # how much warmer it is about the pupil
    pupil_offset: complex
    stroma: np.ndarray  # polar textures: the iris's structure,
    pigment: np.ndarray  # and what another wavelength shows instead


@dataclass(frozen=True)
class Anatomy:
    skin_tone: np.ndarray
    freckles: float
    liner: float  # make-up: the width of the eyeliner, and the colour that eye shadow passes
    eye_shadow: np.ndarray
    bloodshot: float
    lids: Lids
    hair: Hair
    iris: Iris
    place: tuple[float, float]  # where in the shared tiles its skin and vessels lie
    glasses_draw: float  # 0 to 1: wears glasses if this is under their share


@lru_cache(maxsize=16)
def anatomy_of(seed: int, subject: str, eye: str) -> Anatomy:
    """A person's two eyes share their colours and shape, and differ in every texture."""
    person, own = rng_for("person", seed, subject), rng_for("eye", seed, subject, eye)
    made_up, shade = person.random() < 0.2, person.random() * (len(_SKIN_TONES) - 1)
    skin_tone = [np.interp(shade, range(len(tones)), tones) for tones in np.transpose(_SKIN_TONES)]
    return Anatomy(
        skin_tone=np.exp(person.normal(0, 0.035, 3)) * skin_tone,
        freckles=person.random() ** 3,
        liner=made_up * person.uniform(0.04, 0.2),
        eye_shadow=1 - made_up * person.random() * person.uniform(0.2, 0.65, 3),
        bloodshot=person.uniform(0.15, 0.8),
        lids=_lids(person),
        hair=_hair(person, made_up),
        iris=_iris(person, own),
        place=(own.random(), own.random()),
        glasses_draw=person.random(),
    )


def _lids(rng: np.random.Generator) -> Lids:
    return Lids(
        half_width=rng.uniform(1.9, 2.4),
        upper=rng.uniform(0.78, 1.14),
        lower=rng.uniform(0.62, 0.9),
        fullness=rng.uniform(0.7, 1.05),
        tilt=rng.uniform(0, 0.2),
        skews=(rng.normal(0.1, 0.12), rng.normal(-0.18, 0.1)),
        crease=rng.uniform(0.15, 0.75),
        folds=rng.uniform(0.15, 1.4),
        caruncle=rng.uniform(0.7, 0.86),
    )


def _hair(rng: np.random.Generator, mascara: bool) -> Hair:
    return Hair(
        shade=0.05 if mascara else 0.08 + 0.5 * rng.random() ** 3,
        lashes=int(rng.integers(60, 170)),
        length=rng.uniform(0.3, 0.75) * (1 + 0.4 * mascara),
        thickness=rng.uniform(0.009, 0.018) * (1 + mascara),
        droop=0.3 * rng.random() ** 2,
        brow_height=rng.uniform(1.9, 3.2),
        brow_hairs=int(rng.integers(150, 600)),
    )


def _iris(person: np.random.Generator, own: np.random.Generator) -> Iris:
    colour = str(person.choice(list(_IRIS_TONES), p=_IRIS_SHARES))
    return Iris(
        colour=colour,
        tone=np.exp(person.normal(0, 0.18) + person.normal(0, 0.06, 3)) * _IRIS_TONES[colour],
        infrared=person.uniform(0.24, 0.52),
        limbus=log_uniform(person, 0.025, 0.08),
        limbal_ring=person.uniform(-0.3, 0) if person.random() < 0.03 else person.uniform(0, 0.6),
        centre_tint=person.uniform(-0.3, 1.4),
        pupil_offset=complex(*own.normal(0, 0.025, 2).clip(-0.06, 0.06)),
        stroma=iris_texture(own),
        pigment=iris_texture(own),
    )
