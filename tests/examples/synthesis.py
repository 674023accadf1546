from tests.building import LICENCE

EXAMPLES = {
    "masks": {"count": 5, "licence": LICENCE},
    "pix2pix": {"size": 32, "width": 2, "steps": 2},
    "synthesize": {"model": "pix2pix"},
}
