EXAMPLES = {
    "export": {"format": "folder"},
    "ingest": {"path": "export"},
    "merge": {"datasets": ("eyes", "synthesize")},
    "select": {"where": "eye = 'L'"},
    "patch": {"corrections": "spoil"},
}
