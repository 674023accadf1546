"""DET and ROC curves, histograms of distances, and strips side by side."""

from pathlib import Path
from statistics import NormalDist

import numpy as np

from eyeset.evaluation.recognition.result import Result
from eyeset.eye.error_rates import Tally
from eyeset.eye.picture import rgb
from eyeset.eye.strip import Strip
from eyeset.steps.plots import plotting

_DET_TICKS = np.array([1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5])
_BARS = 70
_MASKED = (40, 70, 120)

_probit = np.vectorize(NormalDist().inv_cdf)


def draw_curves(path: Path, result: Result) -> None:
    tally = result.ledger.tally
    least = min(1 / tally.impostor.sum(), 0.01), min(0.5 / tally.genuine.sum(), 0.01)
    with plotting(path, (11.5, 3.7)) as figure:
        det, roc, histogram = figure.subplots(1, 3)
        for name, each in result.tallies.items():
            fmr, fnmr = (rates[:-1] for rates in each.rates())
            deviates = (_probit(rates.clip(1e-9, 0.99)) for rates in (fmr, fnmr))
            det.plot(*deviates, label=f"{name}: EER {each.eer():.2%}")
            roc.plot(fmr.clip(1e-9), 1 - fnmr)
        det.axline((0, 0), slope=1, color="#999", linewidth=0.6, linestyle=":")
        for axis in (det.xaxis, det.yaxis):
            axis.set_ticks(_probit(_DET_TICKS), [f"{100 * tick:g}" for tick in _DET_TICKS])
        det.set(xlim=_probit([least[0], 0.6]), ylim=_probit([least[1], 0.6]))
        det.set(title="DET", xlabel="false matches, %", ylabel="false non-matches, %")
        roc.set(title="ROC", xscale="log", xlim=(least[0], 1))
        roc.set(xlabel="false match rate", ylabel="true match rate")
        roc.xaxis.set_major_formatter("{x:g}")
        roc.xaxis.set_minor_formatter("")
        figure.legend(loc="outside lower center", ncols=2)

        for name, colour, (shares, edges) in zip(
            ("genuine", "impostor"), ("#1b8a5a", "#777"), _bars(tally), strict=True
        ):
            histogram.stairs(shares, edges, fill=True, alpha=0.6, color=colour, label=name)
        histogram.axvline(tally.threshold(), color="#b3261e", linewidth=0.8, label="EER threshold")
        histogram.set(title="Distances", xlabel="distance", ylabel="share of pairs")
        histogram.legend()


def draw_strips(path: Path, result: Result) -> None:
    titles = {"untouched": "untouched", "carried": "carried", "true": "by the gallery's sensor"}
    ids = result.ledger.rows.ids
    with plotting(path, (11.5, 0.3 + 0.6 * len(result.strips))) as figure:
        grid = figure.subplots(len(result.strips), len(titles), squeeze=False)
        for line, (row, strips) in zip(grid, result.strips, strict=True):
            for axes, (name, title) in zip(line, titles.items(), strict=True):
                axes.imshow(picture_of(strips[name], strips["true"]), interpolation="nearest")
                axes.set_title(f"{ids[row][-40:]}, {title}", fontsize=7, loc="left", pad=2)
                axes.axis("off")


def picture_of(strip: Strip, reference: Strip) -> np.ndarray:
    """RGB, at the contrast that suits `reference`, and blue where it is masked."""
    low, high = np.percentile(reference.grey[reference.valid], (0.5, 99.5))
    shares = 0.1 + 0.8 * (strip.grey - low) / max(high - low, 1)
    picture = rgb((255 * shares.clip(0, 1)).astype(np.uint8))
    picture[~strip.valid] = _MASKED
    return picture


def _bars(tally: Tally) -> list[tuple[np.ndarray, np.ndarray]]:
    used = tally.levels[(tally.genuine + tally.impostor)[:-1] > 0]
    edges = np.histogram_bin_edges(used, _BARS)
    return [
        (np.histogram(tally.levels, edges, weights=counts[:-1] / counts.sum())[0], edges)
        for counts in (tally.genuine, tally.impostor)
    ]
