"""Something costly that portable work needs, such as a network."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """Made at the first call, on the machine that calls. Only the way to make it is pickled."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make, self._making = make, Lock()
        self._made: list[T] = []

    def __reduce__(self) -> tuple[type, tuple[Callable[[], T]]]:
        return Once, (self._make,)

    def __call__(self) -> T:
        with self._making:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]
