from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyeset import EyesetError
from eyeset.datasets.people import People
from eyeset.steps.splits import Splitting


def people(population, *subjects):
    return People(subjects={population: list(subjects)})


def test_equal_ids_are_one_person_only_within_a_population():
    assert people("a", "1", "2").shared_with(people("a", "2")) == ["subject 2"]
    assert people("a", "1", "2").shared_with(people("b", "2")) == []
    assert people("unnamed-x", "1").shared_with(people("unnamed-x", "1")) == ["subject 1"]
    assert people("unnamed-x", "1").shared_with(people("unnamed-y", "2")) == []


@pytest.mark.parametrize("other", ["unnamed-y", "b"])
def test_equal_ids_with_no_population_stop_and_ask(other):
    with pytest.raises(EyesetError, match="--population"):
        people("unnamed-x", "1").shared_with(people(other, "1"))


def test_equal_people_are_dealt_in_the_shares_asked_for():
    rows = {str(person): 8 for person in range(100)}
    splits = Splitting().deal(rows)
    assert Counter(splits.values()) == {"train": 70, "val": 10, "test": 20}
    assert Splitting().deal(dict(reversed(rows.items()))) == splits
    assert Splitting(seed=1).deal(rows) != splits


@given(st.lists(st.integers(1, 500), min_size=1, max_size=30))
def test_no_split_is_empty_while_there_are_people_to_fill_it(sizes):
    splits = Splitting().deal({str(person): size for person, size in enumerate(sizes)})
    assert len(splits) == len(sizes)
    assert set(splits.values()) == set(["train", "test", "val"][: len(sizes)])


def test_a_whole_set_can_be_held_out():
    assert set(Splitting(test=1, val=0).deal({"a": 1, "b": 9}).values()) == {"test"}
