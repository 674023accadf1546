"""The many ways in which people write an eye's side or a split."""

EYES = {
    **dict.fromkeys(("left", "left eye", "left_eye", "lt", "os", "o.s.", "l"), "L"),
    **dict.fromkeys(("right", "right eye", "right_eye", "rt", "od", "o.d.", "r"), "R"),
}
SPLITS = {
    **dict.fromkeys(("training", "train"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "val"),
    **dict.fromkeys(("testing", "test"), "test"),
}


def split_of(folder: str) -> str | None:
    """The split that one of a path's folders is named for."""
    parts = (part.lower().removesuffix("2017") for part in folder.split("/"))
    return next((SPLITS[part] for part in parts if part in SPLITS and part != "dev"), None)
