"""The process that runs visitors' conditions: a JSON line in, a JSON line out."""

import base64
import json
import resource
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import duckdb
import numpy as np

_SEALED = (
    "SET temp_directory = ''",
    "SET autoinstall_known_extensions = false",
    "SET autoload_known_extensions = false",
    "SET python_enable_replacements = false",
    "SET enable_external_access = false",
    "SET lock_configuration = true",
)
_NOT_OF_THE_INDEX = {"current_setting", "current_query", "getvariable", "json_serialize_plan"}


@lru_cache(8)
def _connection(index: str) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("SET allowed_paths = [?]", [index])
    for setting in _SEALED:
        connection.execute(setting)
    return connection


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for branch in (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    ):
        yield from _nodes(branch)


def _answer(index: str, condition: str, count: int) -> dict[str, str]:
    connection = _connection(index)
    expression = duckdb.SQLExpression(condition)
    [(parsed,)] = connection.execute(
        "SELECT json_serialize_sql(?)", [f"SELECT {expression}"]
    ).fetchall()
    tree = json.loads(parsed)
    if tree["error"] or any(
        node.get("class") == "SUBQUERY"
        or str(node.get("function_name")).lower() in _NOT_OF_THE_INDEX
        for node in _nodes(tree)
    ):
        return {"error": "It may use only this dataset's columns, with no subquery or setting."}
    rows = connection.read_parquet(index, hive_partitioning=False).select(
        "*, file_row_number AS __row"
    )
    met = np.zeros(count, bool)
    met[rows.filter(expression).select("__row").fetchnumpy()["__row"]] = True
    return {"rows": base64.b64encode(np.packbits(met).tobytes()).decode()}


def main(megabytes: int) -> None:
    if sys.platform == "linux":  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    print(flush=True)
    for line in sys.stdin:
        try:
            answer = _answer(**json.loads(line))
        except (MemoryError, duckdb.OutOfMemoryException):
            return
        except (duckdb.Error, RecursionError, ValueError, TypeError) as error:
            answer = {"error": " ".join(str(error).split("\n\n")[0].split())[:500]}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
