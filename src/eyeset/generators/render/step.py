"""The `render` step."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from eyeset.errors import suggest
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import IRIS, REGIONS
from eyeset.eye.sample import Sample
from eyeset.generators.render.anatomy import anatomy_of
from eyeset.generators.render.cameras import any_camera
from eyeset.generators.render.conditions import CONDITIONS, Conditions, Spectrum
from eyeset.generators.render.pose import draw_pose
from eyeset.generators.render.scene import paint
from eyeset.generators.render.sensors import SENSORS, USUAL_SENSORS
from eyeset.generators.render.shot import Shot
from eyeset.steps.kinds import Source
from eyeset.steps.seeding import rng_for
from eyeset.steps.splits import Splitting
from eyeset.steps.step import Ascending

Dilation = Annotated[float, Field(ge=0.1, le=0.85)]
Share = Annotated[float, Field(ge=0, le=1)]

_ANY_CAMERA = {"infrared": "any-nir", "colour": "any-colour"}


class Render(Splitting, Source):
    """Draw whole eyes, with exact masks and circles.

    Each subject has two irises of their own texture, captured in turn by each sensor.
    One seed always gives the same people. To train a segmenter, use `--conditions wide`.
    """

    use = "render"

    subjects: int = Field(20, ge=1, le=10_000_000, description="People to draw.")
    captures: int = Field(4, ge=1, le=1000, description="Images of each eye, over all sensors.")
    count: int | None = Field(
        None, ge=1, le=100_000_000, description="Images in all, in place of a number of subjects."
    )
    conditions: Literal["controlled", "wide", "hard"] = Field(
        "controlled",
        description="An iris camera's captures; every distance, gaze, light and camera; or the "
        "same with more eyes half shut, hooded or missing.",
    )
    spectrum: Spectrum | None = Field(
        None, description="Grey, RGB, or some of each. Controlled: infrared. Wide: both."
    )
    sensors: tuple[str, ...] = Field(
        (), description=f"In place of the spectrum's two, any of: {', '.join(SENSORS)}."
    )
    width: int = Field(640, ge=32, le=4096, description="Of each image, in pixels.")
    height: int = Field(480, ge=32, le=4096, description="Of each image, in pixels.")
    dilation: Annotated[tuple[Dilation, Dilation], Ascending] | None = Field(
        None, description="Range of pupil over iris radius. Controlled: 0.25 0.55. Wide: 0.15 0.75."
    )
    glancing: Share | None = Field(
        None, description="Share of eyes that look away. Controlled: 0.25. Wide: 0.55."
    )
    glasses: Share | None = Field(
        None, description="Share of people who wear glasses. Controlled: 0. Wide: 0.12."
    )

    @field_validator("sensors")
    @classmethod
    def _known_sensors(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in SENSORS:
                raise ValueError(f"there is no sensor `{name}`. {suggest(name, SENSORS)}")
        return names

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.count and "subjects" in self.model_fields_set:
            raise ValueError("give `count` or `subjects`, not both")
        return self

    @cached_property
    def splits(self) -> dict[str, str]:
        people = -(-self.size() // (2 * self.captures))
        return self.deal({f"{number + 1:03d}": 1 for number in range(people)})

    @cached_property
    def ranges(self) -> Conditions:
        own = self.model_dump(include={"spectrum", "dilation", "glancing", "glasses"})
        given = {name: value for name, value in own.items() if value is not None}
        return replace(CONDITIONS[self.conditions], **given)

    def size(self) -> int:
        return self.count or self.subjects * 2 * self.captures

    def make(self, number: int) -> Sample:
        iris, capture = divmod(number, self.captures)
        subject, eye = f"{iris // 2 + 1:03d}", "LR"[iris % 2]
        name, session = self._camera(capture)
        sample_id = f"{subject}_{eye}_{name}_{session}"
        rng, size = rng_for(self.use, self.seed, sample_id), (self.width, self.height)

        anatomy, sensor = anatomy_of(self.seed, subject, eye), SENSORS.get(name)
        pose = draw_pose(rng, anatomy, eye, size, self.ranges)
        colour = sensor.colour if sensor else name == _ANY_CAMERA["colour"]
        pigment = sensor.pigment if sensor else 0.7 * colour
        glasses = anatomy.glasses_draw < self.ranges.glasses
        shot = Shot(anatomy, pose, size, colour, pigment, self.ranges, rng)
        scene, mask = paint(shot, glasses)
        seen = mask.max() >= IRIS
        return Sample(
            id=sample_id,
            picture=sensor.capture(scene, pose.iris.r, rng)
            if sensor
            else any_camera(scene, mask, pose.iris.r, rng),
            labels=Picture(mask),
            regions=REGIONS,
            geometry=Geometry(pose.pupil, pose.iris) if seen else Geometry(),
            geometry_source="exact",
            population=f"rendered-{self.seed}",
            subject=subject,
            eye=eye,
            sensor=name,
            session=str(session),
            split=self.splits[subject],
            origin="rendered",
            label_source="exact",
            extra={
                "gaze": pose.gaze,
                "glasses": glasses,
                "iris_colour": anatomy.iris.colour,
                "iris_aspect": pose.aspect,
                "iris_slant": pose.slant,
            },
        )

    def _camera(self, capture: int) -> tuple[str, int]:
        """The sensor and session of one of an eye's captures. Sensors take turns."""
        spectra = [name for name in USUAL_SENSORS if self.ranges.spectrum in (name, "both")]
        names = self.sensors or [
            name
            for spectrum in spectra
            for name in ([_ANY_CAMERA[spectrum]] if self.ranges.unruly else USUAL_SENSORS[spectrum])
        ]
        return names[capture % len(names)], capture // len(names) + 1
