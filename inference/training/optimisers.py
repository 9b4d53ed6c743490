"""The papers' optimisers, and Muon, which gets much further in the few steps that a CPU has time for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from inference.training.settings import Schedule


class Muon(torch.optim.Optimizer):
    """Momentum with each update made orthogonal (Jordan et al., 2024).

    torch's own takes no convolution kernels, and works in bfloat16 even where that is emulated.
    """

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        # Views, in channels-last. Each step below is one call for all kernels, as a GPU's time goes on the calls.
        kernels = [kernel.permute(0, 2, 3, 1) for kernel in group["params"]]
        gradients = [kernel.grad.permute(0, 2, 3, 1).flatten(1) for kernel in group["params"]]
        for kernel, gradient in zip(group["params"], gradients, strict=True):
            if not self.state[kernel]:
                self.state[kernel]["momentum"] = torch.zeros_like(gradient)
        momenta = [self.state[kernel]["momentum"] for kernel in group["params"]]
        torch._foreach_lerp_(momenta, gradients, 0.1)
        torch._foreach_lerp_(gradients, momenta, 0.9)
        torch._foreach_mul_(kernels, 1 - group["lr"] * group["weight_decay"])
        alike: dict[torch.Size, list[int]] = defaultdict(list)
        for index, gradient in enumerate(gradients):
            alike[gradient.shape].append(index)
        for shape, members in alike.items():
            updates = _orthogonalise(torch.stack([gradients[index] for index in members]).to(self._dtype)).float()
            rate = group["lr"] * 0.2 * max(shape) ** 0.5  # as large as Adam's, so one rate serves both
            changed = [kernels[index] for index in members]
            steps = [update.reshape(kernel.shape) for kernel, update in zip(changed, updates, strict=True)]
            torch._foreach_sub_(changed, steps, alpha=rate)


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Newton-Schulz iterations that push every singular value towards 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def make_optimisers(network: nn.Module, schedule: Schedule, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    rate, decay = schedule.learning_rate, schedule.weight_decay
    learned = [weights for weights in network.parameters() if weights.requires_grad]

    def groups(parameters: list[nn.Parameter]) -> list[dict[str, Any]]:
        return [
            {"params": [weights for weights in parameters if weights.ndim > 1], "weight_decay": decay},
            {"params": [weights for weights in parameters if weights.ndim == 1], "weight_decay": 0},
        ]

    if schedule.optimiser == "sgd":
        return [torch.optim.SGD(groups(learned), rate, momentum=0.937, nesterov=True)]
    if schedule.optimiser == "adam":
        return [torch.optim.AdamW(groups(learned), rate, fused=True)]

    def mixes_channels(weights: Tensor) -> bool:
        return weights.ndim == 4 and weights.shape[0] >= 8 and weights.shape[1] > 1

    rest = [weights for weights in learned if not mixes_channels(weights)]
    return [
        Muon(filter(mixes_channels, learned), rate, decay, dtype),
        torch.optim.AdamW(groups(rest), rate, betas=(0.9, 0.99), fused=True),
    ]
