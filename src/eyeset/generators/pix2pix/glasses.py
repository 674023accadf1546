"""Eyes with glasses and without, which each get a generator of their own."""

from eyeset.eye.sample import Sample

COLUMN = "glasses"
GROUPS: dict[str, bool | None] = {"without": False, "with": True, "unknown": None}

_WORDS = {"false no n 0 0.0 none without": "without", "true yes y 1 1.0 glasses with": "with"}


def group_of(sample: Sample) -> str:
    value = sample.extra.get(COLUMN)
    word = "" if value is None else str(value).strip().lower()
    return next((group for words, group in _WORDS.items() if word in words.split()), "unknown")
