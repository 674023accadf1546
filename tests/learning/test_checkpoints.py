import numpy as np
import pytest
import torch

from eyeset.networks import checkpoints
from eyeset.networks.checkpoints import Checkpoint, checkpoint_root
from eyeset.networks.tensors import channels_last, seeded


@pytest.fixture(autouse=True)
def _saving_every_step(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(checkpoints, "SECONDS", 0)


def train(stop=None, recipe=1, inputs=("a",)):
    """The steps that it took, and all that it ended with."""
    with seeded(0):
        layers = [torch.nn.Conv2d(3, 4, 3), torch.nn.BatchNorm2d(4), torch.nn.Dropout()]
        network, rng, curve, taken = torch.nn.Sequential(*layers), np.random.default_rng(0), [], []
        channels_last(network)
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        parts = {"network": network, "optimiser": optimiser, "rng": rng, "curve": curve}
        with Checkpoint(recipe, inputs, **parts) as checkpoint:
            for step in checkpoint.steps(6):
                loss = network(torch.tensor(rng.random((2, 3, 8, 8), np.float32))).square().mean()
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                curve.append({"loss": loss.item()})
                taken.append(step)
                if step == stop:
                    raise KeyboardInterrupt
    return taken, (curve, [tensor.tolist() for tensor in network.state_dict().values()])


def interrupted(stop):
    with pytest.raises(KeyboardInterrupt):
        train(stop)


def test_a_run_broken_twice_ends_as_an_unbroken_one_and_leaves_nothing():
    _, unbroken = train()
    interrupted(2)
    interrupted(4)
    assert train() == ([4, 5], unbroken)
    assert list(checkpoint_root().iterdir()) == []


@pytest.mark.parametrize("change", [{"recipe": 2}, {"inputs": ("b",)}])
def test_another_recipe_or_input_starts_afresh(change):
    interrupted(3)
    assert train(**change)[0][0] == 0
    assert train()[0][0] == 3


def test_a_truncated_checkpoint_is_ignored():
    interrupted(3)
    (path,) = checkpoint_root().glob("*/*")
    path.write_bytes(path.read_bytes()[:-9])
    assert train()[0][0] == 0
