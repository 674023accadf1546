"""What a reader must know before trusting a figure."""

from eyeset.datasets.dataset import Dataset
from eyeset.datasets.people import People
from eyeset.errors import counted

_FEW_SUBJECTS, _FEW_ROWS = 50, 1000


def caveats(rows: Dataset) -> list[str]:
    """Notes on the rows that a result was measured on."""
    notes = []
    if not rows.manifest.real or "rendered" in rows.column("origin"):
        some = "Some figures" if "real" in rows.column("origin") else "These figures"
        notes.append(f"{some} come from rendered or generated eyes, not photographs.")
    subjects = sum(map(len, People.of(rows.table).subjects.values()))
    if len(rows) < _FEW_ROWS or 0 < subjects < _FEW_SUBJECTS:
        people = f" of {counted(subjects, 'subject')}" if subjects else ""
        notes.append(f"A small run: {counted(len(rows), 'image')}{people}.")
    return notes
