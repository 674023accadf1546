"""Our own parsers give back what was written, and on any input give a value or an EyesetError."""

from contextlib import chdir, suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from eyeset import EyesetError
from eyeset.catalog.references import TAG, Reference, precedence
from eyeset.files.file import File
from eyeset.files.limits import UnusableError
from eyeset.files.masks.palette import Palette, as_option
from eyeset.layouts.pattern import Pattern
from eyeset.pipeline.entries import PARAMS
from eyeset.pipeline.registry import listings, step_named
from eyeset.pipeline.stages import checked_entries
from eyeset.pipeline.verbs import VERBS
from tests.faults.ordeals import WIDE
from tests.faults.test_manifests import json_values

many = settings(max_examples=60 * (WIDE or 1))
byte = st.integers(0, 255)


def made_of(*pieces):
    """Text that is nearly right, which finds more than any text at all does."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=10).map("".join)


def named(name):
    return File(name, None, None)


@many
@given(
    facts=st.dictionaries(
        st.sampled_from(["subject", "session", "sensor", "gaze"]),
        st.text("abcXYZ019é人 .+()[]", min_size=1, max_size=6),
        min_size=1,
    ),
    between=st.sampled_from(["_", "/", "-", "$^"]),
    suffix=st.sampled_from(["", ".png"]),
)
def test_a_pattern_gives_back_the_facts_in_a_name(facts, between, suffix):
    pattern = Pattern(between.join(f"{{{name}}}" for name in facts) + suffix)
    assert pattern.facts(named(f"set/{between.join(facts.values())}.png")) == facts


@many
@given(
    text=made_of("{", "}", "{subject}", "{eye}", "{n}", "{a:", "{}", "3", "d}", "*", "/", ".png"),
    name=made_of("001", "L", "_", "/", ".png"),
)
@example("{subject:99999999999999999999}", "a.png")
@example("*" * 40 + "x", "a" * 60)
@example("{}" * 20 + "x", "a" * 60)
def test_any_pattern_gives_facts_or_an_error(text, name):
    with suppress(EyesetError, UnusableError):
        facts = Pattern(text).facts(named(f"{name}.png"))
        assert all(isinstance(value, str) and value for value in facts.values())


@many
@given(
    st.dictionaries(st.tuples(byte, byte, byte) | byte.map(lambda n: (n,) * 3), st.integers(0, 3))
)
def test_the_palette_that_an_error_suggests_is_read_back(values):
    assert Palette.parse(as_option(values).split("'")[1]).values == values


@given(colour=st.tuples(byte, byte, byte), form=st.sampled_from(["{},{},{}", "rgb({}, {}, {})"]))
def test_a_colour_reads_the_same_however_it_is_spelt(colour, form):
    spelt = form.format(*colour)
    assert Palette.parse(f"{spelt}=iris").values == {colour: 2}
    assert Palette.parse(f"Iris: {spelt};").values == {colour: 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("256,256,0=iris", "0 to 255"),
        ("#ff000=iris", "not a colour"),
        ("Lid=iris,lid=pupil", "two meanings"),
        ("=iris", "VALUE=REGION"),
    ],
)
def test_a_palette_is_never_misread(text, cause):
    with pytest.raises(EyesetError, match=cause):
        Palette.parse(text)


@many
@given(made_of("=", ",", ";", ":", "iris", "pupil", "red", "#", "ff", "255", "-1", "rgb(", ")"))
@example("9" * 5000 + "=iris")
def test_any_palette_gives_a_value_or_an_error(text):
    with suppress(EyesetError):
        assert {*Palette.parse(text).values.values()} <= {0, 1, 2, 3}


@given(
    name=st.from_regex(r"[A-Za-z0-9][A-Za-z0-9_-]{0,8}", fullmatch=True),
    numbers=st.tuples(*[st.integers(0, 10**6)] * 3),
    candidate=st.sampled_from(["", "-rc.1", "-2", "-a-b"]),
)
def test_a_reference_comes_back_from_its_text_and_its_tag(name, numbers, candidate):
    reference = Reference(name, ".".join(map(str, numbers)) + candidate)
    assert Reference.parse(str(reference)) == Reference.parse(reference.tag) == reference
    assert TAG.fullmatch(reference.tag) and precedence(reference.version)[:3] == numbers


@many
@given(made_of("@", "1.2.3", "1", ".", "-", "v", "rc", "latest", "..", "/", ".lock"))
@example("1.0.0-a.lock")
@example("1.0." + "9" * 5000)
def test_any_version_is_refused_or_can_be_sorted_and_tagged(text):
    try:
        version = Reference.parse(f"eyes@{text}").version
    except EyesetError:
        return
    if version != "latest":
        assert precedence(version) > precedence("0.0.0-0") or version == "0.0.0-0"
        assert ".." not in version and "/" not in version and not version.endswith(".lock")


def stages_of(folder, write):
    with chdir(folder), suppress(EyesetError):
        write(PARAMS)
        checked_entries()


@many
@given(made_of("source:", "\n", "  ", "a:", " {", "}", "[", "]", "use: masks", ",", "&a ", "*a"))
@example("source: {a: {use: masks, seed: 2020-13-45}}")
@example("source: {[{a: b}]: 1}")
@example("source: {a: {use: .a.b}}")
@example('ingest: {a: {path: "\\0"}}')
def test_any_params_file_gives_stages_or_an_error(tmp_path_factory, text):
    stages_of(tmp_path_factory.getbasetemp(), lambda path: path.write_bytes(text.encode()))


@many
@given(st.data(), st.sampled_from(sorted(listings())))
def test_any_value_of_a_parameter_gives_a_step_or_an_error(tmp_path_factory, data, use):
    kind = step_named(use)
    verb = next(
        (v for v, r in VERBS.items() if issubclass(kind, r.kind or step_named(v))), "derive"
    )
    keys = st.sampled_from([*kind.model_fields, *VERBS[verb].links, "mends"])
    entry = {"use": use, **dict.fromkeys(VERBS[verb].links, "eyes")}
    entry |= data.draw(st.dictionaries(keys, json_values | st.floats(), max_size=2))
    params = {"source": {"eyes": {"use": "masks"}}}
    params.setdefault(verb, {})["entry"] = entry
    stages_of(tmp_path_factory.getbasetemp(), lambda path: YAML(typ="safe").dump(params, path))
