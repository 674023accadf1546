"""The `render` step."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from eyeset.eye.regions import REGIONS
from eyeset.eye.sample import Sample
from eyeset.generators.render.anatomy import anatomy_of
from eyeset.generators.render.pose import draw_pose
from eyeset.generators.render.scene import paint
from eyeset.generators.render.sensors import SENSORS, USUAL_SENSORS
from eyeset.steps.kinds import Source
from eyeset.steps.seeding import rng_for
from eyeset.steps.splits import Splitting
from eyeset.steps.step import Ascending

Dilation = Annotated[float, Field(ge=0.1, le=0.85)]


class Render(Splitting, Source):
    """Draw whole eyes, with exact masks and circles.

    Each subject has two irises of their own texture, captured in turn by two sensors.
    One seed always gives the same people, in either spectrum.
    """

    use = "render"

    subjects: int = Field(20, ge=1, le=10_000_000, description="People to draw.")
    captures: int = Field(4, ge=1, le=1000, description="Images of each eye, over both sensors.")
    count: int | None = Field(
        None, ge=1, le=100_000_000, description="Images in all, in place of a number of subjects."
    )
    spectrum: Literal["infrared", "colour"] = Field("infrared", description="Grey, or RGB.")
    sensors: tuple[str, ...] = Field(
        (), description=f"In place of the spectrum's two, any of: {', '.join(SENSORS)}."
    )
    width: int = Field(640, ge=32, le=4096, description="Of each image, in pixels.")
    height: int = Field(480, ge=32, le=4096, description="Of each image, in pixels.")
    dilation: Annotated[tuple[Dilation, Dilation], Ascending] = Field(
        (0.25, 0.55), description="Range of pupil radius over iris radius."
    )
    glancing: float = Field(0.25, ge=0, le=1, description="Share of eyes that look away.")

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.count and "subjects" in self.model_fields_set:
            raise ValueError("give `count` or `subjects`, not both")
        return self

    @cached_property
    def splits(self) -> dict[str, str]:
        people = -(-self.size() // (2 * self.captures))
        return self.deal({f"{number + 1:03d}": 1 for number in range(people)})

    def size(self) -> int:
        return self.count or self.subjects * 2 * self.captures

    def make(self, number: int) -> Sample:
        iris, capture = divmod(number, self.captures)
        subject, eye = f"{iris // 2 + 1:03d}", "LR"[iris % 2]
        names = self.sensors or USUAL_SENSORS[self.spectrum]
        session, sensor = capture // len(names) + 1, SENSORS[names[capture % len(names)]]
        sample_id = f"{subject}_{eye}_{sensor.name}_{session}"
        rng, size = rng_for(self.use, self.seed, sample_id), (self.width, self.height)

        anatomy = anatomy_of(self.seed, subject, eye)
        pose = draw_pose(rng, anatomy, eye, size, self.dilation, self.glancing)
        scene, mask = paint(anatomy, pose, size, sensor.colour, sensor.pigment, rng)
        return Sample(
            id=sample_id,
            picture=sensor.capture(scene, pose.iris.r, rng),
            labels=Picture(mask),
            regions=REGIONS,
            geometry=Geometry(pose.pupil, pose.iris),
            geometry_source="exact",
            population=f"rendered-{self.seed}",
            subject=subject,
            eye=eye,
            sensor=sensor.name,
            session=str(session),
            split=self.splits[subject],
            origin="rendered",
            label_source="exact",
            extra={"gaze": pose.gaze},
        )
