"""On a GPU, a step of networks this small goes on launching kernels. A CUDA graph launches them all at once."""

from collections.abc import Callable
from typing import TypeAlias, cast

import torch
from torch import Tensor, nn

Forward: TypeAlias = Callable[..., tuple[Tensor, ...]]


class _Pass(nn.Module):
    """torch finds the weights to differentiate by way of a module."""

    def __init__(self, network: nn.Module, forward: Forward) -> None:
        super().__init__()
        self.network, self.forward = network, forward


def replayed(network: nn.Module, forward: Forward) -> Forward:
    """`forward` and its backward pass, recorded once for each shape. It must read nothing back from the device."""
    graphs: dict[torch.Size, Forward] = {}

    def run(*inputs: Tensor) -> tuple[Tensor, ...]:
        if not inputs[0].is_cuda:
            return forward(*inputs)
        if (shape := inputs[0].shape) not in graphs:
            samples = tuple(one.clone() for one in inputs)
            graphs[shape] = cast(Forward, torch.cuda.make_graphed_callables(_Pass(network, forward), samples))
        return graphs[shape](*inputs)

    return run
