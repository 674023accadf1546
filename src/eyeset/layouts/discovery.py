"""Finding the layouts and formats, so that adding one is adding a file."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


def subclasses_in(package: ModuleType, base: type[T]) -> Iterator[type[T]]:
    """Every subclass of `base` that a module of `package` defines."""
    for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        for value in vars(import_module(found.name)).values():
            if (
                isinstance(value, type)
                and issubclass(value, base)
                and value.__module__ == found.name
            ):
                yield value
