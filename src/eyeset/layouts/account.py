"""Telling the user what was kept and what was not."""

from collections import Counter
from collections.abc import Sequence

from eyeset.datasets.writer import Rejection
from eyeset.errors import EyesetError, counted, some
from eyeset.layouts.plan import Entry, Plan

_SHOWN = 5


def check_mostly_kept(rejections: Sequence[Rejection], images: int, masks: int) -> None:
    """Stop where more files are at fault than are kept."""
    faults = [rejection for rejection in rejections if rejection.fault]
    if len(faults) > images + masks:
        raise EyesetError(
            f"Most of the source was rejected ({len(faults):,} of "
            f"{counted(len(faults) + images + masks, 'file')}), so the options are probably wrong."
            + _listed(faults)
        )
    if not images:
        raise EyesetError("The source holds no images that can be read." + _listed(rejections))


def check_read(plan: Plan, unread: Sequence[Rejection], rows: int) -> None:
    """Stop where decoding lost most of the source, or every one of several masks."""
    offered = [name for entry in plan.entries for name in entry.mask_names()]
    lost = {rejection.source for rejection in unread}
    masks = sum(name not in lost for name in offered)
    check_mostly_kept([*plan.rejections, *unread], rows, masks)
    if len(offered) > 1 and not masks:
        raise EyesetError(f"All {len(offered):,} masks were rejected." + _listed(unread))


def labels_in_words(regions: Sequence[str]) -> str:
    return f"The masks label {', '.join(regions)}." if regions else "Every mask is blank."


def rejected_in_words(rejections: Sequence[Rejection]) -> str:
    faults = [rejection for rejection in rejections if rejection.fault]
    lines = [f"Rejected {counted(len(faults), 'file')}:{_listed(faults)}"] if faults else []
    others = [rejection for rejection in rejections if not rejection.fault]
    if others:
        lines.append(f"Left out {len(others):,} more:" if faults else f"Left out {len(others):,}:")
        examples = {rejection.reason: rejection.source for rejection in reversed(others)}
        for reason, count in Counter(rejection.reason for rejection in others).most_common(_SHOWN):
            like = f" (and {count - 1:,} like it)" if count > 1 else ""
            lines.append(f"  {examples[reason]} {reason}{like}")
    return "\n".join(lines)


def entries_in_words(entries: Sequence[Entry]) -> str:
    """Each photograph with its masks and what its name and the tables say."""
    lines = []
    for entry in entries:
        masks = entry.mask_names()
        facts = some((f"{name}={value}" for name, value in entry.facts.items() if name != "id"), 6)
        lines.append(f"  {entry.photo.name} + {', '.join(masks) or 'no mask'}  {facts}".rstrip())
    return "\n".join(lines)


def _listed(rejections: Sequence[Rejection]) -> str:
    lines = [f"\n  {rejection.source} {rejection.reason}" for rejection in rejections[:_SHOWN]]
    more = f"\n  and {len(rejections) - _SHOWN:,} more" if len(rejections) > _SHOWN else ""
    return "".join(lines) + more
