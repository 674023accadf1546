"""What each step needs beyond `dataset`, and sizes that keep it quick."""

from tests.examples import curating, recognition, segmentation, synthesis

EXAMPLES = curating.EXAMPLES | recognition.EXAMPLES | segmentation.EXAMPLES | synthesis.EXAMPLES
