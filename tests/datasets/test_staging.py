import pytest

from eyeset import EyesetError
from eyeset.datasets.staging import staged
from eyeset.generators.masks import Masks
from tests.building import contents


@pytest.fixture
def earlier(tmp_path):
    Masks(count=2).run(tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("fault", [EyesetError, KeyboardInterrupt, OSError])
def test_a_failure_leaves_the_earlier_output_and_no_debris(earlier, fault):
    before = contents(earlier.parent)
    with pytest.raises(fault), staged(earlier, "dataset", []) as folder:
        (folder / "index.parquet").write_text("half")
        raise fault
    assert contents(earlier.parent) == before


def test_a_swap_that_was_killed_halfway_is_undone(earlier):
    before = contents(earlier.parent)
    (earlier.parent / ".out.eyeset-partial/new").mkdir(parents=True)
    earlier.rename(earlier.parent / ".out.eyeset-partial/old")
    with pytest.raises(OSError), staged(earlier, "dataset", []):
        raise OSError
    assert contents(earlier.parent) == before


def test_a_users_file_inside_an_earlier_output_is_kept(earlier):
    (earlier / "notes.txt").write_text("mine")
    with pytest.raises(EyesetError, match=r"notes\.txt"):
        Masks(count=1).run(earlier)
    assert (earlier / "notes.txt").read_text() == "mine"


def test_another_programs_manifest_does_not_make_a_folder_ours(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format_version": 1}')
    with pytest.raises(EyesetError, match="not an eyeset output"):
        Masks(count=1).run(tmp_path)


def test_a_report_does_not_replace_a_dataset(earlier):
    with pytest.raises(EyesetError, match="a report will not"), staged(earlier, "report", []):
        pass


@pytest.mark.parametrize("source", [".", "out", "out/images"])
def test_an_output_may_not_overlap_an_input(earlier, source):
    inputs = [earlier.parent / source]
    with pytest.raises(EyesetError, match="overlaps"), staged(earlier, "dataset", inputs):
        pass


def test_two_writers_do_not_share_an_output(tmp_path):
    with staged(tmp_path / "out", "dataset", []) as folder:
        with pytest.raises(EyesetError, match="Another command"):
            Masks(count=1).run(tmp_path / "out")
        (folder / "first").write_text("whole")
    assert contents(tmp_path) == {"out/first": b"whole"}
