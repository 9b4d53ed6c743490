"""What teaching and training share: the order, the time budget and the checkpoint."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Protocol

from app.core.home import Home
from app.recipes.recipe import TrainingInfo
from inference.runtime.engine import Runtime
from inference.tools.teaching import Narrator
from inference.training.settings import Job, Progress
from resources.messages import Message


class Reporter(Narrator, Protocol):
    def made(self, version: str) -> None: ...

    def training(self, doing: str) -> AbstractContextManager[Callable[[Progress], None]]: ...


@dataclass(frozen=True, kw_only=True)
class Order:
    recipe: str  # NAME builds on the active version, and NAME@N on that one
    started: float  # on time.monotonic()
    view: str | None = None  # None: the recipe's only one
    minutes: float | None = None
    steps: int | None = None
    preset: Literal["quick", "paper"] = "quick"
    seed: int = 0
    fresh: bool = False
    activate: bool | None = None  # None: unless it is worse than the active version

    @property
    def name(self) -> str:
        return self.recipe.partition("@")[0]

    def info(self, pictures: int, held_out: int, steps: int) -> TrainingInfo:
        finished = datetime.now(UTC).isoformat(timespec="seconds")
        return TrainingInfo(finished=finished, pictures=pictures, held_out=held_out, steps=steps, seed=self.seed)

    def deadline(self, finishing_seconds: float) -> float | None:
        """Of the training. The seconds are kept back for what follows it, but never more than half the time."""
        if self.minutes is None:
            return None
        return self.started + self.minutes * 60 - min(finishing_seconds, self.minutes * 30)


def checkpoint_path(home: Home, order: Order, model: str, identity: object) -> Path:
    """A run is resumed only by the same command on the same pictures. Other runs of this model are dropped."""
    facts = (identity, order.minutes, order.steps, order.preset, order.seed)
    path = (
        home.checkpoints / order.name / model / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}.safetensors"
    )
    for other in path.parent.glob("*"):
        if order.fresh or other != path:
            other.unlink()
    return path


@contextmanager
def training_job(
    order: Order, checkpoint: Path, deadline: float | None, runtime: Runtime, reporter: Reporter, doing: str
) -> Iterator[Job]:
    if checkpoint.exists():
        reporter.say(Message("resuming", "Resuming the interrupted run. Give --fresh to start again."))
    with reporter.training(doing) as on_progress:
        yield Job(order.seed, deadline, order.steps, checkpoint, on_progress, runtime.device or "cpu")
