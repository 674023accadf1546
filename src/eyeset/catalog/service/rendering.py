"""Templates. Everything that goes into one is escaped, and nothing is ever marked safe."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from eyeset.catalog import reports, wording
from eyeset.catalog.records import Version
from eyeset.catalog.service import curves, graph
from eyeset.errors import counted


def link(path: str, kept: Iterable[tuple[str, str]] = (), /, **changes: Any) -> str:
    """An address with the query `kept`, less the keys in `changes`, plus their true values."""
    pairs = [(key, text) for key, text in kept if text and key not in changes]
    pairs += [(key, given) for key, given in changes.items() if given]
    return f"{path}?{urlencode(pairs, safe='@')}" if pairs else path


def home_of(version: Version | str) -> str:
    reference = version if isinstance(version, str) else str(version.reference)
    return f"/datasets/{quote(reference, safe='@')}"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {"link": link, "home_of": home_of, "curves": curves, "layout": graph}
_TEMPLATES.filters |= {
    "size": wording.size,
    "value": wording.value,
    "setting": wording.setting,
    "counted": counted,
    "caused": reports.caused,
}


def page(template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(context), status)
