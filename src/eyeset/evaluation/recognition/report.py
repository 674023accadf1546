"""The files of a `match` report. Git may track its JSON and CSV, so they hold rates alone."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eyeset.datasets.contact_sheet import overlay
from eyeset.datasets.manifest import write_json
from eyeset.datasets.results import write_csv
from eyeset.evaluation.recognition import wording
from eyeset.evaluation.recognition.carried import POPULATIONS
from eyeset.evaluation.recognition.figures import draw_curves, draw_strips, picture_of
from eyeset.evaluation.recognition.result import Result
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import encode, resize, rgb
from eyeset.eye.sample import Sample
from eyeset.steps.page import data_url, rendered

_TEMPLATE = Path(__file__).with_name("report.html")
_CURVE_FMRS = np.geomspace(1e-4, 1, 41)
_METRICS = ("eer", "untouched_eer", "d_prime", "rank_1", "genuine", "impostor", "not_encoded")
_THUMBNAIL_WIDTH = 240


def write_report(folder: Path, result: Result, unwrapped: bool) -> None:
    """`unwrapped` is False for another matcher's scores, whose circles and strips are unknown."""
    write_json(folder / "metrics.json", _metrics(result.facts))
    _write_det(folder / "det.csv", result)
    ids = [result.ledger.rows.ids[row] for row in result.failures]
    failures = {"id": ids, "reason": list(result.failures.values())}
    texts = {name: pa.array(values, pa.string()) for name, values in failures.items()}
    pq.write_table(pa.table(texts), folder / "not-encoded.parquet")
    draw_curves(folder / "curves.png", result)
    if result.strips:
        draw_strips(folder / "strips.png", result)
    (folder / "report.html").write_text(_page(folder, result, unwrapped), encoding="utf-8")


def _metrics(facts: dict[str, Any]) -> dict[str, Any]:
    """Few enough for `dvc metrics show`. The manifest has them all."""
    metrics = {name: facts[name] for name in _METRICS if name in facts}
    for population in (name for name in POPULATIONS if name in facts):
        metrics[population] = {name: facts[population][name] for name in _METRICS[:2]}
    return {**metrics, "note": facts["notes"][0] if facts["notes"] else ""}


def _write_det(path: Path, result: Result) -> None:
    curves = {"fnmr": result.ledger.tally}
    if "untouched_eer" in result.facts:
        curves["untouched_fnmr"] = next(iter(result.beside.values()))
    points = (
        {"fmr": f"{fmr:.3g}", **{name: f"{each.fnmr_at(fmr):.4f}" for name, each in curves.items()}}
        for fmr in _CURVE_FMRS[_CURVE_FMRS * result.facts["impostor"] >= 1]
    )
    write_csv(path, ["fmr", *curves], points)


def _page(folder: Path, result: Result, unwrapped: bool) -> str:
    ledger = result.ledger
    worst = {"genuine": ledger.worst_genuine, "impostor": ledger.worst_impostor}
    shown = {row for pairs in worst.values() for _, *both in pairs for row in both}
    return rendered(
        _TEMPLATE,
        headline=wording.headline(result),
        tables=wording.tables(result),
        result=result,
        figures={path.stem: data_url(path.read_bytes()) for path in sorted(folder.glob("*.png"))},
        worst=worst,
        ids=ledger.rows.ids,
        pictures={row: _pictures(result, row, unwrapped) for row in shown},
    )


def _pictures(result: Result, row: int, unwrapped: bool) -> list[str]:
    """A row's photograph with the circles that were used, and the strip that was coded."""
    rows = result.ledger.rows
    if not unwrapped:
        return [_thumbnail(rows[row], Geometry())]
    strip, geometry, *_ = rows.located(row, result.hough)
    assert strip  # or it would be in no scored pair
    coded = data_url(encode(picture_of(strip, strip)))
    if geometry.iris:
        return [_thumbnail(rows[row], geometry), coded]
    parent = int(rows.parent[row])  # the row is itself a strip
    return [_thumbnail(rows[parent], Geometry()), coded] if parent >= 0 else [coded]


def _thumbnail(sample: Sample, geometry: Geometry) -> str:
    height = max(_THUMBNAIL_WIDTH * sample.size[1] // sample.size[0], 1)
    small = rgb(resize(sample.image, (_THUMBNAIL_WIDTH, height)))
    return data_url(encode(overlay(replace(sample, labels=None, geometry=geometry), small)))
