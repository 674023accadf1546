"""PolyU's cross-spectral set: `<id>/<eye>/<VIS or NIR>/001_L_NIR_1.tiff`."""

from eyeset.layouts.layout import NamedLayout


class PolyU(NamedLayout):
    name = "polyu"
    naming = r"(?P<subject>\d{3})_(?P<eye>[LR])_(?P<sensor>VIS|NIR)_\d+"
