"""Multimedia University's two iris sets."""

from eyeset.layouts.layout import NamedLayout
from eyeset.layouts.plan import Facts


class Mmu1(NamedLayout):
    """`<id>/<left or right>/<name><l or r><n>.bmp`."""

    name = "mmu1"
    naming = r"(?P<subject>\d+)/(?P<eye>left|right)/[^/]*[lr](?P<n>[1-5])(?=\.bmp)"
    infrared = True
    caution = "These file names hold parts of people's names. Only `source` keeps them."

    def facts(self, parts: dict[str, str]) -> Facts:
        number = parts.pop("n")
        return parts | {"id": f"{parts['subject']}_{parts['eye']}_{number}"}


class Mmu2(NamedLayout):
    """`<subject><eye code><n>.bmp`, in which only the subject's length varies."""

    name = "mmu2"
    naming = r"(?P<subject>(?!0+0[12]0)\d{2,3})(?P<eye_code>0[12])0[1-5](?=\.bmp)"
    infrared = True
    caution = "Which `eye_code` is the left eye is unconfirmed, so `eye` is left unknown."
