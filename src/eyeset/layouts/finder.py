"""Finding the photograph that a table or an annotation names."""

from collections import defaultdict
from collections.abc import Iterable

from eyeset.files.file import PICTURE_SUFFIXES, folded
from eyeset.layouts.plan import Entry
from eyeset.layouts.spellings import split_of


def base_name(path: str) -> str:
    """The last part of a path from any system."""
    return path.replace("\\", "/").rpartition("/")[2]


class Finder:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_stem = defaultdict[str, list[Entry]](list)
        self._folders = set[str]()
        for entry in entries:
            self._by_stem[folded(entry.photo.stem)].append(entry)
            self._folders.add(entry.photo.folder)

    def find(self, name: str, folder: str = "") -> list[Entry]:
        """The best matches for a name that was written in `folder`. Only one is an answer."""
        *written, base = _parts(name) or [""]
        stem, _, suffix = base.rpartition(".")
        namesakes = self._by_stem.get(stem if f".{suffix}" in PICTURE_SUFFIXES else base, [])
        # A path from another machine leads nowhere here, so its last part has to do.
        foreign = name.startswith(("/", "\\")) or ":" in name
        if not written:
            namesakes = [entry for entry in namesakes if self._within_reach(entry, folder)]
        elif not foreign:
            namesakes = [e for e in namesakes if _end_alike(_parts(e.photo.folder), written)]
        if len(namesakes) < 2:
            return namesakes
        fits = {entry: _fit(entry, name, written, _parts(folder)) for entry in namesakes}
        best = max(fits.values())
        return [entry for entry, fit in fits.items() if fit == best]

    def _within_reach(self, entry: Entry, folder: str) -> bool:
        """A bare name never means a photograph of another split, or of a neighbouring folder."""
        if folder and folder in self._folders:
            return entry.photo.name.startswith(f"{folder}/")
        return len({split_of(folder), split_of(entry.photo.folder)} - {None}) < 2


def _parts(path: str) -> list[str]:
    return [part for part in folded(path).split("/") if part not in ("", ".", "..")]


def _end_alike(one: list[str], other: list[str]) -> bool:
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))


def _fit(entry: Entry, name: str, written: list[str], home: list[str]) -> tuple[bool, ...]:
    """The signs that `name` means this one of several namesakes, the strongest first."""
    actual = _parts(entry.photo.folder)
    return (
        actual == home + written,
        bool(written) and actual == written,
        bool(written and actual) and _end_alike(actual, written),
        actual[: len(home)] == home,
        {*home} <= {*actual},
        folded(base_name(name)) == folded(entry.photo.base),
        base_name(name) in (entry.photo.base, entry.photo.stem),
    )
