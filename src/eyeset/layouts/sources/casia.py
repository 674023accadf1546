"""CASIA's iris sets: V1, and Interval, Lamp and Thousand of version 4."""

from eyeset.layouts.layout import NamedLayout
from eyeset.layouts.plan import Facts

_SUBSETS = {"1": "interval", "2": "lamp", "5": "thousand"}


class CasiaV4(NamedLayout):
    name = "casia-v4"
    naming = r"S(?P<subset>[125])(?P<subject>\d{3})(?P<eye>[LR])\d{2}"
    infrared = True

    def facts(self, parts: dict[str, str]) -> Facts:
        # Each subset has its own camera, and numbers its people afresh.
        subset = _SUBSETS[parts.pop("subset")]
        return parts | {"population": f"casia-{subset}", "sensor": subset}


class CasiaV1(NamedLayout):
    name = "casia-v1"
    naming = r"(?P<subject>\d{3})_(?P<session>[12])_[1-4]"
    infrared = True
    subjects_are_eyes = True
    caution = (
        "Most of these photographs are also in version 4's Interval, under other ids: "
        "do not train on one and test on the other."
    )
