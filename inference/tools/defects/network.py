"""DAER-YOLO. With `iema` and `eucb` off it is YOLO11n."""

import math

import torch
from torch import Tensor, nn

from inference.layers import ConvNorm, as_input
from inference.tools.defects.blocks import PyramidPooling, c2psa, c3k2
from inference.tools.defects.neck_modules import eucb, iema
from inference.tools.defects.settings import BINS, STRIDES, DetectorSettings


class _Neck(nn.Module):
    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()

        def fuse(inputs: int, outputs: int, *, deep: bool = False) -> nn.Sequential:
            block = c3k2(inputs, outputs, outputs // 2, deep=deep)
            return nn.Sequential(block, iema(outputs) if settings.iema else nn.Identity())

        def enlarge(channels: int) -> nn.Module:
            return eucb(channels) if settings.eucb else nn.Upsample(scale_factor=2.0)

        self.up_32, self.fuse_down_16 = enlarge(256), fuse(384, 128)
        self.up_16, self.fuse_8 = enlarge(128), fuse(256, 64)
        self.down_8, self.fuse_up_16 = ConvNorm(64, 64, 3, 2), fuse(192, 128)
        self.down_16, self.fuse_32 = ConvNorm(128, 128, 3, 2), fuse(384, 256, deep=True)

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> list[Tensor]:
        between = self.fuse_down_16(torch.cat([self.up_32(coarse), middle], dim=1))
        fine = self.fuse_8(torch.cat([self.up_16(between), fine], dim=1))
        middle = self.fuse_up_16(torch.cat([self.down_8(fine), between], dim=1))
        return [fine, middle, self.fuse_32(torch.cat([self.down_16(middle), coarse], dim=1))]


def _box_head(channels: int) -> nn.Sequential:
    last = nn.Conv2d(64, 4 * BINS, 1)
    # Begin with boxes a few strides wide, not fifteen: they overlap small defects from the first step.
    last.bias = nn.Parameter(torch.arange(BINS).repeat(4) * -0.4)
    return nn.Sequential(ConvNorm(channels, 64, 3), ConvNorm(64, 64, 3), last)


def _class_head(channels: int, classes: int) -> nn.Sequential:
    last = nn.Conv2d(64, classes, 1)
    last.bias = nn.Parameter(torch.full((classes,), math.log(0.005 / classes)))
    return nn.Sequential(
        ConvNorm(channels, channels, 3, groups=channels),
        ConvNorm(channels, 64),
        ConvNorm(64, 64, 3, groups=64),
        ConvNorm(64, 64),
        last,
    )


def _by_anchor(heads: nn.ModuleList, levels: list[Tensor]) -> Tensor:
    return torch.cat([head(x).permute(0, 2, 3, 1).flatten(1, 2) for head, x in zip(heads, levels, strict=True)], dim=1)


class DaerYolo(nn.Module):
    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__()
        self.to_8 = nn.Sequential(
            ConvNorm(3, 16, 3, 2),
            ConvNorm(16, 32, 3, 2),
            c3k2(32, 64, 16),
            ConvNorm(64, 64, 3, 2),
            c3k2(64, 128, 32),
        )
        self.to_16 = nn.Sequential(ConvNorm(128, 128, 3, 2), c3k2(128, 128, 64, deep=True))
        self.to_32 = nn.Sequential(
            ConvNorm(128, 256, 3, 2), c3k2(256, 256, 128, deep=True), PyramidPooling(256), c2psa(256)
        )
        self.neck = _Neck(settings)
        widths = [8 * stride for stride in STRIDES]
        self.box_heads = nn.ModuleList(_box_head(width) for width in widths)
        self.class_heads = nn.ModuleList(_class_head(width, len(settings.classes)) for width in widths)
        self.bin_values = nn.Parameter(torch.arange(BINS, dtype=torch.float32), requires_grad=False)

    def features(self, pictures: Tensor) -> list[Tensor]:
        fine = self.to_8(as_input(pictures, self.bin_values.dtype) - 0.45)
        middle = self.to_16(fine)
        levels: list[Tensor] = self.neck(fine, middle, self.to_32(middle))
        return levels

    def predict(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        """For every anchor, the logits of each side's bins (4 × BINS) and of each class."""
        return _by_anchor(self.box_heads, levels).unflatten(2, (4, BINS)), _by_anchor(self.class_heads, levels)

    def forward(self, pictures: Tensor) -> Tensor:
        """For every anchor, the distance in strides to the left, top, right and bottom, then the class logits."""
        sides, classes = self.predict(self.features(pictures))
        return torch.cat([sides.softmax(dim=3) @ self.bin_values, classes], dim=2)


class Screen(DaerYolo):
    """The same weights without the boxes."""

    def forward(self, pictures: Tensor) -> Tensor:
        return _by_anchor(self.class_heads, self.features(pictures))
