import numpy as np
import pytest
from sklearn.metrics import roc_curve

from eyeset.eye.error_rates import UNIT_LEVELS, SubjectTally, Tally, level_of


@pytest.mark.parametrize(
    ("genuine", "impostor", "eer"),
    [
        ([0.1, 0.2], [0.4, 0.5], 0),
        ([0.1, 0.2, 0.3, 0.45], [0.4, 0.5, 0.5, 0.5], 0.25),
        ([0.3], [0.3], 0.5),
        ([0.5], [0.1], 1),
        ([0.1, np.nan], [0.4, 0.5], 0.5),
    ],
)
def test_worked_equal_error_rates(genuine, impostor, eer):
    assert Tally.of(np.array(genuine), np.array(impostor)).eer() == pytest.approx(eer)


def test_two_normal_distributions_give_the_textbook_figures():
    rng = np.random.default_rng(0)
    genuine, impostor = rng.normal(0.3, 0.05, 100_000), rng.normal(0.4, 0.05, 100_000)
    tally = Tally.of(genuine, impostor)
    assert (tally.eer(), tally.threshold()) == pytest.approx((0.1587, 0.35), abs=0.003)
    assert tally.d_prime() == pytest.approx(2, abs=0.02)
    fmr, accepted, _ = roc_curve(np.arange(200_000) < 100_000, -np.r_[genuine, impostor])
    for limit in tally.limits().values():
        assert tally.fnmr_at(limit) == pytest.approx(1 - accepted[fmr <= limit].max(), abs=0.003)


@pytest.mark.parametrize(("pairs", "limits"), [(299, []), (300, ["1%"]), (3000, ["1%", "0.1%"])])
def test_a_rate_is_reported_only_where_the_pairs_suffice(pairs, limits):
    assert list(Tally.of(np.zeros(1), np.ones(pairs)).limits()) == limits


def test_errors_that_share_a_subject_give_a_wider_interval():
    def spread(failing):
        tally, subject = SubjectTally(20), np.arange(400) // 20
        genuine = level_of(np.where(failing, 0.6, 0.2), UNIT_LEVELS)
        tally.add(subject, subject, np.ones(400, bool), genuine)
        tally.add(subject, subject[::-1], np.zeros(400, bool), np.full(400, 2500))
        return np.std([each.errors_at(0.4)[1] for each in tally.resampled()])

    assert spread(np.arange(400) % 10 == 0) == pytest.approx(0)
    assert spread(np.arange(400) < 40) == pytest.approx(np.sqrt(0.1 * 0.9 / 20), rel=0.15)


@pytest.mark.parametrize("lost", ["genuine", "impostor"])
def test_pairs_that_could_not_be_compared_part_nothing(lost):
    distances = {"genuine": np.array([0.2, 0.3]), "impostor": np.array([0.45, 0.5])}
    assert Tally.of(**distances | {lost: np.full(2, np.nan)}).d_prime() == 0
