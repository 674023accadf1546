"""What each output was made from, and what was made from it."""

from collections.abc import Iterator
from functools import cached_property

from eyeset.catalog.catalog import Catalog, UnknownError
from eyeset.catalog.records import Output, Record, Version
from eyeset.errors import suggest


class Kin(Record):
    output: Output
    ancestors: list[Output]
    descendants: list[Output]


class Lineage:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self._known = catalog, catalog.known

    @cached_property
    def outputs(self) -> dict[str, Output]:
        """By place, the newest of each."""
        newest = (versions[0].dataset for versions in self.catalog.versions.values())
        found: dict[str, Output] = {}
        for output in (*newest, *self._known.values()):
            found.setdefault(output.place, output)
        return found

    def find(self, name: str) -> Output:
        """By a dataset's reference, or by any output's name or place."""
        if "@" in name or name in self.catalog.versions:
            return self.catalog.find(name).dataset
        named = {output.name: output for output in self.outputs.values()} | self.outputs
        if name.rstrip("/") not in named:
            names = {output.name for output in self.outputs.values()}
            raise UnknownError(f"The catalog has nothing named `{name}`. {suggest(name, names)}")
        return named[name.rstrip("/")]

    def parents(self, output: Output) -> list[Output]:
        digests = dict.fromkeys(parent.digest for parent in output.parents)
        return [self._known[digest] for digest in digests if digest in self._known]

    def children(self, output: Output) -> list[Output]:
        return [
            o for o in self._known.values() if any(p.digest == output.digest for p in o.parents)
        ]

    def walk(self, output: Output, upward: bool, depth: int = 1) -> Iterator[tuple[int, Output]]:
        """Ancestors or descendants as a tree, each with its depth."""
        for other in (self.parents if upward else self.children)(output):
            yield depth, other
            yield from self.walk(other, upward, depth + 1)

    def label(self, output: Output) -> str:
        """Its place, and the versions that it was released as."""
        numbers = [v.version for v in self._versions(output) if v.version]
        current = any(output.digest == built.digest for built in self.catalog.built)
        note = ", ".join(numbers) or (
            "an earlier build" if self.catalog.root and not current else ""
        )
        return output.place + f" ({note})" * bool(note)

    def readable(self, output: Output) -> Version | None:
        """A version with these very bytes, if there is one to open."""
        return next((version for version in self._versions(output) if not version.withdrawn), None)

    def kin(self, output: Output) -> Kin:
        up, down = ({o.digest: o for _, o in self.walk(output, way)} for way in (True, False))
        return Kin(output=output, ancestors=[*up.values()], descendants=[*down.values()])

    def nearest(self, output: Output, upward: bool) -> Iterator[Version]:
        """The datasets next in that direction, past exports and any that cannot be opened."""
        for other in (self.parents if upward else self.children)(output):
            if version := self.readable(other):
                yield version
            elif other.kind in ("dataset", "export"):
                yield from self.nearest(other, upward)

    def _versions(self, output: Output) -> list[Version]:
        versions = self.catalog.versions.get(output.name, [])
        return [version for version in versions if version.dataset.digest == output.digest]
