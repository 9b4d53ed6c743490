"""Plain torch on the CPU in float32: the reference that the other runtimes are checked against."""

import torch
from torch import nn

from acquisition.images import Image
from inference.geometry import Array
from inference.layers import fold_batch_norms
from inference.runtime.network import Compiled, Network, Runner


def plain_runner(module: nn.Module) -> Runner:
    @torch.inference_mode()
    def run(picture: Image) -> Array:
        output: Array = module(torch.from_numpy(picture)[None])[0].numpy()
        return output

    return run


def compile_reference(network: Network) -> Compiled:
    run = plain_runner(fold_batch_norms(network.module()))
    return Compiled(run(network.probe()), run)
