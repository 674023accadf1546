"""The pages. Each keeps its whole state in its address, and works without scripts."""

import shlex
from contextlib import suppress
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Request
from starlette.responses import Response

from eyeset.catalog.card import sections
from eyeset.catalog.records import Version
from eyeset.catalog.samples import Relative
from eyeset.catalog.search import Search
from eyeset.catalog.service import results
from eyeset.catalog.service.browsing import Filter
from eyeset.catalog.service.graph import graph
from eyeset.catalog.service.rendering import page
from eyeset.catalog.service.shelf import Shelf, TheShelf
from eyeset.errors import EyesetError

router = APIRouter(include_in_schema=False)

_PAIRS, _RELATIVES = 24, 24  # on a page

Change = Literal["", "image", "mask", "metadata", "added", "removed"]


@router.get("/")
def datasets(request: Request, shelf: TheShelf) -> Response:
    catalog, typed = shelf.catalog(), dict(request.query_params)
    found: dict[str, Version] = {}
    for version in sorted(Search.of(typed).over(catalog), key=lambda version: version.withdrawn):
        found.setdefault(version.name, version)
    every = [version.dataset for versions in catalog.versions.values() for version in versions]
    choices = {
        "origin": {origin for dataset in every for origin in dataset.counts["origins"]},
        "sensor": {sensor for dataset in every for sensor in dataset.counts["sensors"]},
        "licence": {licence for dataset in every for licence in dataset.licence},
    }
    return page("datasets.html", catalog=catalog, found=found, typed=typed, choices=choices)


@router.get("/datasets/{reference}")
def overview(shelf: TheShelf, reference: str) -> Response:
    context, browser, problem = _about(shelf, reference), None, ""
    try:
        browser = shelf.open(reference)
    except EyesetError as error:  # its card is in git, and can still be read
        problem = str(error)
    card = {section.title: section for section in sections(context["version"])}
    url = shelf.catalog().url
    return page(
        "overview.html",
        **context,
        browser=browser,
        problem=problem,
        card=card,
        url=url,
        shell_url=shlex.quote(url),
    )


@router.get("/datasets/{reference}/rows")
def grid(
    request: Request, shelf: TheShelf, reference: str, chosen: Annotated[Filter, Query()]
) -> Response:
    browser, problem = shelf.open(reference), ""
    try:
        positions, facets = browser.positions(chosen), browser.facets(chosen)
    except EyesetError as error:
        problem, positions = str(error), np.zeros(0, int)
        facets = browser.facets(chosen.model_copy(update={"where": ""}))
    return page(
        "grid.html",
        400 if problem else 200,
        **_about(shelf, reference),
        browser=browser,
        chosen=chosen,
        problem=problem,
        total=len(positions),
        rows=browser.rows(chosen.of(positions)),
        facets=facets,
        query=request.query_params,
    )


@router.get("/datasets/{reference}/sample")
def sample(
    request: Request, shelf: TheShelf, reference: str, chosen: Annotated[Filter, Query()]
) -> Response:
    browser = shelf.open(reference)
    row, positions = browser.row_of(request.query_params.get("id", "")), browser.positions(chosen)
    at = next(iter(np.flatnonzero(positions == row).tolist()), None)
    before, after = (positions[:0],) * 2 if at is None else (positions[:at], positions[at + 1 :])
    history = shelf.genealogy().history(browser.version, row)
    [shown] = browser.rows([row])

    def pictured(relatives: list[Relative]) -> list[tuple[Relative, Version, dict[str, Any]]]:
        opened = [(relative, shelf.open(relative.dataset)) for relative in relatives[:_RELATIVES]]
        return [(relative, b.version, b.rows([relative.row])[0]) for relative, b in opened]

    others = {}
    for finding in (f for f in shown["findings"] if f["other_id"] and not f.get("against")):
        with suppress(EyesetError):
            others[finding["other_id"]] = browser.rows([browser.row_of(finding["other_id"])])[0]
    return page(
        "sample.html",
        **_about(shelf, reference),
        row=shown,
        place=at,
        total=len(positions),
        grid_page=1 + (at or 0) // chosen.limit,
        neighbours=[browser.rows(before[-1:]), browser.rows(after[:1])],
        history=history,
        origins=pictured(history.origins[1:]),
        offspring=pictured(history.offspring),
        others=others,
        all_findings=browser.has_all_findings,
        query=request.query_params,
    )


@router.get("/datasets/{reference}/audit")
def audit(shelf: TheShelf, reference: str) -> Response:
    context, found = _about(shelf, reference), {}
    with suppress(EyesetError):
        found = shelf.open(reference).facets(Filter()).get("finding", {})
    return page("audit.html", **context, found=found)


@router.get("/datasets/{reference}/card")
def card(shelf: TheShelf, reference: str) -> Response:
    context = _about(shelf, reference)
    return page("card.html", **context, sections=sections(context["version"]))


@router.get("/lineage")
def lineage(shelf: TheShelf, focus: str = "") -> Response:
    outputs = shelf.lineage()
    centre = outputs.find(focus) if focus else None
    return page("lineage.html", lineage=outputs, graph=graph(outputs, centre), focus=centre)


@router.get("/diff")
def diff(
    shelf: TheShelf,
    a: str = "",
    b: str = "",
    kind: Change = "",
    number: Annotated[int, Query(alias="page", ge=1)] = 1,
) -> Response:
    context: dict[str, Any] = {"catalog": shelf.catalog(), "a": a, "b": b, "found": None}
    if a and b:
        comparison, before, after = shelf.comparison(a, b), shelf.open(a), shelf.open(b)
        counts = {
            name: len(comparison.rows[name])
            for name in ("image", "mask", "metadata", "added", "removed")
        }
        shown: str = kind or next((name for name, count in counts.items() if count), "image")
        rows = comparison.rows[shown][(number - 1) * _PAIRS :][:_PAIRS]
        nothing: list[Any] = [None] * len(rows)
        old = rows if shown == "removed" else comparison.counterparts[rows]
        context |= {
            "a": str(before.version.reference),
            "b": str(after.version.reference),
            "found": comparison.difference,
            "versions": (before.version, after.version),
            "counts": counts,
            "kind": shown,
            "number": number,
            "limit": _PAIRS,
            "pairs": [
                *zip(
                    nothing if shown == "added" else before.rows(old),
                    nothing if shown == "removed" else after.rows(rows),
                    strict=True,
                )
            ],
        }
    return page("diff.html", **context)


@router.get("/results")
def all_results(shelf: TheShelf) -> Response:
    catalog = shelf.catalog()
    found = [results.result(catalog, output.place) for output in results.results_in(catalog)]
    return page("results.html", results=found, lineage=shelf.lineage())


@router.get("/results/{folder}/{name}")
def one_result(shelf: TheShelf, folder: str, name: str) -> Response:
    found = results.result(shelf.catalog(), f"{folder}/{name}")
    return page("result.html", result=found, lineage=shelf.lineage())


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return page("api.html", description=request.app.openapi())


def _about(shelf: Shelf, reference: str) -> dict[str, Any]:
    version = shelf.catalog().find(reference)
    return {"version": version, "versions": shelf.catalog().versions[version.name]}
