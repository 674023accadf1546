from dataclasses import replace

import pytest

import eyeset
from eyeset import EyesetError
from eyeset.curation.merge import Merge
from eyeset.datasets.manifest import Manifest
from eyeset.datasets.people import People
from eyeset.errors import GateError


@pytest.fixture
def merge(stored, fresh):
    def run(*parts):
        paths = [(stored(part) if isinstance(part, list) else part).path for part in parts]
        Merge(datasets=paths).run(out := fresh())
        return eyeset.open(out)

    return run


def test_a_subjects_rows_come_together_and_a_repeated_row_is_kept_once(merge, eyes):
    merged = merge([eyes[0], eyes[8]], [eyes[8], eyes[1].noting(age=3)])
    assert merged.column("id") == [eyes[n].id for n in (0, 1, 8)]
    assert merged.column("age") == [None, 3, None]
    assert list(merged.rejected.source) == [eyes[8].id]


def test_colliding_ids_are_made_unique_and_children_follow(merge, eyes):
    second = replace(eyes[8], id="a")
    merged = merge([replace(eyes[0], id="a")], [second.child("x", "augmented"), second])
    assert merged.column("id") == ["a", "a~x", "a+2"]
    assert merged.column("parent") == [None, "a+2", None]


def test_nobody_ends_up_on_both_sides(merge, eyes):
    train = [replace(eyes[0], split="train")]
    with pytest.raises(GateError, match="subject 001 in both train and test"):
        merge(train, [replace(eyes[1], split="test")])
    with pytest.raises(GateError, match=f"image {eyes[0].id}"):
        merge(train, [replace(eyes[0], subject="other", split="test")])
    assert len(merge(train, [replace(eyes[1], split="test", population="others")])) == 2


def test_a_generator_may_not_have_seen_a_test_subject(merge, eyes, stored):
    tested, made = stored([replace(eyes[0], split="test")]), stored([eyes[8]])
    fitted = Manifest.read(made.path).model_copy(update={"fitted_on": People.of(tested.table)})
    fitted.write(made.path)
    with pytest.raises(GateError, match="fitted on subject 001"):
        merge(tested, made)


def test_equal_ids_of_no_named_population_stop_and_ask(merge, eyes):
    with pytest.raises(EyesetError, match="--population"):
        merge(
            [replace(eyes[0], population="unnamed-a")], [replace(eyes[1], population="unnamed-b")]
        )


def test_columns_must_agree_in_type(merge, eyes):
    assert merge([eyes[0].noting(age=3)], [eyes[1].noting(age=3.5)]).column("age") == [3, 3.5]
    with pytest.raises(EyesetError, match=r"`age` is int64 in .* but string"):
        merge([eyes[0].noting(age=3)], [eyes[1].noting(age="three")])
