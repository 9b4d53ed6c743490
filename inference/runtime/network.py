"""What a runtime is given and what it gives back. Importing this does not import torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from safetensors import safe_open

from acquisition.images import Image
from inference.errors import InferenceError
from inference.geometry import Array, Size
from resources.messages import Message

if TYPE_CHECKING:
    from torch import nn

PROBE_KEY = "probe"

# One picture of the probe's size in, the network's float32 output for it out. Threads may share it.
Runner: TypeAlias = Callable[[Image], Array]


@dataclass(frozen=True)
class Network:
    """Trained weights, and how to build their module: bytes in (batch × height × width × BGR), one tensor out."""

    weights: Path
    build: Callable[[], "nn.Module"]
    integer: bool = False  # 8-bit integers hold its kernels exactly, and it has no activation but ReLU
    size: Size | None = None  # of its pictures, if they are smaller than the stored probe

    def module(self) -> "nn.Module":
        from inference.layers import load_weights

        module = self.build()
        try:
            module.load_state_dict(load_weights(self.weights))
        except RuntimeError as error:
            raise InferenceError(
                Message(
                    "weights_of_other",
                    "{path} is not this recipe's: activate or import another version",
                    path=str(self.weights),
                )
            ) from error
        return module.eval()

    def probe(self) -> Image:
        with safe_open(self.weights, "numpy") as tensors:
            picture: Image = tensors.get_tensor(PROBE_KEY)
        return picture[: self.size[1], : self.size[0]].copy() if self.size else picture


@dataclass(frozen=True)
class Compiled:
    """A network on a runtime, before it has been checked."""

    expected: Array  # plain torch's output for the probe
    exact: Runner  # float32
    reduced: Runner | None = None  # faster, at the precision that is named
    precision: str = "fp32"
