"""A step from what a user typed, or a short account of what is wrong with it."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from eyeset.errors import EyesetError, suggest
from eyeset.steps.step import Step


def configured(step: type[Step], values: Mapping[str, Any], spell: Callable[[str], str]) -> Step:
    """`spell` gives a parameter's name as the user wrote it."""
    try:
        return step.model_validate(values)
    except ValidationError as error:
        problems = dict.fromkeys(_problem(step, detail, spell) for detail in error.errors())
        raise EyesetError("\n".join(problems)) from None


def _problem(step: type[Step], detail: ErrorDetails, spell: Callable[[str], str]) -> str:
    cause = detail["msg"].removeprefix("Value error, ").removesuffix(".")
    if not detail["loc"]:
        return f"{spell('')}: {cause}.".removeprefix(": ")
    name = str(detail["loc"][0])
    if detail["type"] in ("extra_forbidden", "invalid_key"):
        return f"{spell(name)} is not a parameter of {step.use}. {suggest(name, step.model_fields)}"
    if detail["type"] == "missing" and len(detail["loc"]) == 1:
        return f"{spell(name)} is missing."
    if detail["type"] in ("missing", "tuple_type", "too_long"):
        cause = f"it should be a list like {list(step.model_fields[name].default or ['...'])}"
    cause = cause.replace("Input should", "it should")
    return f"{spell(name)} is {detail['input']!r}, but {cause[0].lower()}{cause[1:]}."
