"""The sections of params.yaml. dvc.yaml has a stage of the same name for each."""

from typing import NamedTuple

from eyeset.steps.kinds import Derive, Fit, Generate, Source
from eyeset.steps.step import Step


class Link(NamedTuple):
    """A key of an entry that names another entry."""

    field: str  # of the step
    verbs: tuple[str, ...]  # the sections that the named entry may be in


class Verb(NamedTuple):
    folder: str
    links: dict[str, Link]
    kind: type[Step] | None = None  # what `use` may name; None where the verb is its own step


DATASET_VERBS = ("source", "ingest", "derive", "generate", "merge")
MENDERS = ("patch", "repair", "select", "split")  # may read a dataset that failed its audit

_FROM = {"from": Link("dataset", DATASET_VERBS)}

VERBS = {
    "source": Verb("datasets", {}, Source),
    "export": Verb("exports", _FROM),
    "ingest": Verb("datasets", {}),
    "derive": Verb("datasets", _FROM, Derive),
    "fit": Verb("generators", _FROM, Fit),
    "generate": Verb("datasets", {**_FROM, "model": Link("model", ("fit",))}, Generate),
    "merge": Verb("datasets", dict.fromkeys(("from", "with"), Link("datasets", DATASET_VERBS))),
    "train": Verb("training", _FROM),
    "evaluate": Verb("training", {**_FROM, "model": Link("model", ("train",))}),
    "match": Verb("training", {**_FROM, "probes": Link("probes", DATASET_VERBS)}),
    "compare": Verb("training", {**_FROM, "with": Link("instead", DATASET_VERBS)}),
    "fid": Verb("training", {**_FROM, "with": Link("other", DATASET_VERBS)}),
}
