from dataclasses import replace

import numpy as np
import pytest

import eyeset
from eyeset import EyesetError
from eyeset.curation import faults
from eyeset.curation.split import Split
from eyeset.datasets.people import People
from eyeset.datasets.schema import to_row, to_table
from eyeset.eye.picture import Picture
from eyeset.eye.sample import Sample
from eyeset.steps.kinds import DatasetStep
from tests.building import contents


def person(number, **fields):
    noise = np.random.default_rng(number).integers(0, 256, (16, 16), np.uint8)
    return Sample(f"row {number}", Picture(noise), subject=str(number), population="p", **fields)


@pytest.fixture
def split(stored, fresh):
    def run(rows, **options):
        Split(dataset=stored(rows).path, locate=False, **options).run(out := fresh())
        return eyeset.open(out).index.set_index("id").split

    return run


def test_a_new_seed_deals_afresh_and_leaves_the_shards_alone(infrared, fresh):
    Split(dataset=infrared.path, seed=4, test=0.3).run(out := fresh())
    index = eyeset.open(out).index
    assert index.split.value_counts().to_dict() == {"train": 48, "test": 24, "val": 8}
    assert (index.groupby("subject").split.nunique() == 1).all()
    assert contents(out / "images") == contents(infrared.path / "images")


@pytest.mark.parametrize("seed", range(4))
def test_copies_children_and_matching_irises_stay_together(split, eyes, seed):
    crop = replace(faults.cropped(eyes[8], np.random.default_rng(0)), id="crop", subject=None)
    child = replace(person(1), id="child", subject=None, parent=eyes[16].id)
    alias = replace(eyes[2], id="alias", subject="alias")
    splits = split([*eyes[:2], *eyes[3:40], crop, child, alias], seed=seed, test=0.4, val=0.3)
    assert list(splits[["crop", "child", "alias"]]) == list(
        splits[[eyes[n].id for n in (8, 16, 0)]]
    )


def test_each_split_gets_its_share_of_a_stratum(split):
    rows = [person(n, sensor="rare" if n < 10 else "common") for n in range(60)]
    for seed in range(3):
        rare = split(rows, stratify="sensor", seed=seed).iloc[:10]
        assert rare.value_counts().to_dict() == {"train": 7, "test": 2, "val": 1}


def test_many_small_strata_do_not_skew_the_shares(split):
    rows = [person(n, session=str(n // 2)) for n in range(60)]
    assert split(rows, stratify="session").value_counts().to_dict() == {
        "train": 42,
        "test": 12,
        "val": 6,
    }


def test_earlier_rows_keep_their_splits_when_new_subjects_arrive(split, stored):
    first = split([person(n) for n in range(20)], seed=1)
    old = [person(n, split=side) for n, side in enumerate(first)]
    merged = split(old + [person(n) for n in range(20, 50)], seed=2)
    ingested_again = split([person(n, split="val") for n in range(50)], earlier=stored(old).path)
    for splits in (merged, ingested_again):
        assert splits.iloc[:20].equals(first)
        assert splits.value_counts().to_dict() == {"train": 35, "test": 10, "val": 5}


def test_a_leaking_subject_and_generated_rows_go_to_train(split, stored):
    rows = [person(0, split="test"), replace(person(1, split="train"), subject="0")]
    rows += [
        person(2, split="test"),
        replace(person(3, split="test", origin="generated"), subject=None),
    ]
    assert list(split(rows, earlier=stored(rows).path)) == ["train", "train", "test", "train"]


def test_a_group_column_ties_subjects_together(split):
    rows = [person(n).noting(family=n // 4) for n in range(40)]
    splits = split(rows, group="family")
    assert splits.nunique() == 3 and (splits.groupby(np.arange(40) // 4).nunique() == 1).all()
    with pytest.raises(EyesetError, match="Did you mean `family`"):
        split(rows, group="famly")
    with pytest.raises(EyesetError, match="none can be held out"):
        split(rows, group="population")


def test_a_few_newcomers_are_shared_between_test_and_val(split):
    splits = split([person(n, split="train" if n < 40 else None) for n in range(46)])
    assert splits.value_counts().to_dict() == {"train": 40, "test": 4, "val": 2}


@pytest.mark.parametrize("population", ["p", None])
def test_whoever_a_generator_saw_stays_in_train(population, fresh):
    rows = [replace(person(n), population=population) for n in range(10)]

    class Fitted(DatasetStep):
        use = "fitted"

        def build(self, folder):
            seen = People.of(to_table([to_row(row) for row in rows[:6]]))
            return replace(self.store(folder, rows), fitted_on=seen)

    Fitted().run(source := fresh())
    Split(dataset=source, locate=False, test=0.4, val=0).run(out := fresh())
    assert eyeset.open(out).column("split") == ["train"] * 6 + ["test"] * 4
