"""What can be known of the GPU's paths without one.

The `meta` device refuses a tensor that was left on the CPU, as a GPU does, and the CPU's own
autocast sends bfloat16 through the same code.
"""

import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from eyeset.networks import device, segmenter
from eyeset.networks.architectures import Network
from eyeset.networks.design import Design
from eyeset.networks.muon import Muon
from eyeset.networks.segmenter import Segmenter
from eyeset.networks.tensors import blend, channels_last
from eyeset.training import descent
from eyeset.training.loss import segmentation_loss
from eyeset.training.train import Train


@pytest.fixture
def bfloat16(monkeypatch):
    """Mixed precision on the CPU. Gives the types that convolutions made."""
    for module in (segmenter, descent):
        monkeypatch.setattr(module, "best_device", lambda: torch.device("cpu"))
        monkeypatch.setattr(module, "mixed_precision", lambda _: torch.autocast("cpu"))
    made = set()

    def note(layer, _, output):
        made.update([output.dtype] * isinstance(layer, torch.nn.Conv2d))

    with torch.nn.modules.module.register_module_forward_hook(note):
        yield made


def test_labelling_in_bfloat16_finds_the_same_iris(colour_eye, bfloat16):
    found, true = Segmenter.shipped().segment(colour_eye.image).mask >= 2, colour_eye.mask >= 2
    assert bfloat16 == {torch.bfloat16}
    assert (found & true).sum() / (found | true).sum() > 0.9


def test_a_segmenter_can_be_sent_to_another_process(colour_eye):
    here = Segmenter.shipped()
    there = pickle.loads(pickle.dumps(here))
    assert np.array_equal(*(each.segment(colour_eye.image).mask for each in (here, there)))


def test_training_in_bfloat16_lowers_the_loss(infrared, tmp_path, bfloat16):
    Train(dataset=infrared.path, steps=12, size=64, width=6, batch=2).run(tmp_path / "model")
    curve = np.genfromtxt(tmp_path / "model/curve.csv", delimiter=",", names=True)
    assert bfloat16 == {torch.bfloat16}
    assert curve["loss"][-3:].mean() < curve["loss"][:3].mean()


def test_a_training_step_leaves_no_tensor_on_the_cpu():
    design = Design(network="unet", width=6, size=64, channels=3, regions=("iris",))
    network, earlier = Network(design).to("meta"), Network(design)
    channels_last(network)
    muon = Muon([weight for weight in network.parameters() if weight.ndim == 4], 0.05)
    logits = network(torch.zeros(2, 3, 64, 64, device="meta"))
    segmentation_loss(logits, torch.ones(2, 64, 64, dtype=torch.uint8, device="meta")).backward()
    muon.step()
    blend(network, earlier, 0.5)
    assert {state["momentum"].device.type for state in muon.state.values()} == {"meta"}


@pytest.mark.parametrize("supported", [True, False])
def test_a_gpu_without_bfloat16_keeps_float32(monkeypatch, supported):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: supported)
    monkeypatch.setattr(torch, "autocast", lambda *_, enabled: enabled)
    assert device.mixed_precision(SimpleNamespace(type="cuda")) is supported
    assert device.mixed_precision(torch.device("cpu")) is False
