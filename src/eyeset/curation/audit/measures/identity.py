"""Whether each image is filed under the eye that its iris says it is."""

from collections import defaultdict
from typing import Any, ClassVar, NamedTuple

import numpy as np

from eyeset.curation.audit.findings import Evidence
from eyeset.curation.audit.measure import Link, Measure, Survey
from eyeset.curation.audit.view import View
from eyeset.curation.irises import Gallery, Scale, matches, sure_score
from eyeset.curation.sketches import sketches
from eyeset.datasets.people import columns, eye_names, persons
from eyeset.eye.code import COLUMNS, ROWS, encode
from eyeset.eye.hamming import pack
from eyeset.eye.strip import Strip, strip_of
from eyeset.steps.numbering import numbered
from eyeset.steps.spill import SpilledArray

_LEAST_TEXTURE, _LEAST_VISIBLE = 5.0, 0.45
_BAND = slice(10, 26)  # cycles round the iris that the code's filter passes
# Scores, in deviations below the distance between strangers.
_STRANGE, _RECOGNISABLE, _BEYOND_DOUBT = 2.5, 5.5, 1.5
_MOST_MATES = 256


class _Row(NamedTuple):
    position: int
    against: bool
    id: str
    subject: str | None
    eye: str | None
    sensor: str | None
    person: str

    @property
    def filed(self) -> str:
        return " ".join(filter(None, (f"subject {self.subject}", self.eye)))

    def conflicts_with(self, other: "_Row") -> bool:
        eyes = {self.eye, other.eye} - {None}
        named = None not in (self.subject, other.subject)
        return named and (self.person != other.person or len(eyes) > 1)


class Identity(Measure):
    columns: ClassVar = {
        "iris_texture": "Strength of the iris's pattern in the band that its code uses.",
        "identity_conflicts": "Signs that the iris is not that of the row's subject and eye.",
    }
    needs = "subject ids, and both circles of each iris"
    takes_children = False

    def take(self, view: View) -> dict[str, Any]:
        # A generated iris is nobody's; `fitted_identity` searches it instead.
        strip = None if view.sample.origin == "generated" else strip_of(view.sample, ROWS, COLUMNS)
        if strip is None or strip.valid.mean() < _LEAST_VISIBLE:
            return {}
        taken: dict[str, Any] = {"iris_texture": _texture(strip)}
        if taken["iris_texture"] >= _LEAST_TEXTURE:
            code = encode(strip)
            taken["iris_code"] = pack(code), sketches(code)
            taken["iris_visible"] = strip.valid.mean()
        return taken

    def compare(self, survey: Survey) -> None:
        if obstacle := _judge(survey):
            survey.excuses["identity_conflicts"] = obstacle
            survey.caveats.append(f"Irises were not compared: {obstacle}.")


def _texture(strip: Strip) -> float:
    """The median over rings, so that the edge of a lid or a pupil does not pass for texture."""
    power = (np.abs(np.fft.rfft(strip.patched())[:, _BAND]) ** 2).mean(axis=1)
    return float(np.sqrt(np.median(power / np.maximum(strip.valid.sum(axis=1), 1))))


def _judge(survey: Survey) -> str | None:
    """Record conflicts and links; or say why the irises cannot be trusted to show them."""
    unwrapped, coded = len(survey.having("iris_texture")), len(survey.having("iris_visible"))
    if not unwrapped:
        return "no row has a real or rendered iris with both circles known"
    if coded <= unwrapped / 2:
        return "the irises have too little texture"
    rows, gallery = _gallery(survey)
    if len(rows) < 2:
        return "there is only one iris"
    eye = numbered((row.person, row.eye) for row in rows)
    scale = Scale.of(gallery)
    support, estranged, usual = _own_eyes(rows, gallery, scale, eye)
    if not scale.is_usual or usual < _RECOGNISABLE:
        return "the irises have too little texture to tell one from another"

    least = sure_score(coded * len(rows) / 2)
    found = list(matches(gallery, scale, coded, eye, least))
    survey.links += [
        Link(rows[one].position, rows[two].position, "has the iris of", rows[two].against)
        for one, two, score in found
        if score >= least + _BEYOND_DOUBT
    ]
    conflicts = _misfiled(rows, [(one, two) for one, two, _ in found], eye, support)
    for one, two in estranged.items():
        detail = f"its iris does not match the images of {rows[one].filed}, which match each other"
        conflicts.setdefault(one, [Evidence(detail, rows[two].id, rows[two].against)])

    for one, row in enumerate(rows[:coded]):
        if row.subject is not None:
            signs = conflicts.get(one, [])
            survey.column("identity_conflicts")[row.position] = len(signs)
            if signs:
                survey.evidence["identity_conflicts", row.position] = signs[:1]
    return None


def _misfiled(
    rows: list[_Row], pairs: list[tuple[int, int]], eye: np.ndarray, support: np.ndarray
) -> dict[int, list[Evidence]]:
    """Of rows that match across ids, those that their own eye does not vouch for."""
    matching = defaultdict(set)
    for one, two in (*pairs, *(pair[::-1] for pair in pairs)):
        if min(support[one], support[two]) >= _STRANGE:  # or two swapped rows would join two eyes
            matching[eye[one], eye[two]].add(one)
    sizes = np.bincount(eye)
    absorbed = {ends for ends, some in matching.items() if len(some) > max(sizes[ends[0]] / 2, 1)}

    conflicts = defaultdict(list)
    for one, two in pairs:
        row, other = rows[one], rows[two]
        twice = {(eye[one], eye[two]), (eye[two], eye[one])} <= absorbed
        in_place = support[two] < _STRANGE and support[one] > max(support[two], 0) + 1
        if row.conflicts_with(other) and (twice or not in_place):
            detail = f"filed as {row.filed}, but its iris matches {other.id} of {other.filed}"
            detail += ": one eye under two ids" if twice else ""
            conflicts[one].append(Evidence(detail, other.id, other.against))
    return conflicts


def _gallery(survey: Survey) -> tuple[list[_Row], Gallery]:
    rows: list[_Row] = []
    for side in survey.sides():
        table, families = side.dataset.table, side.families()
        named, people = list(columns(table, "id", "subject", "sensor")), persons(table)
        eyes = eye_names(table)
        for at in side.having("iris_visible").tolist():
            name, subject, sensor = named[at]
            person = people[at] or families[at]
            rows.append(_Row(at, side is not survey, name, subject, eyes[at], sensor, person))
    kept = [side.kept("iris_code") for side in survey.sides()]
    codes, sketched = (
        SpilledArray(kept[row.against][row.position][part][None] for row in rows) for part in (0, 1)
    )
    seen = [side.column("iris_visible") for side in survey.sides()]
    visible = np.array([seen[row.against][row.position] for row in rows], np.float32)
    return rows, Gallery(codes, sketched, visible, numbered(row.person for row in rows))


def _own_eyes(
    rows: list[_Row], gallery: Gallery, scale: Scale, eye: np.ndarray
) -> tuple[np.ndarray, dict[int, int], float]:
    """How rows match the others of their own eye.

    Returns each row's median score with them; the rows that are strangers there, each with a
    mate that should have matched; and the set's usual best score within one sensor.
    """
    members = defaultdict(list)
    for number, row in enumerate(rows):
        if row.subject is not None:
            members[eye[number]].append(number)
    support, estranged, within_sensor = np.zeros(len(rows)), {}, []
    for group in (np.array(numbers) for numbers in members.values() if len(numbers) > 1):
        mates = group[:_MOST_MATES]
        scores = scale.scores(gallery, group, mates)
        scores[group[:, None] == mates] = np.nan
        # Where the side is unknown, the subject's other eye is among them, and is a stranger.
        sided = rows[group[0]].eye is not None
        compared = ~np.isnan(scores).all(axis=1)
        support[group[compared]] = (np.nanmedian if sided else np.nanmax)(scores[compared], axis=1)
        sensors = np.array([str(rows[number].sensor) for number in group])
        alike = (sensors[:, None] == sensors[:_MOST_MATES]) & ~np.isnan(scores) & sided
        best = np.where(alike, scores, -np.inf).max(axis=1)
        within_sensor += best[alike.any(axis=1)].tolist()
        # A row with a match of its own is a stranger only if most of the rest clearly say so.
        strange = support[group] < np.where(best < _STRANGE, _STRANGE, _STRANGE / 2)
        witnesses = alike & (scores < _STRANGE) & (support[mates] >= _STRANGE)
        for at in np.flatnonzero(strange & witnesses.any(axis=1)):
            estranged[int(group[at])] = int(mates[witnesses[at].argmax()])
    usual = np.median(within_sensor) if len(within_sensor) >= 10 else _RECOGNISABLE
    return support, estranged, float(usual)
