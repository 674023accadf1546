"""The JSON API. A `reference` is `name`, `name@1.2.0` or `name@latest`."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.responses import PlainTextResponse, Response

from eyeset.catalog.card import card
from eyeset.catalog.catalog import UnknownError
from eyeset.catalog.diff import Difference
from eyeset.catalog.distributions import Distribution
from eyeset.catalog.lineage import Kin
from eyeset.catalog.records import Output, Record, Version
from eyeset.catalog.samples import History
from eyeset.catalog.search import Search
from eyeset.catalog.service import pictures, results
from eyeset.catalog.service.browsing import Filter
from eyeset.catalog.service.shelf import Shelf, TheShelf
from eyeset.datasets.staging import CROISSANT
from eyeset.eye.sample import Sample

router = APIRouter(prefix="/api")

Side = Annotated[int, Query(ge=16, le=2048, description="Longer side, in pixels.")]
# Pages add the dataset's digest to a picture's address, so what a browser keeps stays right.
Digest = Annotated[str, Query(include_in_schema=False)]


class Row(Record):
    row: int
    cells: dict[str, Any]
    findings: list[dict[str, Any]]


class Rows(Record):
    total: int
    rows: list[Row]


class SampleDetail(Row):
    history: History


@router.get("/datasets")
def list_datasets(
    shelf: TheShelf, search: Annotated[Search, Query()]
) -> dict[str, list[dict[str, Any]]]:
    """Every version of every dataset, or those that a search finds."""
    return {"datasets": [version.brief() for version in search.over(shelf.catalog())]}


@router.get("/datasets/{reference}")
def get_dataset(shelf: TheShelf, reference: str) -> Version:
    """One version: its counts, recipe, ancestors, audit and files."""
    return shelf.catalog().find(reference)


@router.get("/datasets/{reference}/card", response_class=PlainTextResponse)
def get_card(shelf: TheShelf, reference: str) -> str:
    """Its dataset card, in Markdown."""
    return card(shelf.catalog().find(reference))


@router.get("/datasets/{reference}/croissant")
def get_croissant(shelf: TheShelf, reference: str) -> Response:
    """A release's Croissant metadata."""
    version = shelf.catalog().find(reference)
    if not version.version:
        raise UnknownError(f"Only a release has Croissant metadata. Try {version.name}@latest.")
    stored = shelf.catalog().repository.file_of(version.reference, CROISSANT)
    return Response(stored, media_type="application/json")


@router.get("/datasets/{reference}/distributions")
def get_distributions(shelf: TheShelf, reference: str) -> list[Distribution]:
    """How each column's values are spread."""
    return shelf.open(reference).distributions


@router.get("/datasets/{reference}/rows")
def list_rows(shelf: TheShelf, reference: str, chosen: Annotated[Filter, Query()]) -> Rows:
    """A page of the rows that pass a filter."""
    browser = shelf.open(reference)
    positions = browser.positions(chosen)
    return Rows.model_validate(
        {"total": len(positions), "rows": browser.rows(chosen.of(positions))}
    )


@router.get("/datasets/{reference}/sample")
def get_sample(
    shelf: TheShelf, reference: str, sample: Annotated[str, Query(alias="id")]
) -> SampleDetail:
    """One row, with its findings, the rows that it came from and those made from it."""
    browser = shelf.open(reference)
    row = browser.row_of(sample)
    history = shelf.genealogy().history(browser.version, row)
    return SampleDetail(**browser.rows([row])[0], history=history)


@router.get("/datasets/{reference}/rows/{row}/image", response_class=Response)
def get_image(
    shelf: TheShelf,
    reference: str,
    row: int,
    side: Annotated[int | None, Query(ge=16, le=2048, description="Of a JPEG thumbnail.")] = None,
    v: Digest = "",
) -> Response:
    """A row's image as it is stored, or a thumbnail of it."""
    return _picture(*pictures.image(_sample(shelf, reference, row), side), v)


@router.get("/datasets/{reference}/rows/{row}/mask", response_class=Response)
def get_mask(shelf: TheShelf, reference: str, row: int) -> Response:
    """A row's label map as it is stored: 1 sclera, 2 iris, 3 pupil."""
    if not (labels := _sample(shelf, reference, row).labels):
        raise UnknownError(f"Row {row} of {reference} has no mask.")
    return _picture(labels.data, "image/png", "")


@router.get("/datasets/{reference}/rows/{row}/overlay", response_class=Response)
def get_overlay(
    shelf: TheShelf,
    reference: str,
    row: int,
    side: Side = 320,
    against: Annotated[str, Query(description="Show only what differs from this version.")] = "",
    v: Digest = "",
) -> Response:
    """A row's mask in see-through colours."""
    sample = _sample(shelf, reference, row)
    if not against:
        return _picture(pictures.overlay(sample, side), "image/png", v)
    earlier = _sample(shelf, against, shelf.open(against).row_of(sample.id))
    return _picture(pictures.changes(earlier, sample, side), "image/png", "")


@router.get("/diff")
def get_diff(shelf: TheShelf, a: str, b: str) -> Difference:
    """What changed from version `a` to version `b`, and which parameters caused it."""
    return shelf.comparison(a, b).difference


@router.get("/lineage")
def list_outputs(shelf: TheShelf) -> list[Output]:
    """Every known output. Each names its parents by digest."""
    return list(shelf.catalog().known.values())


@router.get("/lineage/{name:path}")
def get_lineage(shelf: TheShelf, name: str) -> Kin:
    """One output's ancestors and descendants."""
    lineage = shelf.lineage()
    return lineage.kin(lineage.find(name))


@router.get("/results")
def list_results(shelf: TheShelf) -> list[Output]:
    """Generators, models and their scores."""
    return results.results_in(shelf.catalog())


@router.get("/results/{folder}/{name}")
def get_result(shelf: TheShelf, folder: str, name: str) -> results.Result:
    """One of them, with its figures and tables."""
    return results.result(shelf.catalog(), f"{folder}/{name}")


@router.get("/results/{folder}/{name}/{plot:path}", response_class=Response)
def get_plot(shelf: TheShelf, folder: str, name: str, plot: str) -> Response:
    """One of its plots."""
    return _picture(results.plot(shelf.catalog(), f"{folder}/{name}", plot), "image/png", "")


def _sample(shelf: Shelf, reference: str, row: int) -> Sample:
    dataset = shelf.open(reference).dataset
    if not 0 <= row < len(dataset):
        raise UnknownError(f"{reference} has no row {row}: it has {len(dataset):,}.")
    return dataset[row]


def _picture(data: bytes, media_type: str, digest: str) -> Response:
    kept = {"Cache-Control": "private, max-age=3600"} if digest else {}
    return Response(data, media_type=media_type, headers=kept)
