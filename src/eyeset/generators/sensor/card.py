"""README.md: what a fitted translator holds, and on what terms."""

from eyeset.datasets.manifest import Manifest
from eyeset.errors import counted
from eyeset.generators.sensor.method import Method


def contents(method: Method | None, source: Manifest, people: int) -> str:
    whose = counted(people, "real subject" if source.real else "rendered subject")
    licence = f"their dataset's licence ({', '.join(source.licence) or 'none was given'})"
    if method is None:
        return "It holds no weights."
    if method.holds_irises:
        return f"It holds iris patches of {whose}, which can identify them. It carries {licence}."
    return f"Its weights were fitted on {whose}, and hold no iris patches. It carries {licence}."


def card(gallery: str, probe: str, closed_set: bool, *paragraphs: str) -> str:
    scope = (
        "**Closed set.** It serves only the eyes that it was fitted on, and refuses any other."
        if closed_set
        else "It is meant for anyone whom the probe sensor photographs."
    )
    sensors = f"Gallery sensor: {gallery!r}. Probe sensor: {probe!r}.".replace("<", "&lt;")
    return (
        "\n\n".join(filter(None, ("# Cross-sensor translator", sensors, scope, *paragraphs))) + "\n"
    )
