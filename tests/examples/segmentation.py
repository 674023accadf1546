from tests.building import LICENCE

EXAMPLES = {
    "render": {"subjects": 3, "width": 96, "height": 72, "licence": LICENCE},
    "train": {"size": 64, "width": 2, "steps": 2},
    "evaluate": {"model": "train"},
    "label": {"overwrite": True},
    "compare": {"instead": ("dilate",), "size": 64, "width": 2, "steps": 2, "seeds": 2},
}
