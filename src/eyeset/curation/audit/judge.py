"""Holding a dataset's columns to the rules, with none of the ways to pass silently."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

import pyarrow as pa

from eyeset.curation.audit import engine
from eyeset.curation.audit.engine import Result
from eyeset.curation.audit.findings import Check, Evidence, Finding
from eyeset.curation.audit.measure import PREFIX, Survey
from eyeset.curation.audit.suite import Rule
from eyeset.errors import EyesetError

_NOT_NULL = "expect_column_values_to_not_be_null"
_EXISTS = "expect_column_to_exist"
_ABOUT_NULLS = (
    _NOT_NULL,
    _EXISTS,
    "expect_column_values_to_be_null",
    "expect_column_proportion_of_non_null_values_to_be_between",
)


def judge(rules: Sequence[Rule], survey: Survey, measures: pa.Table) -> list[Check]:
    """A check for each rule."""
    table = _table(rules, survey, measures)
    checks = [_check(rule) for rule in rules]
    asked: list[tuple[Rule, Check, str | None, Any]] = []
    for rule, check in zip(rules, checks, strict=True):
        try:
            question = engine.expectation(rule.type, rule.kwargs)
            check.not_run = _excuse(rule, table, survey)
        except EyesetError as error:
            _break(check, str(error))
            continue
        if not check.not_run:
            asked.append((rule, check, None, question))
            asked += [(rule, check, column, extra) for column, extra in _required(rule)]

    results = engine.validate(table, [question for *_, question in asked])
    for (rule, check, required, _), result in zip(asked, results, strict=True):
        if result.crash:
            _break(check, f"`{rule.type}` could not be evaluated: {result.crash}")
        elif not result.success:
            check.findings += _findings(rule, required, result, table, survey)
        if check.column in table.column_names and rule.type not in _ABOUT_NULLS:
            check.rows = len(table) - table[check.column].null_count
    return checks


def _table(rules: Sequence[Rule], survey: Survey, measures: pa.Table) -> pa.Table:
    """The index, and only those measures that are asked about: a rule may count the columns."""
    table, mentioned = survey.dataset.table, str([rule.kwargs for rule in rules])
    for name in measures.column_names:
        if name in mentioned and name not in table.column_names:
            table = table.append_column(name, measures[name])
    for name in survey.dataset.declared:
        if name not in table.column_names:  # the source had it, but empty
            table = table.append_column(name, pa.nulls(len(table), pa.float64()))
    return table


def _check(rule: Rule) -> Check:
    bounds = (rule.kwargs.get(bound) for bound in ("min_value", "max_value"))
    return Check(
        rule.name,
        rule.level,
        rule.description or f"{' and '.join(rule.columns) or 'The table'}: {rule.terms}.",
        remedy=rule.meta.remedy,
        column=rule.columns[0] if rule.columns else None,
        bounds=tuple(bound for bound in bounds if isinstance(bound, int | float)),
    )


def _break(check: Check, cause: str) -> None:
    """A rule that cannot be applied is an error, however mild the rule."""
    check.severity, check.remedy, check.waivable = "error", None, False
    check.findings = [Finding(None, Evidence(cause))]


def _excuse(rule: Rule, table: pa.Table, survey: Survey) -> str | None:
    """Why a rule cannot run on this dataset, if it cannot."""
    if not len(table):
        return "the dataset has no rows"
    excuses = {PREFIX + name: excuse for name, excuse in survey.excuses.items()}
    real = {*table.column_names, *excuses}
    for column in rule.columns:
        if column not in real:
            near = [name for name in (column.lower(), PREFIX + column) if name in real]
            if near := near or get_close_matches(column, sorted(real), n=1, cutoff=0.8):
                raise EyesetError(f"There is no column `{column}`. Did you mean `{near[0]}`?")
        if column in real and table[column].null_count < len(table):
            continue
        if column in excuses:
            return excuses[column]
        if column not in survey.dataset.declared:
            if rule.type == _EXISTS:
                raise EyesetError(f"The source never had a column `{column}`.")
            return f"the source never had `{column}`"
        if not (rule.type in _ABOUT_NULLS or _requires_values(rule)):
            return f"no row has a `{column}`"
    return None


def _requires_values(rule: Rule) -> bool:
    return rule.level == "error" and not rule.meta.allow_nulls and rule.type not in _ABOUT_NULLS


def _required(rule: Rule) -> Iterator[tuple[str, Any]]:
    """Great Expectations passes nulls, so an error on a column also asks that it has none."""
    if _requires_values(rule):
        scope = {k: v for k, v in rule.kwargs.items() if k in ("row_condition", "condition_parser")}
        for column in rule.columns:
            yield column, engine.expectation(_NOT_NULL, {"column": column, **scope})


def _findings(
    rule: Rule, required: str | None, result: Result, table: pa.Table, survey: Survey
) -> Iterator[Finding]:
    columns = [required] if required else rule.columns
    measure = columns[0].removeprefix(PREFIX) if columns and columns[0].startswith(PREFIX) else ""
    if not result.rows:
        seen = Evidence(f"found {_shown(result.observed)}; the suite asks for {rule.terms}")
        yield from (Finding(None, e) for e in survey.evidence.get((measure, None), [seen]))
    for row in result.rows:
        values = [table[column][row].as_py() for column in columns]
        detail = ", ".join(f"{c} is {_shown(v)}" for c, v in zip(columns, values, strict=True))
        detail += "; the suite " + ("requires it" if None in values else f"asks for {rule.terms}")
        for evidence in survey.evidence.get((measure, row), [Evidence(detail)]):
            yield Finding(table["id"][row].as_py(), evidence)


def _shown(value: Any) -> str:
    return "null" if value is None else f"{value:.4g}" if isinstance(value, float) else f"{value}"
