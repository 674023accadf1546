"""The files that a new workspace starts from. The repository root holds their only copy."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def starter_file(name: str) -> Path:
    """Where a starter file is: inside an installed wheel, or else in the checkout."""
    shipped = _PACKAGE / "starter"
    return shipped / f"{name}.in" if shipped.is_dir() else _PACKAGE.parents[1] / name
