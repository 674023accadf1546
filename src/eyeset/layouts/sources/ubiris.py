"""UBIRIS v2: `C<class>_S<session>_I<n>.tiff`."""

from eyeset.layouts.layout import NamedLayout


class Ubiris(NamedLayout):
    name = "ubiris-v2"
    naming = r"C(?P<subject>\d+)_S(?P<session>\d+)_I\d+"
    subjects_are_eyes = True
