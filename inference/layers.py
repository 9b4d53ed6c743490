"""What the networks of both detectors are built from and stored as."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from acquisition.images import Image
from inference.geometry import Array
from inference.runtime.network import PROBE_KEY


class ConvNorm(nn.Sequential):
    """Convolution, batch norm and, unless it is `linear`, SiLU."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        groups: int = 1,
        linear: bool = False,
    ) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
            nn.BatchNorm2d(outputs, eps=1e-3, momentum=0.03),
            nn.Identity() if linear else nn.SiLU(),
        )


def fold_batch_norms(network: nn.Module) -> nn.Module:
    for block in network.eval().modules():
        if isinstance(block, ConvNorm):
            convolution, norm = block[0], block[1]
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                block[0], block[1] = nn.utils.fuse_conv_bn_eval(convolution, norm), nn.Identity()
    return network


def as_input(pictures: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """Bytes, batch × height × width × BGR, to 0..1 in the networks' order. The memory stays channels-last."""
    return pictures.permute(0, 3, 1, 2).to(dtype) * (1 / 255)


def on_device(array: Array, network: nn.Module) -> Tensor:
    return torch.from_numpy(array).to(next(network.parameters()).device)


def save_weights(network: nn.Module, probe: Image, path: Path) -> None:
    """`probe` is a picture of the recipe's own, on which each runtime is checked."""
    tensors = {**network.state_dict(), PROBE_KEY: torch.from_numpy(probe)}
    save_file({name: _compact(value).contiguous() for name, value in tensors.items()}, path)


def _compact(weights: Tensor) -> Tensor:
    """Kernels are stored in float16, which halves a recipe. Its limits are set on the weights as stored."""
    return weights.half() if weights.is_floating_point() and weights.ndim > 1 else weights


def load_weights(path: Path) -> dict[str, Tensor]:
    return {name: value for name, value in load_file(path).items() if name != PROBE_KEY}
