"""Opaque ids in place of the names that files and folders so often hold."""

import hashlib
import hmac
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import OPAQUE, UNNAMED, People, columns
from eyeset.datasets.schema import INDEX
from eyeset.errors import EyesetError, some, suggest
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import Derive
from eyeset.steps.seeding import stable_hash
from eyeset.steps.step import Input, Outcome
from eyeset.steps.storing import write_made

_SHORTEST_KEY = 16
_DIGITS = 16


class Pseudonyms:
    """The new ids of one dataset's rows and subjects.

    With a key, each is a keyed hash of the old id. Without one it is a hash of an image, and so
    owes nothing to the name: an unkeyed hash of a name could be matched by guessing.
    """

    def __init__(self, index: pa.Table, key: bytes | None) -> None:
        self._key, self._uses = key, Counter[int]()
        self._rows: dict[str, str] = {}
        self._subjects: dict[str, dict[str, str]] = defaultdict(dict)
        for name, population, subject, image in columns(
            index, "id", "population", "subject", "image_sha256"
        ):
            self._rows[name] = self._token(f"row/{name}", f"row/{image}")
            known = self._subjects[population or UNNAMED]
            if subject is not None and subject not in known:
                known[subject] = self._token(f"subject/{subject}", f"subject/{image}")
        self._populations = {
            name: self._fingerprint(sorted(known.values()))
            for name, known in self._subjects.items()
        }
        self.order = self._shuffled(index)
        # Parents in other datasets are numbered as they come, which no worker could do alone.
        for [parent] in columns(index.select(["parent"]).take(self.order), "parent"):
            if parent and parent not in self._rows:
                self._rows[parent] = self._token(f"row/{parent}", "row")

    def row(self, name: str) -> str:
        return self._rows[name]

    def subject(self, population: str | None, name: str) -> str:
        known = self._subjects[population or UNNAMED]
        if name not in known:  # someone whom a generator saw
            known[name] = self._token(f"subject/{name}", "subject")
        return known[name]

    def population(self, name: str | None) -> str:
        name = name or UNNAMED
        return (
            name
            + OPAQUE
            + (self._populations.get(name) or self._fingerprint([*self._rows.values()]))
        )

    def _shuffled(self, index: pa.Table) -> np.ndarray:
        """The rows by their new ids, each person's together. The old order is that of the names."""
        places = (
            f"{self.subject(population, subject) if subject else group or ''} {self.row(name)}"
            for name, population, subject, group in columns(
                index, "id", "population", "subject", "group"
            )
        )
        return pc.sort_indices(pa.array(places, pa.large_string())).to_numpy()

    def _token(self, named: str, pictured: str) -> str:
        if self._key:
            return hmac.digest(self._key, named.encode(), "sha256").hex()[:_DIGITS]
        self._uses[known := stable_hash(pictured)] += 1
        return hashlib.sha256(f"{pictured}/{self._uses[known]}".encode()).hexdigest()[:_DIGITS]

    def _fingerprint(self, tokens: list[str]) -> str:
        """The same for two datasets only if they give everyone the same id."""
        if self._key:
            return self._token("population", "")[:8]
        return hashlib.sha256("".join(tokens).encode()).hexdigest()[:8]


class Pseudonymize(Derive):
    """Replace ids, sources and subjects with opaque ones, and drop other text columns.

    The images still identify people: an iris is a biometric.
    """

    use = "pseudonymize"

    key: Annotated[Path | None, Input()] = Field(
        None, description="A secret file. With it, a subject has the same id in every version."
    )
    keep: tuple[str, ...] = Field((), description="A text column of your own that may stay.")

    @cached_property
    def _source(self) -> Dataset:
        return Dataset(self.dataset)

    @cached_property
    def pseudonyms(self) -> Pseudonyms:
        secret = self.key.read_bytes().strip() if self.key else None
        if secret is not None and len(secret) < _SHORTEST_KEY:
            raise EyesetError(
                f"{self.key} is too short to be a secret. `openssl rand -hex 32` prints one."
            )
        return Pseudonyms(self._source.table, secret)

    def build(self, folder: Path) -> Outcome:
        names, dataset = self.pseudonyms, self._source
        dropped = self._dropped(dataset.table)

        def renamed(sample: Sample) -> Sample:
            return replace(
                sample,
                id=names.row(sample.id),
                source=sample.source and names.row(sample.id),
                parent=sample.parent and names.row(sample.parent),
                population=sample.population and names.population(sample.population),
                subject=sample.subject and names.subject(sample.population, sample.subject),
                extra={name: value for name, value in sample.extra.items() if name not in dropped},
            )

        shuffled = dataset.take(names.order)
        rows = range(len(shuffled))
        index, _ = write_made(folder, lambda row: [renamed(shuffled[row])], rows, self.use)
        declared = {*dataset.declared} - dropped
        outcome = self.finish(folder, index, [], dataset.content, declared)
        note = f" Dropped the columns {some(sorted(dropped), 20)}; --keep NAME keeps one."
        return replace(outcome, text=outcome.text + note * bool(dropped))

    def inherit(self, fitted_on: People) -> People:
        names = self.pseudonyms
        subjects = {
            names.population(population): [names.subject(population, name) for name in ids]
            for population, ids in fitted_on.subjects.items()
        }
        return People(subjects=subjects, frames=fitted_on.frames)

    def _dropped(self, index: pa.Table) -> set[str]:
        own = {*index.column_names} - {*INDEX.names}
        for name in {*self.keep} - {*index.column_names}:
            raise EyesetError(f"{self.dataset} has no column `{name}`. {suggest(name, own)}")
        plain = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean)
        return {n for n in own - {*self.keep} if not any(kind(index[n].type) for kind in plain)}
