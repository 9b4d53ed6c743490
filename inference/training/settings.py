from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Schedule:
    optimiser: Literal["muon", "adam", "sgd"]
    learning_rate: float
    weight_decay: float
    batch: int
    epochs: int | None = None  # None: as many as the time allows
    warm_up: float = 0.03  # shares of the run
    decay: float = 0.7
    average_weights: bool = False
    gpu_batch: int | None = None  # a GPU takes hardly longer over it

    def batch_on(self, device: str) -> int:
        return self.gpu_batch if self.gpu_batch and device == "cuda" else self.batch


@dataclass(frozen=True)
class Progress:
    step: int
    done: float  # 0 to 1
    seconds_left: float
    loss: float


@dataclass(frozen=True)
class Job:
    """One run of training. It ends at its last step or at its deadline, whichever comes first."""

    seed: int = 0
    deadline: float | None = None  # on time.monotonic()
    steps: int | None = None
    checkpoint: Path | None = None  # resumed from if it exists
    on_progress: Callable[[Progress], None] = lambda _: None
    device: str = "cpu"
