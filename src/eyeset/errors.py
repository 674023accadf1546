"""Failures that a user can act on, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class EyesetError(Exception):
    """Bad input or usage. The message names the cause and is shown without a traceback."""

    exit_status = 2


class GateError(EyesetError):
    """The input is readable, but a rule forbids using it."""

    exit_status = 1


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest of `choices`, or all of them if none is near."""
    options = sorted(choices)
    if near := get_close_matches(word.lower(), options, n=1):
        return f"Did you mean `{near[0]}`?"
    return f"Choose from: {', '.join(options)}." if options else "There are none."


def some(names: Iterable[object], limit: int = 5) -> str:
    """The first few of `names`, and how many more there are."""
    every = [str(name) for name in names]
    more = f" and {len(every) - limit:,} more" if len(every) > limit else ""
    return ", ".join(every[:limit]) + more


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
