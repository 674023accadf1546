"""All that touches Great Expectations, which takes seconds to import."""

import gc
import logging
import os
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import pyarrow as pa

from eyeset.errors import EyesetError, suggest


class Result(NamedTuple):
    success: bool
    rows: list[int]  # the positions that failed, where it judges row by row
    observed: Any = None
    crash: str | None = None


@cache
def _library() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    gc.disable()  # the import makes a million objects, and collecting them on the way is slow
    try:
        import great_expectations
    finally:
        gc.enable()
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)
    return great_expectations


def expectation(kind: str, kwargs: dict[str, Any]) -> Any:
    """Refuses a misspelt type or argument, which the library's own loader would drop."""
    expectations = _library().expectations
    known = expectations.registry.list_registered_expectation_implementations()
    if kind not in known:
        raise EyesetError(f"`{kind}` is not an expectation. {suggest(kind, known)}")
    arguments = expectations.registry.get_expectation_impl(kind).__fields__
    for name in kwargs:
        if name not in arguments:
            raise EyesetError(f"`{kind}` has no argument `{name}`. {suggest(name, arguments)}")
    given = {k: v for k, v in kwargs.items() if k not in ("result_format", "catch_exceptions")}
    configuration = expectations.expectation_configuration.ExpectationConfiguration
    try:
        with warnings.catch_warnings(action="ignore"):
            return configuration(type=kind, kwargs=given).to_domain_obj()
    except Exception as error:  # the library has no one class for a bad argument
        raise EyesetError(f"`{kind}` cannot be used: {' '.join(str(error).split())}") from None


def validate(table: pa.Table, expectations: Sequence[Any]) -> list[Result]:
    """A result for each expectation, in order, without the library's times and random ids."""
    if not expectations:
        return []
    gx = _library()
    base = gx.data_context.types.base  # the default would make a folder, which a kill would leave
    config = base.DataContextConfig(store_backend_defaults=base.InMemoryStoreBackendDefaults())
    context = gx.get_context(config, mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_pandas("index").add_dataframe_asset("index")
    whole = asset.add_batch_definition_whole_dataframe("index")
    batch = whole.get_batch({"dataframe": table.to_pandas()})
    for number, each in enumerate(expectations):
        each.meta, each.catch_exceptions = {"number": number}, True
    with warnings.catch_warnings(action="ignore"):
        validated = batch.validate(
            gx.ExpectationSuite("audit", expectations),
            result_format={"result_format": "COMPLETE", "partial_unexpected_count": 0},
        )
    results = {each.expectation_config.meta["number"]: _result(each) for each in validated.results}
    return [results[number] for number in range(len(expectations))]


def _result(validated: Any) -> Result:
    problems = validated.exception_info or {}
    # One problem comes bare, and those of a metric come keyed by it.
    for problem in [problems] if "raised_exception" in problems else problems.values():
        if problem["raised_exception"]:
            return Result(False, [], crash=" ".join(str(problem["exception_message"]).split()))
    rows = [int(row) for row in validated.result.get("unexpected_index_list") or []]
    return Result(bool(validated.success), rows, validated.result.get("observed_value"))
