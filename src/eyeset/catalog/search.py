"""Finding datasets by name, origin, sensor, licence and size."""

from collections.abc import Iterable, Mapping
from typing import Self

from pydantic import ByteSize, Field, ValidationError

from eyeset.catalog.catalog import Catalog
from eyeset.catalog.records import Record, Version
from eyeset.errors import EyesetError


class Search(Record):
    """Text matches any part, whatever its case. All that is given must hold."""

    text: str = Field("", description="Words in a name, step, origin, sensor or licence.")
    origin: str = Field("", description="real, rendered, generated, augmented or hallucinated.")
    sensor: str = ""
    licence: str = ""
    min_rows: int | None = Field(None, ge=0)
    max_rows: int | None = Field(None, ge=0)
    min_size: ByteSize | None = None
    max_size: ByteSize | None = None

    @classmethod
    def of(cls, typed: Mapping[str, str | None]) -> Self:
        """From options or a form, where what is left blank asks nothing."""
        try:
            return cls.model_validate({name: text for name, text in typed.items() if text})
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            like = "a size like 500MB" if name.endswith("size") else "a whole number, 0 or more"
            raise EyesetError(f"{name.replace('_', '-')} is {typed[name]!r}, not {like}.") from None

    def finds(self, version: Version) -> bool:
        dataset = version.dataset
        origins, sensors = dataset.counts["origins"], dataset.counts["sensors"]
        words = [str(version.reference), dataset.step, *origins, *sensors, *dataset.licence]
        return (
            all(_in_any(word, words) for word in self.text.split())
            and _in_any(self.origin, origins)
            and _in_any(self.sensor, sensors)
            and _in_any(self.licence, dataset.licence)
            and _within(dataset.counts["rows"], self.min_rows, self.max_rows)
            and _within(version.size, self.min_size, self.max_size)
        )

    def over(self, catalog: Catalog) -> list[Version]:
        return [v for versions in catalog.versions.values() for v in versions if self.finds(v)]


def _in_any(part: str, texts: Iterable[str]) -> bool:
    return not part or any(part.casefold() in text.casefold() for text in texts)


def _within(amount: int, least: int | None, most: int | None) -> bool:
    return (least is None or amount >= least) and (most is None or amount <= most)
