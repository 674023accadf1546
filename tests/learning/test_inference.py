import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch

from eyeset.networks.architectures import Network
from eyeset.networks.compiled_unet import CompiledUNet
from eyeset.networks.design import Design
from eyeset.networks.device import has_gpu
from eyeset.networks.inference import Inference
from eyeset.networks.segmenter import Segmenter
from eyeset.networks.tensors import batch_of, seeded


@pytest.mark.skipif(has_gpu(), reason="torch would work in bfloat16")
@pytest.mark.parametrize(
    ("width", "channels", "regions", "size"),
    [(16, 3, ("sclera", "iris", "pupil"), (128, 96)), (5, 1, ("iris",), (32, 160))],
)
def test_the_compiled_unet_gives_what_torch_gives(colour_eye, width, channels, regions, size):
    design = Design(network="unet", width=width, size=128, channels=channels, regions=regions)
    view = design.coloured(cv2.resize(colour_eye.image, size))
    views = [view, view[::-1] // 3, np.zeros_like(view)]
    with seeded(0), torch.no_grad():
        network = Network(design)
        for _ in range(20):  # the norms' statistics leave their starting values
            network(batch_of(views))
        for name, weight in network.named_parameters():
            weight += torch.randn_like(weight) * (0.3 if weight.ndim == 1 or "head" in name else 0)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}

    ours, torchs = (np.array(run(weights, design)(views[:2])) for run in (CompiledUNet, Inference))
    assert torchs[..., 1].std() > 0.05
    np.testing.assert_allclose(ours, torchs, atol=2e-4)
    assert np.isfinite(CompiledUNet(weights, design)(views[2:])).all()


@pytest.mark.skipif(has_gpu(), reason="the GPU needs torch")
def test_the_shipped_model_runs_without_torch():
    script = (
        "import sys, numpy; from eyeset.networks.segmenter import Segmenter;"
        "Segmenter.shipped().segment(numpy.zeros((60, 80), 'u1'));"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_segmenter_can_be_sent_to_another_process(colour_eye):
    here = Segmenter.shipped()
    there = pickle.loads(pickle.dumps(here))
    assert np.array_equal(*(each.segment(colour_eye.image).mask for each in (here, there)))
