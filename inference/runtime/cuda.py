"""An NVIDIA GPU: float16, channels-last, replayed as a CUDA graph. No Triton, so it suits Windows."""

import copy

import torch
from torch import nn

from acquisition.images import Image
from inference.geometry import Array
from inference.layers import fold_batch_norms
from inference.runtime.network import Compiled, Network
from inference.runtime.reference import plain_runner


class GraphRunner:
    """At batch 1 a network's time goes on launching kernels. A graph launches them all at once."""

    @torch.no_grad()
    def __init__(self, module: nn.Module, probe: Image, dtype: torch.dtype) -> None:
        self._module = copy.deepcopy(module).to("cuda", dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._host_input = torch.from_numpy(probe)[None].pin_memory()
        self._input = self._host_input.cuda()
        self._graph = torch.cuda.CUDAGraph()
        # TF32 would make the exact runner no more exact than the float16 one.
        with torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=False):
            # cuDNN picks its kernels in the first calls, which must be on a side stream and not captured.
            side = torch.cuda.Stream()
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                for _ in range(3):
                    self._module(self._input)
            torch.cuda.current_stream().wait_stream(side)
            with torch.cuda.graph(self._graph):
                self._output = self._module(self._input)[0].float().contiguous()
        self._host_output = torch.empty(self._output.shape, pin_memory=True)

    def __call__(self, picture: Image) -> Array:
        self._host_input[0].numpy()[...] = picture
        self._input.copy_(self._host_input, non_blocking=True)
        self._graph.replay()
        self._host_output.copy_(self._output, non_blocking=True)
        torch.cuda.current_stream().synchronize()
        return self._host_output.numpy().copy()


def compile_cuda(network: Network) -> Compiled:
    module, probe = fold_batch_norms(network.module()), network.probe()
    exact, reduced = (GraphRunner(module, probe, dtype) for dtype in (torch.float32, torch.float16))
    return Compiled(plain_runner(module)(probe), exact, reduced, "fp16")
