"""From the options of `match` to its result."""

from pathlib import Path
from typing import Any

import numpy as np

from eyeset.datasets.dataset import Dataset
from eyeset.errors import EyesetError, counted, suggest
from eyeset.evaluation.caveats import caveats
from eyeset.evaluation.recognition.breakdown import MOST_VALUES, Breakdown
from eyeset.evaluation.recognition.carried import POPULATIONS, Comparison, populations
from eyeset.evaluation.recognition.fisher import Fisher, held_for_fitting
from eyeset.evaluation.recognition.ledger import Ledger
from eyeset.evaluation.recognition.pairing import Matcher, Pairing
from eyeset.evaluation.recognition.result import Result
from eyeset.evaluation.recognition.rows import Rows
from eyeset.evaluation.recognition.score_files import ScoreFile, written
from eyeset.evaluation.recognition.step import Match
from eyeset.evaluation.recognition.templates import Templates
from eyeset.evaluation.recognition.wording import encoding_notes, pairing_notes, threshold_warning
from eyeset.eye.error_rates import UNIT_LEVELS
from eyeset.eye.matcher import LogGabor


class Experiment:
    def __init__(self, options: Match, scores_path: Path | None) -> None:
        self.options, self._scores_path = options, scores_path
        datasets = (Dataset(path) for path in (options.dataset, options.probes) if path)
        self.rows = Rows(*{dataset.manifest.digest: dataset for dataset in datasets}.values())
        self._matcher = LogGabor(options.turn, options.fragile, options.normalise)
        known = self.rows.column_names
        if absent := min({*options.by} - known, default=None):
            raise EyesetError(
                f"{options.dataset} has no column `{absent}`. {suggest(absent, known)}"
            )

    def result(self) -> Result:
        probes = self.rows.datasets[-1]
        if self.options.scores:
            result = self._given(ScoreFile(self.options.scores, self.rows))
        elif "translator" in probes.manifest.details and len(self.rows.datasets) > 1:
            result = self._carried(self._pairing(), probes.manifest.details["translator"])
        else:
            result = self._plain(self._pairing())
        result.notes[:0] = caveats(probes)
        result.notes += pairing_notes(self.rows, result.facts)
        return result

    def _pairing(self) -> Pairing:
        rows, options = self.rows, self.options
        gallery, probes = rows.of(0, options.gallery_where), rows.of(-1, options.probe_where)
        if len(rows.datasets) > 1:
            # Strips say which sensor they imitate.
            if (looks := {*rows.column("looks_like")} - {None}) and not options.gallery_where:
                gallery = gallery[
                    np.isin(np.array(rows.column("sensor"), object)[gallery], [*looks])
                ]
        elif options.gallery_where and not options.probe_where:
            probes = np.setdiff1d(probes, gallery)
        elif options.probe_where and not options.gallery_where:
            gallery = np.setdiff1d(gallery, probes)
        pairing = Pairing(
            np.intersect1d(probes, rows.of(-1, options.where)),
            np.intersect1d(gallery, rows.of(0, options.where)),
        )
        if not (len(pairing.probes) and len(pairing.gallery)):
            lacking = "gallery" if len(pairing.probes) else "probes"
            raise EyesetError(f"No row of {options.dataset} is left for the {lacking}.")
        return pairing

    def _plain(self, pairing: Pairing) -> Result:
        rows, options = self.rows, self.options
        fitting = np.zeros(len(rows), bool)
        if options.matcher != "log-gabor":
            fitting = held_for_fitting(rows, pairing.rows)
            pairing = pairing.within(~fitting)
        wanted = np.r_[pairing.rows, np.flatnonzero(fitting)]
        templates = Templates(
            rows, wanted, self._matcher, options.hough, options.matcher != "log-gabor"
        )
        matchers: dict[str, Matcher] = {"log-gabor": templates.distances}
        notes = encoding_notes(rows, templates)
        if options.matcher != "log-gabor":
            fisher = Fisher(rows, templates, fitting)
            matchers |= {"fisher": fisher.distances, "fusion": fisher.fused}
            notes.append(
                f"Fisherfaces was fitted on {counted(fisher.people, 'other subject')}, who are not "
                f"scored. It has a weight of {fisher.weight:g} in the fusion."
            )
        circles = ", Hough circles" * options.hough
        ledger = self._headline(pairing, templates, matchers.pop(options.matcher))
        beside = {
            name + circles: self._ledger(pairing, templates, matcher)
            for name, matcher in matchers.items()
        }
        if options.hough:
            usual = Templates(rows, pairing.rows, self._matcher, hough=False)
            beside["log-gabor, masks or model"] = self._ledger(pairing, usual, usual.distances)
        return Result(
            options.matcher + circles,
            ledger,
            {name: other.tally for name, other in beside.items() if other.tally.has_both},
            {"segmented_by": dict(sorted(templates.finders.items()))},
            notes=notes,
            failures=templates.failures,
            hough=options.hough,
        )

    def _carried(self, pairing: Pairing, translator: dict[str, Any]) -> Result:
        rows, parents = self.rows, self.rows.parent[pairing.probes]
        if (parents < 0).any() or self.options.matcher != "log-gabor" or self.options.hough:
            plain = self._plain(pairing)
            plain.lines.append(f"From the fit: {translator['verdict']}")
            plain.notes.append(
                "The probes are compared with their untouched parents only when DS holds those, "
                "and under the default matcher and circles."
            )
            return plain
        templates = Templates(rows, np.r_[pairing.rows, parents], self._matcher, hough=False)
        result: Result | None = None
        for name, part in populations(rows, pairing).items():
            if not np.isin(*(rows.iris[side] for side in part.within(templates.encoded))).any():
                continue
            ledger = (self._ledger if result else self._headline)(
                part, templates, templates.distances
            )
            comparison, label = Comparison(rows, templates, part, ledger), POPULATIONS[name]
            facts = comparison.facts()
            if result:
                result.beside[f"carried, {label}"] = ledger.tally
            else:
                result = Result(f"carried, {label}", ledger, extra={**facts})
            result.beside[f"untouched, {label}"] = comparison.untouched
            result.extra[name] = facts
            result.strips += comparison.shown()
        if not result:
            raise EyesetError(f"No probe's eye is in the gallery of {self.options.dataset}.")
        # What it says of a population is for a result that has no probes of it.
        met = POPULATIONS.keys() & result.extra.keys()
        result.extra["translator"] = {k: v for k, v in translator.items() if k not in met}
        result.lines += [*threshold_warning(result.extra), f"From the fit: {translator['verdict']}"]
        result.lines += [translator[name] for name in POPULATIONS if name not in result.extra]
        result.notes, result.failures = encoding_notes(rows, templates), templates.failures
        return result

    def _given(self, file: ScoreFile) -> Result:
        rows = self.rows
        breakdowns = self._breakdowns(file.used, rows.column("dilation"), file.levels)
        ledger = Ledger(rows, file.used, rows.named, breakdowns, file.levels).filled(file.batches())
        notes = [
            "Higher scores are taken for better matches, and shown negated."
        ] * file.similarities
        if file.left_out:
            notes.append(
                f"{counted(file.left_out, 'listed pair')} were left out: both rows come from one "
                "photograph, or a subject or eye is unknown."
            )
        if absent := len(rows) - len(file.used):
            notes.append(f"{counted(absent, 'row')} are in no listed pair.")
        return Result("given scores", ledger, notes=notes)

    def _ledger(self, pairing: Pairing, templates: Templates, matcher: Matcher) -> Ledger:
        ledger = Ledger(self.rows, pairing.rows, templates.encoded)
        return ledger.filled(pairing.scored(self.rows, matcher))

    def _headline(self, pairing: Pairing, templates: Templates, matcher: Matcher) -> Ledger:
        """The ledger that is broken down, and whose scores are kept. It must give an EER."""
        rows = self.rows
        batches = pairing.scored(rows, matcher)
        if self._scores_path:
            batches = written(self._scores_path, rows, batches)
        breakdowns = self._breakdowns(pairing.rows, templates.dilation, UNIT_LEVELS)
        ledger = Ledger(rows, pairing.rows, templates.encoded, breakdowns).filled(batches)
        if not ledger.tally.has_both:
            needs = (
                "two different eyes" if ledger.tally.genuine.any() else "two captures of one eye"
            )
            cause = f"match needs {needs} to compare, and {self.options.dataset} gives none."
            raise EyesetError(" ".join([cause, *encoding_notes(rows, templates)]))
        return ledger

    def _breakdowns(
        self, used: np.ndarray, dilation: list[Any], levels: np.ndarray
    ) -> list[Breakdown]:
        columns = {"sensor": self.rows.column("sensor"), "dilation": dilation}
        kinds = {
            name: len({values[row] for row in used} - {None}) for name, values in columns.items()
        }
        if not 1 < kinds["sensor"] <= MOST_VALUES:
            del columns["sensor"]
        if kinds["dilation"] < 2:
            del columns["dilation"]
        columns |= {name: self.rows.column(name) for name in self.options.by if name not in columns}
        return [Breakdown(name, values, used, levels) for name, values in columns.items()]
