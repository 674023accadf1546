"""One answer, for a person or for a program."""

import json
from typing import Any

import click

JSON_HELP = "Print one JSON object."

json_flag = click.option("--json", "as_json", is_flag=True, help=JSON_HELP)


def answer(text: str, facts: dict[str, Any], as_json: bool) -> None:
    click.echo(json.dumps(facts, default=str) if as_json else text)
