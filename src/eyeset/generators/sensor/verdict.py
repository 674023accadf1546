"""Choosing among a trial's attempts, and saying why."""

from typing import Any, NamedTuple

from eyeset.generators.sensor.trial import FEWEST_PEOPLE, Attempt, Population

_WHO: dict[Population, str] = {"unseen": "unseen subjects", "closed_set": "dictionary subjects"}
_UNTOUCHED = "so `hallucinate` will give the probes' own strips and label nothing hallucinated."


class Verdict(NamedTuple):
    winner: Attempt | None  # None for no change
    reason: str


def judged(attempts: list[Attempt], population: Population, people: int) -> Verdict:
    """`attempts` begin with no change. Of those that beat it, the lowest EER wins.

    An EER rests on few pairs, so where two cannot be told apart, the higher d-prime wins.
    """
    if people < FEWEST_PEOPLE:
        few = (
            f"a trial needs {FEWEST_PEOPLE} subjects that both sensors saw, and there are {people}"
        )
        return Verdict(None, f"No change wins: {few}, {_UNTOUCHED} --method overrides this.")
    untouched, *rivals = attempts
    if population not in untouched.tallies:
        none = "no eye has a second probe to try the methods on"
        return Verdict(None, f"No change wins: {none}, {_UNTOUCHED} --method overrides this.")

    def standing(attempt: Attempt) -> tuple[float, float]:
        tally = attempt.tallies[population].whole()
        return round(tally.eer(), 3), -tally.d_prime()

    rivals.sort(key=standing)
    if helpful := [each for each in rivals if each.beats(untouched, population)]:
        level = (each for each in helpful if not helpful[0].errs_less_than(each, population))
        winner = min(level, key=lambda each: standing(each)[1])
        gain = f"in a trial, {change(winner, untouched, population)}"
        return Verdict(
            winner, f"Kept the {winner.label}, the best of those that surely help: {gain}."
        )
    nearest = f"With the best, the {rivals[0].label}, {change(rivals[0], untouched, population)}"
    return Verdict(None, f"No change wins: no method surely helps, {_UNTOUCHED} {nearest}.")


def change(attempt: Attempt, untouched: Attempt, population: Population) -> str:
    before, after = (each.tallies[population].whole() for each in (untouched, attempt))
    return (
        f"the EER of {_WHO[population]} went from {before.eer():.2%} to {after.eer():.2%} "
        f"and d-prime from {before.d_prime():.2f} to {after.d_prime():.2f}"
    )


def by_population(attempt: Attempt | None, attempts: list[Attempt]) -> dict[str, str]:
    """What the trial showed of each population, for a result that has no probes of it."""
    lines = {}
    for population, who in _WHO.items():
        lines[str(population)] = f"There are no probes of {who} here"
        if attempt and population in attempt.tallies:
            fmr = attempt.facts(attempts[0])[population]["fmr_at_untouched_threshold"]
            lines[population] += (
                f". In the fit's trial, {change(attempt, attempts[0], population)}, "
                f"with an FMR of {fmr:.2%} at the untouched threshold"
            )
        lines[population] += "."
    return lines


def table(trial: list[dict[str, Any]]) -> str:
    """Markdown, which reads as well in a terminal. FMR is at the untouched threshold."""
    lines = [["candidate", "unseen: EER", "d-prime", "FMR", "dictionary: EER", "d-prime", "FMR"]]
    lines[0] += ["PSNR", "SSIM", "MSE"]
    for facts in trial:
        cells = [facts["candidate"]]
        for each in map(facts.get, _WHO):
            cells += (
                [
                    f"{each['eer']:.2%}",
                    f"{each['d_prime']:.2f}",
                    f"{each['fmr_at_untouched_threshold']:.2%}",
                ]
                if each
                else ["-"] * 3
            )
        lines.append(
            [*cells, f"{facts['psnr']:.1f}", f"{facts['ssim']:.3f}", f"{facts['mse']:.0f}"]
        )
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    drawn = ("| " + " | ".join(map(str.ljust, cells, widths)) + " |" for cells in lines)
    return (
        "\n".join(drawn)
        + "\n\nFMR is at the untouched threshold. PSNR, SSIM and MSE are of unseen subjects."
    )
