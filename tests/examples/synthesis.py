from tests.building import LICENCE

EXAMPLES = {
    "masks": {"count": 5, "licence": LICENCE},
    "masks-like": {"model": "fit-masks", "count": 5},
    "pix2pix": {"size": 32, "width": 2, "steps": 2},
    "synthesize": {"model": "pix2pix", "min_agreement": 0},
    "fid": {"other": "synthesize", "network": "untrained"},
}
