"""A comparison's scores as one table, in words and as a plot."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from eyeset.comparison.statistics import Estimate, estimate
from eyeset.steps.plots import plotting

Row = dict[str, Any]
Trials = Mapping[str, Mapping[str, np.ndarray]]  # network, then arm: seeds x frames
Groups = Mapping[str, Mapping[str, np.ndarray]]  # column, then value: positions of frames

OVERALL = "all"


def tabulate(trials: Trials, groups: Groups, people: np.ndarray) -> Iterator[Row]:
    """Each arm's score, and its gain over the first arm, overall and in every group."""
    for column, members in {OVERALL: {OVERALL: np.arange(len(people))}, **groups}.items():
        for value, frames in members.items():
            for network, arms in trials.items():
                first, baseline = next(iter(arms.items()))
                for arm, scores in arms.items():
                    if not (score := estimate(scores[:, frames], people[frames])):
                        continue
                    place = {"column": column, "value": value, "network": network, "arm": arm}
                    row = place | {"frames": len(frames)} | _named("score", _within_one(score))
                    gain = estimate((scores - baseline)[:, frames], people[frames])
                    if arm != first and gain:
                        before = score.mean - gain.mean
                        row |= _named("gain", gain) | {"p": _rounded(gain.p)}
                        row["relative_gain"] = _rounded(gain.mean / before) if before else None
                    yield row


def _within_one(score: Estimate) -> Estimate:
    if score.low is None or score.high is None:
        return score
    return score._replace(low=max(score.low, 0), high=min(score.high, 1))


def _named(name: str, found: Estimate) -> Row:
    names = (name, f"{name}_low", f"{name}_high")
    return dict(zip(names, map(_rounded, found[:3]), strict=True))


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def in_words(table: list[Row], measure: str) -> str:
    def span(row: Row, name: str, form: str) -> str:
        mean, low, high = (row.get(key) for key in (name, f"{name}_low", f"{name}_high"))
        around = "" if low is None else f" ({low:{form}} to {high:{form}})"
        return "" if mean is None else f"{mean:{form}}{around}"

    wide = max(len(f"{row['network']}  {row['arm']}") for row in table) + 2
    lines = [f"  {'':{wide}}{measure + ' (95%)':30}{'gain (95%)':28}{'relative':10}p"]
    for (column, value), rows in groupby(table, lambda row: (row["column"], row["value"])):
        for number, row in enumerate(rows):
            if not number:
                title = "All" if column == OVERALL else f"{column} {value}:"
                lines.append(f"{title} {row['frames']:,} frames")
            relative, p = row.get("relative_gain"), row.get("p")
            cells = (
                f"{row['network'] + '  ' + row['arm']:{wide}}",
                f"{span(row, 'score', '.3f'):30}{span(row, 'gain', '+.3f'):28}",
                f"{'' if relative is None else f'{relative:+.1%}':10}",
                "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
            )
            lines.append(f"  {''.join(cells)}".rstrip())
    return "\n".join(lines)


def plot(table: list[Row], measure: str, path: Path) -> None:
    """A panel for each network and column: every arm's mean and interval."""
    networks, columns, arms = (
        list(dict.fromkeys(row[key] for row in table)) for key in ("network", "column", "arm")
    )
    values = [list(dict.fromkeys(r["value"] for r in table if r["column"] == c)) for c in columns]
    widths = [1 + 0.8 * len(names) for names in values]
    with plotting(path, (min(max(sum(widths) + 1, 6), 40), 0.6 + 3 * len(networks))) as figure:
        panels = figure.subplots(
            len(networks), len(columns), squeeze=False, sharey=True, width_ratios=widths
        )
        marks = {}
        for row in table:
            across, arm = columns.index(row["column"]), arms.index(row["arm"])
            panel = panels[networks.index(row["network"]), across]
            x = values[across].index(row["value"]) + 0.6 * ((arm + 0.5) / len(arms) - 0.5)
            (marks[row["arm"]],) = panel.plot(x, row["score"], "o", color=f"C{arm}")
            if row["score_low"] is not None:
                panel.vlines(x, row["score_low"], row["score_high"], f"C{arm}")
        for network, line in zip(networks, panels, strict=True):
            line[0].set_ylabel(f"{measure}, {network}")
            for panel, column, names in zip(line, columns, values, strict=True):
                panel.set_xticks(range(len(names)), names, rotation=20 * (len(names) > 2))
                panel.set(xlim=(-0.5, len(names) - 0.5), xlabel=column * (column != OVERALL))
        figure.legend(marks.values(), marks, loc="outside upper center", ncols=min(len(arms), 4))
