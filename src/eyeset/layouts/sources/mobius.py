"""MOBIUS: `Images/<id>/<id>_<phone><light>_<eye><gaze>_<n>.jpg`, and the same under `Masks/`."""

from eyeset.layouts.layout import NamedLayout
from eyeset.layouts.plan import Facts

LIGHTS = {"i": "indoor", "n": "natural", "p": "poor"}


class Mobius(NamedLayout):
    name = "mobius"
    naming = (
        r"(?P<subject>\d+)_(?P<sensor>[123])(?P<light>[inp])"
        r"_(?P<eye>[LR])(?P<gaze>[lrsu])_(?P<n>\d+|bad)"
    )

    def facts(self, parts: dict[str, str]) -> Facts:
        unusable = parts.pop("n").lower() == "bad"
        return parts | {"light": LIGHTS[parts["light"].lower()], "unusable": unusable}
