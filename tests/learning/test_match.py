import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eyeset import dilate
from eyeset.evaluation.recognition import pairing
from eyeset.eye.error_rates import Tally
from eyeset.eye.geometry import Geometry
from eyeset.eye.picture import Picture
from tests.building import dataset_of


def bare(sample):
    return replace(
        sample,
        labels=None,
        regions=(),
        label_source=None,
        geometry=Geometry(),
        geometry_source=None,
    )


@pytest.fixture
def match(cli, tmp_path_factory):
    """The facts of `match`, on a dataset or on some samples."""

    def run(rows, *options):
        dataset = (
            dataset_of(rows, tmp_path_factory.mktemp("ds")) if isinstance(rows, list) else rows
        )
        result = cli("match", dataset.path, *options, "--json")
        assert result.status == 0, result.err
        return result.facts

    return run


def counts(facts):
    return facts["genuine"], facts["impostor"]


def test_all_pairs_are_scored_once_and_two_eyes_are_two_irises(match, infrared, monkeypatch):
    whole = match(infrared)
    assert counts(whole) == (20 * 6, 80 * 79 // 2 - 20 * 6)
    assert whole["eer"] < 0.1 and whole["rank_1"] > 0.9
    assert whole["intervals"]["d_prime"][0] < whole["d_prime"] < whole["intervals"]["d_prime"][1]
    assert whole["intervals"]["eer"][1] >= 3 / 120, "few errors are no proof of none"
    monkeypatch.setattr(pairing, "_TILE", (7, 33))
    assert match(infrared) == whole


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--gallery-where", "sensor = 'nir-a'"), (80, 1520)),
        (("--probe-where", "session = '2' and sensor = 'nir-b'"), (60, 1140)),
        (("--gallery-where", "session = '1'", "--where", "sensor = 'nir-a'"), (20, 380)),
        (("--gallery-where", "session = '1'", "--probe-where", "true"), (100, 2280)),
    ],
)
def test_a_gallery_meets_its_probes(match, infrared, options, expected):
    assert counts(match(infrared, *options)) == expected


def test_a_second_dataset_may_reuse_ids_for_other_photographs(match, infrared, tmp_path):
    first, second = infrared.take(range(0, 16, 4)), infrared.take(range(2, 16, 4))
    renamed = [replace(eye, id=name) for eye, name in zip(second, first.column("id"), strict=True)]
    probes = dataset_of([*renamed, first[0].child("copy", "augmented")], tmp_path / "probes")
    assert counts(match(list(first), "--probes", probes.path)) == (4 + 1, 15)


def test_a_derived_row_never_meets_its_parent_in_another_dataset(match, infrared, tmp_path):
    rows = list(infrared.take(range(0, 8, 2)))
    probes = dataset_of([dilate(dilate(rows[0], 0.6), 0.3)], tmp_path / "probes")
    assert counts(match(rows, "--probes", probes.path)) == (1, 2)


def test_derived_rows_and_uncoded_rows_are_accounted_for(match, infrared, tmp_path):
    first, second, other = infrared[0], infrared[2], infrared[4]
    blank = replace(bare(infrared[1]), picture=Picture(np.full((192, 256), 90, np.uint8)))
    rows = [first, dilate(first, 0.6), dilate(first, 0.3), second, other, blank]
    scored = match([*rows, replace(infrared[9], subject=None)], "--out", tmp_path)
    assert (*counts(scored), scored["not_encoded"]) == (3, 4, 2)
    assert scored["eer_counting_failures"] > scored["eer"]
    assert list(pd.read_parquet(tmp_path / "not-encoded.parquet").id) == [blank.id, infrared[9].id]


def test_eyes_that_have_only_a_code_are_still_two_irises(match, infrared):
    rows = [replace(eye, eye=None).noting(eye_code=eye.eye) for eye in infrared.take(range(8))]
    assert counts(match(rows)) == (12, 16)


def test_a_row_of_an_unknown_eye_is_no_impostor_to_its_own_subject(match, infrared):
    rows = [infrared[0], infrared[1], replace(infrared[2], eye=None), infrared[8]]
    assert counts(match(rows)) == (1, 3)


def test_breakdowns_add_up_to_the_whole(match, infrared):
    scored = match(infrared, "--by", "eye", "--by", "iris_x")
    assert [*scored["by"]] == [
        "sensor pair",
        "dilation difference",
        "eye pair",
        "iris_x difference",
    ]
    for kinds in scored["by"].values():
        assert tuple(np.sum([counts(kind) for kind in kinds], axis=0)) == counts(scored)
    by_eye = {kind["pairs"]: counts(kind) for kind in scored["by"]["eye pair"]}
    assert by_eye == {"L / L": (60, 720), "L / R": (0, 1600), "R / R": (60, 720)}


def test_fisherfaces_scores_only_people_it_was_not_fitted_on(match, infrared, tmp_path):
    scored = match(infrared, "--matcher", "fusion", "--write-scores", "--out", tmp_path)
    pairs, split = (
        pd.read_parquet(tmp_path / "scores.parquet"),
        infrared.index.set_index("id").split,
    )
    assert set(split[[*pairs.probe, *pairs.gallery]]) == {"val", "test"}
    assert counts(scored["beside"]["fisher"]) == counts(scored["beside"]["log-gabor"])
    assert scored["beside"]["fisher"]["eer"] < 0.35
    assert scored["d_prime"] > scored["beside"]["fisher"]["d_prime"]


def test_the_hough_method_ignores_masks_and_is_scored_beside_them(match, infrared):
    scored = match(infrared, "--hough", "--where", "sensor = 'nir-a' and subject < '005'")
    assert scored["segmented_by"] == {"hough": 16} and scored["eer"] < 0.2
    assert counts(scored["beside"]["log-gabor, masks or model"]) == (8, 112)


def test_images_need_no_masks(match, infrared):
    scored = match([bare(eye) for eye in infrared.where("sensor = 'nir-a' and subject < '005'")])
    assert counts(scored) == (8, 112) and scored["eer"] < 0.15
    assert "dataset" not in scored["segmented_by"]


def test_the_report_keeps_pairs_out_of_what_git_tracks(match, infrared, tmp_path):
    rows = [replace(eye, id=f"<i>{eye.id}", sensor=f"<b>${eye.sensor}$") for eye in infrared]
    scored = match(rows[:16], "--write-scores", "--out", tmp_path)
    pairs = pd.read_parquet(tmp_path / "scores.parquet")
    again = Tally.of(pairs.distance[pairs.genuine].values, pairs.distance[~pairs.genuine].values)
    assert again.facts().items() <= scored.items()

    page, worst = (tmp_path / "report.html").read_text(), pairs[pairs.genuine].distance.max()
    assert f"distance {worst:.4g}" in page and "&lt;i&gt;" in page and "<i>" not in page
    assert json.loads((tmp_path / "metrics.json").read_text())["eer"] == scored["eer"]
    for tracked in (*tmp_path.glob("*.json"), *tmp_path.glob("*.csv")):
        assert "<i>" not in tracked.read_text()
    assert counts(match(rows[:16], "--scores", tmp_path / "scores.parquet")) == counts(scored)


@pytest.mark.parametrize(
    ("header", "scores", "separator"),
    [
        ("distance", ("0.1", "0.45", "0.4", "0.5", "0"), ","),
        ("Similarity", ("90000", "3", "4", "2", "1e6"), "\t"),
        ("score", ("0,9", "0,55", "0,6", "0,5", "1"), ";"),
    ],
)
def test_another_matchers_scores_are_read(match, infrared, tmp_path, header, scores, separator):
    ids = infrared.column("id")
    pairs = zip(((0, 1), (0, 2), (0, 4), (1, 4), (0, 0)), scores, strict=True)
    lines = [("Probe", "Gallery", header), *((ids[a], ids[b], score) for (a, b), score in pairs)]
    (tmp_path / "s.csv").write_text("\r\n".join(map(separator.join, lines)), "utf-8-sig")
    scored = match(infrared, "--scores", tmp_path / "s.csv")
    assert (*counts(scored), scored["eer"]) == (2, 2, 0.5)
    assert scored["d_prime"] > 0


def test_the_threshold_accepts_the_worst_genuine_score_of_a_perfect_run(match, infrared, tmp_path):
    ids = infrared.column("id")
    lines = f"probe,gallery,distance\n{ids[0]},{ids[2]},0.2063504\n{ids[0]},{ids[4]},0.4"
    (tmp_path / "s.csv").write_text(lines)
    scored = match(infrared, "--scores", tmp_path / "s.csv")
    assert scored["eer"] == 0 and 0.2063504 - 1e-9 <= scored["threshold"] < 0.4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "columns probe, gallery"),
        ("probe,gallery,score\nnobody,{0},1", "line 2: `nobody` is no row's id"),
        ("probe,gallery,score\n{0},{1},high", "line 2: the score `high`"),
        ("probe,gallery,score\n{0},{1},1", "no score for any impostor pair"),
    ],
)
def test_a_bad_score_file_is_explained(cli, infrared, tmp_path, text, cause):
    (tmp_path / "s.csv").write_text(text.format(*infrared.column("id")))
    result = cli("match", infrared.path, "--scores", tmp_path / "s.csv")
    assert result.status == 2 and cause in result.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--where", "subject = '001' and eye = 'L'"), "two different eyes"),
        (("--where", "id like '%a_1'"), "two captures of one eye"),
        (("--gallery-where", "true"), "left for the probes"),
        (("--gallery-where", "sensor = 'x'"), "meets the condition"),
        (("--by", "sesion"), "Did you mean `session`"),
        (("--by", "id"), "at most 20"),
        (("--write-scores",), "--out"),
    ],
)
def test_what_cannot_be_scored_is_explained(cli, infrared, options, cause):
    result = cli("match", infrared.path, *options)
    assert result.status == 2 and cause in result.err
