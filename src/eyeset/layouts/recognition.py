"""Which layout a source follows."""

import re

from eyeset.errors import EyesetError, suggest
from eyeset.layouts.layout import Layout, NamedLayout, layouts
from eyeset.layouts.plan import Plan

_PLAIN = "folder"
_FITS, _DOMINATES = 0.1, 0.5  # shares of a source


def recognise(
    plan: Plan, stated: str | None, has_pattern: bool, has_masks: bool
) -> tuple[Layout, NamedLayout | None]:
    """The layout that arranges the files, and the one, if any, that names them.

    A pattern takes the place of any naming, and mask folders that of any annotations.
    """
    known = {name: layout for name, layout in layouts().items() if not layout.companion}
    shares = {
        name: share
        for name, layout in known.items()
        if not (has_pattern if isinstance(layout, NamedLayout) else has_masks)
        and (share := layout.share(plan)) >= _FITS
    }
    if plan.exported and not stated:
        stated = plan.exported.recipe["format"]
    layout = known[_called(stated, known, shares) if stated else _only_fit(known, shares)]
    if isinstance(layout, NamedLayout):
        return layout, layout
    # Annotations say nothing of who is shown, so names that do are still read.
    namings = [n for name in shares if isinstance(n := known[name], NamedLayout)]
    if namings and shares[namings[0].name] > _DOMINATES and layout.name != _PLAIN:
        return layout, None if plan.exported else namings[0]
    return layout, None


def _called(stated: str, known: dict[str, Layout], shares: dict[str, float]) -> str:
    """`CASIA v4` is casia-v4, and so is `casia` where that version fits best."""
    wanted = re.sub(r"[\W_]", "", stated.lower())
    names = [name for name in known if re.fullmatch(rf"{wanted}(v?\d)?", name.replace("-", ""))]
    if stated == "csv":
        raise EyesetError("A csv export holds no images. Name its index.csv with --metadata.")
    if not names:
        raise EyesetError(f"There is no layout `{stated}`. {suggest(stated, known)}")
    return max(names, key=lambda name: shares.get(name, 0))


def _only_fit(known: dict[str, Layout], shares: dict[str, float]) -> str:
    names = [*shares]
    if any(known[name].extends_folder for name in names if name != _PLAIN):
        names = [name for name in names if name != _PLAIN]
    if len(names) == 1 and shares[names[0]] < _DOMINATES:
        names.append(_PLAIN)
    if len(names) > 1:
        raise EyesetError(
            f"More than one layout fits this source: {' and '.join(names)}. "
            f"Choose with --layout, such as --layout {names[0]}."
        )
    return names[0] if names else _PLAIN
