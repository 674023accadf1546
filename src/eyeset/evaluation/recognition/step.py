"""The `match` step."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eyeset.eye.matcher import FRAGILE, TURN
from eyeset.steps.step import DatasetPath, Input, Outcome, Step

_OF_OUR_MATCHER = {
    *("where", "gallery_where", "probe_where", "matcher", "hough"),
    *("turn", "fragile", "normalise", "write_scores"),
}


class Match(Step):
    """Measure iris recognition: log-Gabor codes and masked Hamming distance.

    Alone, a dataset is scored on all its pairs. Images without masks are segmented by the
    shipped model. Probes from `eyeset hallucinate` are scored beside their untouched parents.
    The two eyes of a person are different irises, and a derived row never meets its parent.
    With --out, report.html has the curves and the worst pairs.
    """

    use = "match"
    makes = "report"

    dataset: DatasetPath
    probes: Annotated[Path | None, Input("dataset")] = Field(
        None, description="A dataset to score against DS, such as one from `eyeset hallucinate`."
    )
    where: str | None = Field(None, description="SQL: score only these rows.")
    gallery_where: str | None = Field(
        None, description="SQL: the gallery, such as \"session = '1'\". The other rows are probes."
    )
    probe_where: str | None = Field(
        None, description="SQL: the probes, such as \"sensor = 'new'\"."
    )
    by: tuple[str, ...] = Field(
        (), description="A column to break results down by, beside sensor and dilation."
    )
    matcher: Literal["log-gabor", "fisher", "fusion"] = Field(
        "log-gabor",
        description="Fisherfaces sets people aside to fit on. All three are then shown.",
    )
    hough: bool = Field(
        False, description="Find circles and lids by the Hough transform, and show the default too."
    )
    turn: float = Field(TURN, ge=0, le=180, description="Degrees that an eye may turn, each way.")
    fragile: float = Field(FRAGILE, ge=0, le=0.6, description="Share of weakest bits to mask.")
    normalise: bool = Field(True, description="Move a distance towards 0.5 when few bits overlap.")
    write_scores: bool = Field(False, description="Keep every pair's distance, in scores.parquet.")
    scores: Annotated[Path | None, Input()] = Field(
        None, description="Another matcher's table of probe, gallery, and distance or similarity."
    )

    @model_validator(mode="after")
    def _one_matcher(self) -> Self:
        if self.scores and (idle := sorted(self.model_fields_set & _OF_OUR_MATCHER)):
            raise ValueError(f"`scores` gives the pairs and their scores, so drop `{idle[0]}`")
        return self

    def needs_out(self) -> bool:
        return self.write_scores

    def run(self, out: Path | None = None) -> Outcome:
        return super().run(out) if out else self.build(None)  # with nowhere to put it, draw nothing

    def build(self, folder: Path | None) -> Outcome:
        from eyeset.evaluation.recognition.experiment import Experiment
        from eyeset.evaluation.recognition.report import write_report
        from eyeset.evaluation.recognition.wording import text

        kept = folder / "scores.parquet" if folder and self.write_scores else None
        result = Experiment(self, kept).result()
        if folder:
            write_report(folder, result, unwrapped=not self.scores)
        return Outcome(text(result), result.facts)
