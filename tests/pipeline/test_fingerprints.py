import pytest

from eyeset.pipeline.fingerprints import source_files
from eyeset.pipeline.registry import listings, step_named


def users_of(name):
    return {
        use
        for use in listings()
        if any(path.as_posix().endswith(name) for path in source_files(step_named(use)))
    }


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("generators/dilation/tissue.py", {"dilate", "compare"}),
        ("generators/render/hair.py", {"render"}),
        ("curation/repair.py", {"repair", "compare"}),
        ("curation/merge.py", {"merge"}),
        ("layouts/ingest.py", {"ingest"}),
        ("layouts/formats/folder.py", {"export"}),
        ("audit/report.html", {"audit"}),
        ("steps/page.html", {"audit", "match"}),
        ("cli/main.py", set()),
        ("steps/step.py", set(listings())),
    ],
)
def test_a_file_counts_for_exactly_the_steps_that_use_it(name, steps):
    assert users_of(name) == steps


def test_new_shipped_weights_rerun_the_steps_that_label():
    users = users_of("shipped/manifest.json")
    assert {"label", "audit", "dilate", "match"} <= users and "render" not in users


def test_another_packages_step_counts_its_own_file():
    names = {path.name for path in source_files(step_named("tests.plugin.Mirror"))}
    assert {"plugin.py", "kinds.py"} <= names
