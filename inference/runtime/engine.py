"""Choosing a runtime, and checking it against the reference before it judges anything."""

import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from inference.errors import InferenceError
from inference.geometry import Array
from inference.runtime.network import Compiled, Network, Runner
from resources.messages import Message

RuntimeName: TypeAlias = Literal["auto", "cuda", "openvino", "torch"]

# Root-mean-square error on the probe, as a share of the output's own.
_EXACT_TOLERANCE = 1e-3
_REDUCED_TOLERANCE = 6e-2
_INT8_TOLERANCE = 0.15  # most of its error is on the plain ground round the part, which is not judged


def agrees(found: Array, expected: Array, *, reduced: bool) -> bool:
    return _error(found, expected) <= (_REDUCED_TOLERANCE if reduced else _EXACT_TOLERANCE)


def _error(found: Array, expected: Array) -> float:
    return float(np.linalg.norm(found - expected) / (np.linalg.norm(expected) + 1e-30))


@dataclass(frozen=True)
class Engine:
    """`fast` is `exact` itself where no lower precision is both at hand and faithful."""

    network: Network
    fast: Runner
    exact: Runner
    precision: str
    error: float = 0.0  # of `fast`, on the probe

    @property
    def reduced(self) -> bool:
        return self.fast is not self.exact


class Runtime:
    def __init__(self, cache: Path, name: RuntimeName = "auto") -> None:
        self._cache = cache
        # The driver installs nvidia-smi. Without it, there is no need to import torch to ask.
        has_card = shutil.which("nvidia-smi") is not None
        self.notice = ""
        if name == "cuda" or (name == "auto" and has_card):
            obstacle = _cuda_obstacle()
            if obstacle and name == "cuda":
                raise InferenceError(Message("cuda_unusable", "CUDA cannot be used: {cause}", cause=obstacle))
            if obstacle:
                self.notice = f"An NVIDIA GPU is present but unused: {obstacle}"
            name = "openvino" if obstacle else "cuda"
        elif has_card:
            self.notice = f"An NVIDIA GPU is present but unused: the {name} runtime was asked for"
        self.name = "openvino" if name == "auto" else name
        self.device = "cuda" if name == "cuda" else None  # which cuts the views and reads the outputs too

    def load(self, network: Network) -> Engine:
        compiled, probe = self._compile(network), network.probe()
        if not agrees(compiled.exact(probe), compiled.expected, reduced=False):
            raise InferenceError(
                Message(
                    "runtimes_disagree",
                    "{runtime} and plain torch disagree on {file}: delete {cache}, or use --runtime torch",
                    runtime=self.name,
                    file=network.weights.name,
                    cache=str(self._cache),
                )
            )
        tolerance = _INT8_TOLERANCE if compiled.precision == "int8" else _REDUCED_TOLERANCE
        if compiled.reduced and (error := _error(compiled.reduced(probe), compiled.expected)) <= tolerance:
            return Engine(network, compiled.reduced, compiled.exact, compiled.precision, error)
        return Engine(network, compiled.exact, compiled.exact, "fp32")

    def _compile(self, network: Network) -> Compiled:
        if self.name == "cuda":
            from inference.runtime.cuda import compile_cuda

            return compile_cuda(network)
        if self.name == "openvino":
            from inference.runtime.openvino_cpu import compile_openvino

            return compile_openvino(network, self._cache)
        from inference.runtime.reference import compile_reference

        return compile_reference(network)


def _cuda_obstacle() -> str:
    import torch

    if torch.version.cuda is None:
        return "this build of torch has no CUDA; run packaging/start.py again to install one that has"
    if not torch.cuda.is_available():
        return f"torch finds no GPU with a driver for CUDA {torch.version.cuda}; update the NVIDIA driver"
    try:  # a card that the build has no kernels for is "available" all the same
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device="cuda").add(1).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        return f"torch {torch.__version__} cannot run on it ({cause}); packaging/start.py installs a build that can"
    return ""
