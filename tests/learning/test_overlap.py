import numpy as np
import pytest

from eyeset.evaluation.overlap import confusion, scores
from eyeset.evaluation.tabulation import by_dilation, over_frames, tabulated

EVERY = ("sclera", "iris", "pupil")


def scored(truth, predicted, regions):
    maps = (np.atleast_2d(np.array(labels, np.uint8)) for labels in (truth, predicted))
    return scores(confusion(*maps, regions), regions)


def test_a_worked_example():
    found = scored([0, 0, 0, 0, 1, 1, 2, 2, 2, 3], [0, 0, 0, 1, 1, 2, 2, 2, 3, 3], EVERY)
    expected = {
        "iou.background": 3 / 4,
        "iou.sclera": 1 / 3,
        "iou.iris": 2 / 4,
        "iou.pupil": 1 / 2,
        "iou.iris_with_pupil": 4 / 5,
        "precision.pupil": 1 / 2,
        "recall.pupil": 1,
        "f1.pupil": 2 / 3,
        "miou": (3 / 4 + 1 / 3 + 1 / 2 + 1 / 2) / 4,
        "fwiou": 0.4 * 3 / 4 + 0.2 / 3 + 0.3 / 2 + 0.1 / 2,
        "pixel_accuracy": 0.7,
        "mean_pixel_accuracy": (3 / 4 + 1 / 2 + 2 / 3 + 1) / 4,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_region_that_was_not_labelled_is_not_held_against_the_model():
    found = scored([0, 0, 2, 3], [0, 1, 2, 3], ("iris", "pupil"))
    assert found["miou"] == 1 and "iou.sclera" not in found


@pytest.mark.parametrize("middle", [0, 2])
def test_an_undrawn_pupil_may_be_a_hole_or_iris(middle):
    truth = np.pad([[2, 2, 2], [2, middle, 2], [2, 2, 2]], 1)
    predicted = np.pad([[2, 2, 2], [2, 3, 2], [2, 2, 2]], 1)
    assert scored(truth, predicted, ("sclera", "iris"))["miou"] == 1
    predicted[0, 0] = 3
    assert scored(truth, predicted, ("sclera", "iris"))["iou.iris"] < 1


def test_a_class_that_the_model_misses_scores_zero():
    found = scored([0, 2], [0, 0], EVERY)
    assert (found["iou.iris"], found["precision.iris"], found["recall.iris"]) == (0, 0, 0)
    assert "iou.pupil" not in found


def test_means_are_over_the_frames_that_define_them():
    frames = [{"iou.iris": 0.5, "iou.pupil": 0.2}, {"iou.iris": 0.7}, {"iou.iris": 0.9}]
    assert over_frames(tabulated(frames), np.mean)["iou"] == {"iris": 0.7, "pupil": 0.2}
    bins = by_dilation(tabulated([*frames, {"iou.iris": 0}]), [0.2, 0.25, 0.6, None], 4)
    assert [(b["low"], b["frames"], b["iris_iou"]) for b in bins] == [(0.2, 2, 0.6), (0.5, 1, 0.9)]
