"""The training loop. Its schedule follows the share of the run that is done, so it fits any budget."""

import copy
import itertools
import math
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from inference.errors import InferenceError
from inference.parallel import map_ahead
from inference.training.checkpoint import TrainingState
from inference.training.optimisers import make_optimisers
from inference.training.settings import Job, Progress, Schedule
from resources.messages import Message

_CHECKPOINT_SECONDS = 30

Batch = TypeVar("Batch")


def _gains_by_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def fit(
    network: nn.Module,
    draw: Callable[[np.random.Generator, float], Batch],
    loss_of: Callable[[Batch], Tensor],
    schedule: Schedule,
    job: Job,
    pictures: int,
) -> int:
    """Train `network` in place and leave it on the CPU, ready to judge. Returns the steps taken.

    `draw` is also given the share of the run that is done.
    """
    device = torch.device(job.device)
    mixed = _gains_by_bfloat16(device)
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = copy.deepcopy(network) if schedule.average_weights else network
    optimisers = make_optimisers(network, schedule, torch.bfloat16 if mixed else torch.float32)
    state = TrainingState(nn.ModuleList([network, average] if schedule.average_weights else [network]), optimisers)
    if job.checkpoint is not None and job.checkpoint.exists():
        state.restore(job.checkpoint)
    steps = job.steps or (schedule.epochs and schedule.epochs * math.ceil(pictures / schedule.batch_on(job.device)))
    if not steps and job.deadline is None:
        raise ValueError("a run needs steps, epochs or a deadline")

    parameters = list(network.parameters())
    current, averaged = (
        [value for value in module.state_dict().values() if value.is_floating_point()] for module in (network, average)
    )
    started = saved = time.monotonic()
    resumed_at, smooth_loss = state.done, math.nan

    def batch_of(step: int) -> Batch:
        # A generator per step makes a resumed run draw what the whole one would have.
        return draw(np.random.default_rng([job.seed, step]), state.done)

    # A CPU that trains has no core to spare for drawing ahead.
    batches = (map_ahead if device.type == "cuda" else map)(batch_of, itertools.count(state.step))
    try:
        while state.done < 1:
            for optimiser in optimisers:
                for group in optimiser.param_groups:
                    group["lr"] = schedule.learning_rate * _rate_share(schedule, state.done)
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed, cache_enabled=False):
                loss = loss_of(next(batches))
            value = loss.item()
            if not math.isfinite(value):
                raise InferenceError(Message("diverged", "training diverged: start afresh with another --seed"))
            network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(parameters, 10, foreach=True)
            for optimiser in optimisers:
                optimiser.step()
            state.step += 1
            if average is not network:
                # The average looks back over about a twentieth of the steps so far.
                torch._foreach_lerp_(averaged, current, min(1, 20 / state.step))

            now = time.monotonic()
            by_time = 0.0
            if job.deadline is not None:
                # A resumed run takes only the share of the time that its remainder is of the whole.
                by_time = resumed_at + (now - started) / max(job.deadline - started, 1e-6)
            state.done = min(1.0, max(by_time, state.step / steps if steps else 0))
            smooth_loss = value if math.isnan(smooth_loss) else smooth_loss + 0.05 * (value - smooth_loss)
            left = (now - started) * (1 - state.done) / max(state.done - resumed_at, 1e-9)
            job.on_progress(Progress(state.step, state.done, left, smooth_loss))
            if job.checkpoint is not None and (now - saved > _CHECKPOINT_SECONDS or state.done >= 1):
                state.save(job.checkpoint)
                saved = now
    except KeyboardInterrupt:
        if job.checkpoint is not None:
            state.save(job.checkpoint)
        raise
    network.load_state_dict(average.state_dict())
    network.cpu().eval()
    return state.step


def _rate_share(schedule: Schedule, done: float) -> float:
    """Rise, hold, then fall in a straight line."""
    rising = done / schedule.warm_up if schedule.warm_up else 1
    falling = (1 - done) / schedule.decay if schedule.decay else 1
    return max(0.01, min(rising, falling, 1))
