"""What an ingest would do, from every file's header and a few files read in full."""

from eyeset.datasets.writer import Rejection
from eyeset.errors import counted
from eyeset.eye.regions import in_order
from eyeset.files.masks.encoding import evenly
from eyeset.layouts import account
from eyeset.layouts.plan import Entry, Plan
from eyeset.layouts.reading import Reader
from eyeset.steps.parallel import parallel_map
from eyeset.steps.step import Outcome

_READ_BYTES, _READ_AT_MOST, _READ_AT_LEAST = 40_000_000, 500, 8
_EXAMPLES = 8


def rehearse(plan: Plan) -> Outcome:
    reader, regions = Reader(plan), set[str]()
    typical = max(entry.photo.size for entry in evenly(plan.entries, _READ_AT_LEAST))
    affordable = min(max(_READ_BYTES // max(typical, 1), _READ_AT_LEAST), _READ_AT_MOST)
    in_full = {*evenly(plan.entries, affordable)}

    def faults(entry: Entry) -> list[Rejection]:
        if entry not in in_full and reader.seems_sound(entry):
            return []
        reading = reader.read(entry)
        regions.update(reading.sample.regions if reading.sample else ())
        return reading.rejections

    unread = [fault for found in parallel_map(faults, plan.entries, "dry run") for fault in found]
    lost = {rejection.source for rejection in unread}
    kept = [entry for entry in plan.entries if entry.photo.name not in lost]
    account.check_read(plan, unread, len(kept))
    rejections = [*plan.rejections, *unread]
    people = {(e.facts.get("population"), e.facts["subject"]) for e in kept if "subject" in e.facts}
    counts = {
        "rows": len(kept),
        "masks": sum(bool({*entry.mask_names()} - lost) for entry in kept),
        "subjects": len(people),
        "rejected": len(rejections),
        "regions": list(in_order(regions)),
    }
    lines = [
        f"Would read {counted(len(kept), 'image')} of {counted(len(people), 'known subject')}, "
        f"{counts['masks']:,} with masks, in the {plan.layout} layout:",
        account.entries_in_words(evenly(kept, _EXAMPLES)),
        account.labels_in_words(in_order(regions)) * plan.has_masks(),
        *plan.notes,
        account.rejected_in_words(rejections),
        f"Read {len(in_full):,} in full, and the headers of the rest."
        * (len(in_full) < len(plan.entries)),
        "Nothing was written.",
    ]
    listed = [{"source": rejection.source, "reason": rejection.reason} for rejection in rejections]
    details = {"layout": plan.layout, "dry_run": True, "rejections": listed}
    return Outcome("\n".join(filter(None, lines)), details, counts)
