"""Facts from file names, by a pattern such as `{subject}_{eye}_{n}.png`."""

import re
from difflib import get_close_matches
from pathlib import PurePosixPath
from unicodedata import normalize

from eyeset.datasets.schema import INDEX
from eyeset.errors import EyesetError
from eyeset.files.file import PICTURE_SUFFIXES, File
from eyeset.files.limits import UnusableError
from eyeset.layouts.plan import Facts
from eyeset.layouts.spellings import EYES, SPLITS

_COLUMNS = ("subject", "eye", "session", "sensor", "split")
_SPELLINGS = {"eye": EYES, "split": SPLITS}
_PIECE = re.compile(r"\{(\w*)(?::0?([1-9][0-9]{0,2})d?)?\}|(\*+)|([^{}*]+)|(.)")
# Each one more multiplies the ways in which a name must be tried.
_RUN_TOGETHER = re.compile(r"(?:\{(?!eye|split)\w*\}|\*++){5}")


class Pattern:
    """Matches the end of a path. `{n}` and `*` are skipped; any other field becomes a column."""

    def __init__(self, text: str) -> None:
        if _RUN_TOGETHER.search(text):
            raise EyesetError(
                f"The pattern {text} has five fields with nothing between them. "
                "Give them widths, as in {subject:3}."
            )
        self.text = text
        self.suffix = PurePosixPath(text).suffix.lower()
        if self.suffix not in PICTURE_SUFFIXES:
            self.suffix = ""
        # A name is read both ways, shortest fields first and longest first: they have to agree.
        self._readings = [
            [self._compile(run, number or run) for run in ("[^/]+?", "[^/]+")]
            for number in (r"(?<!\d)\d+", "")
        ]

    def facts(self, file: File) -> Facts:
        name = normalize("NFC", file.name if self.suffix else file.name[: -len(file.suffix)])
        for readings in self._readings:
            found = [match.groupdict() for r in readings if (match := r.search(name))]
            if found and found[0] != found[1]:
                raise UnusableError(f"fits the pattern in two ways: {found[0]} and {found[1]}")
            if found:
                return {
                    column: _SPELLINGS.get(column, {}).get(text.lower(), text)
                    for column, text in found[0].items()
                }
        raise UnusableError(f"does not fit the pattern {self.text}")

    def _compile(self, run: str, number: str) -> re.Pattern[str]:
        pieces, seen = [], set()
        for match in _PIECE.finditer(normalize("NFC", self.text)):
            name, width, star, literal, stray = match.groups()
            if stray:
                raise EyesetError(f"The pattern {self.text} has a brace that opens no {{field}}.")
            if literal or star:
                pieces.append(re.escape(literal) if literal else "[^/]*")
                continue
            name, body = name.lower(), f"[^/]{{{width}}}" if width else run
            if name in ("n", "_", ""):
                pieces.append(number if name == "n" and not width else body)
                continue
            self._check(name)
            body = "|".join(map(re.escape, _SPELLINGS[name])) if name in _SPELLINGS else body
            pieces.append(f"(?P={name})" if name in seen else f"(?P<{name}>{body})")
            seen.add(name)
        return re.compile(f"(?:^|/){''.join(pieces)}$", re.I)

    def _check(self, name: str) -> None:
        if name in _COLUMNS:
            return
        near = get_close_matches(name, _COLUMNS, n=1, cutoff=0.8)
        if near or name in INDEX.names or not name.isidentifier():
            advice = f"Did you mean {{{near[0]}}}?" if near else "Use {subject}, or another name."
            raise EyesetError(f"The pattern cannot have a field {{{name}}}. {advice}")
