"""One network on an NVIDIA GPU, in eager torch: for teaching, and for choosing its precision."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from acquisition.images import Image
from inference.errors import DeviceError
from inference.geometry import Array
from inference.layers import fold_batch_norms
from inference.runtime.network import Compiled, Network, Runner
from inference.runtime.reference import plain_runner
from resources.messages import Message


@contextmanager
def gpu_failures() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # running out of memory is one
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise DeviceError(
            Message(
                "gpu_failed", "the GPU failed ({cause}): restart the station, or use --runtime openvino", cause=cause
            )
        ) from error


def placed(module: nn.Module, device: str, dtype: torch.dtype) -> nn.Module:
    """A copy in `dtype`, but for any part that says it `needs_float32`."""
    moved: nn.Module = copy.deepcopy(module).to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    for name, part in module.named_modules():
        if getattr(part, "needs_float32", False):
            exact = copy.deepcopy(part).to(device)
            exact.register_forward_pre_hook(lambda _, inputs: tuple(one.float() for one in inputs))
            moved.set_submodule(name, exact)
    return moved


def compile_cuda(network: Network) -> Compiled:
    # TF32 would make the exact runner no more exact than the float16 one.
    torch.backends.cudnn.allow_tf32, torch.backends.cudnn.benchmark = False, True
    module = fold_batch_norms(network.module())
    with gpu_failures():
        exact, reduced = (_runner(placed(module, "cuda", dtype)) for dtype in (torch.float32, torch.float16))
    return Compiled(plain_runner(module)(network.probe()), exact, reduced, "fp16")


def _runner(module: nn.Module) -> Runner:
    @torch.inference_mode()
    def run(picture: Image) -> Array:
        with gpu_failures():
            output: Array = module(torch.from_numpy(picture)[None].cuda())[0].float().cpu().numpy()
        return output

    return run
