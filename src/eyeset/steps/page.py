"""Reports as single HTML files that load nothing."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from eyeset.eye.picture import suffix_of

_FRAME = Path(__file__).with_name("page.html")  # named, so that fingerprints count it


def rendered(template: Path, **values: Any) -> str:
    """A template that extends `page.html`, with users' text kept as text."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    loader = FileSystemLoader([template.parent, _FRAME.parent])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return pages.get_template(template.name).render(values)


def data_url(picture: bytes) -> str:
    kind = "png" if suffix_of(picture) == ".png" else "jpeg"
    return f"data:image/{kind};base64,{b64encode(picture).decode()}"
