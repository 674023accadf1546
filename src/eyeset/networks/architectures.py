"""The segmentation networks, behind one interface."""

from importlib.util import find_spec

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from eyeset.errors import EyesetError
from eyeset.eye.regions import REGIONS
from eyeset.networks.design import Design
from eyeset.networks.unet import UNet

ENCODER = "resnet18.a1_in1k"  # timm's name for it
_CLASSES = 1 + len(REGIONS)


class Network(nn.Module):
    """Images of any brightness to logits for the four labels.

    It never predicts a region outside its design's, since it was shown none.
    """

    unseen: Tensor

    def __init__(self, design: Design, pretrained: bool = False) -> None:
        super().__init__()
        self.body = (
            UNet(design.channels, design.width, _CLASSES)
            if design.network == "unet"
            else _from_library(design, pretrained)
        )
        unseen = [0.0, *(0.0 if region in design.regions else -1e4 for region in REGIONS)]
        self.register_buffer("unseen", torch.tensor(unseen).view(1, -1, 1, 1), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        # In logs, a dark frame looks like a bright one, and a glint does not swamp the rest.
        logs = (images.contiguous().clamp(min=0) + 8).log()
        logs = logs - logs.mean((2, 3), keepdim=True)
        spread = 1.25 * logs.abs().mean((1, 2, 3), keepdim=True) + 0.02
        return self.body((logs / spread).clamp(-5, 5)).float() + self.unseen


def nested(chances: Tensor) -> Tensor:
    """From the four labels' chances, those of the opening, the iris with its pupil, and the pupil.

    Each keeps its outline when the one inside it is too dark to see.
    """
    _, sclera, iris, pupil = chances.unbind(1)
    return torch.stack([sclera + iris + pupil, iris + pupil, pupil], 1)


def _from_library(design: Design, pretrained: bool) -> nn.Module:
    if not find_spec("segmentation_models_pytorch"):
        raise EyesetError(f"{design.network} needs eyeset's `networks` extra. Install that.")
    import segmentation_models_pytorch as smp

    try:
        if design.network == "fcn":
            return _FCN(design.channels, pretrained)
        return (smp.Unet if design.network == "resnet-unet" else smp.DeepLabV3Plus)(
            encoder_name=f"tu-{ENCODER}",
            encoder_weights=True if pretrained else None,
            in_channels=design.channels,
            classes=_CLASSES,
        )
    except OSError as error:
        raise EyesetError(f"Could not download the encoder timm/{ENCODER}: {error}") from None


class _FCN(nn.Module):
    """torchvision's FCN, on the encoder that the others have. Its own comes with ResNet-50."""

    def __init__(self, channels: int, pretrained: bool) -> None:
        import timm
        from torchvision.models.segmentation.fcn import FCNHead

        super().__init__()
        self.encoder = timm.create_model(
            ENCODER, pretrained, in_chans=channels, features_only=True, output_stride=8
        )
        self.head = FCNHead(512, _CLASSES)

    def forward(self, images: Tensor) -> Tensor:
        return interpolate(self.head(self.encoder(images)[-1]), images.shape[2:], mode="bilinear")
