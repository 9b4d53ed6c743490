from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from inference.checks import Box
from inference.locate.settings import CropSettings
from inference.training.settings import Schedule

VAR_MNDR_FILE = "var-mndr.safetensors"
MEMORY_FILE = "memory.safetensors"
SPOTS_FILE = "good-spots.safetensors"

Fusion: TypeAlias = Literal["soft", "worst"]  # of two models' scores: a soft maximum, or the maximum

QUICK_SCHEDULE = Schedule("muon", learning_rate=4e-3, weight_decay=0.5, batch=4, gpu_batch=8)
PAPER_SCHEDULE = Schedule("adam", learning_rate=1e-4, weight_decay=0, batch=8, epochs=750, warm_up=0, decay=0)


@dataclass(frozen=True)
class Calibration:
    """What a model gives for good parts that it did not learn from."""

    score_mean: float = 0.0
    score_spread: float = 1.0
    mask_threshold: float = 1.0  # μ + 3σ of their pixels; it draws the mask and decides nothing
    area_mean: float | None = None  # of the score over the worst sixteenth of the crop; None scores the peak alone

    def __post_init__(self) -> None:
        if not (self.score_spread > 0 and self.mask_threshold > 0):
            raise ValueError("score_spread and mask_threshold must be above 0")


@dataclass(frozen=True)
class VarMndrSettings:
    size: Literal["compact", "full"] = "compact"
    kan: bool = True
    calibration: Calibration = Calibration()


@dataclass(frozen=True)
class MemorySettings:
    """The defaults are those of recipes that name none."""

    directions: int = 10  # the ways in which good parts may differ at each patch
    calibration: Calibration = Calibration()
    features: Literal["plain", "root"] = "plain"  # the square root keeps a strong edge from outweighing a faint mark
    width: int = 384  # of the whitened features
    good_examples: int = 0  # corrections: each adds a direction at every patch
    bad_patterns: int = 0  # corrections: each is looked for at every patch
    integer: bool = False  # the backbone was rounded to 8 bits before the bank was filled


NEW_MEMORY = MemorySettings(directions=16, features="root", width=128, integer=True)


@dataclass(frozen=True)
class Zone:
    """A place on the part that is judged more loosely, or not at all."""

    box: tuple[float, float, float, float]  # left, top, right, bottom, as shares of the upright crop
    slack: float | None = None  # taken off the score there; None ignores the zone

    def __post_init__(self) -> None:
        left, top, right, bottom = self.box
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1 and (self.slack or 0) >= 0):
            raise ValueError("a zone is left, top, right, bottom from 0 to 1, and its slack is not negative")


@dataclass(frozen=True)
class AnomalySettings:
    crop: CropSettings
    var_mndr: VarMndrSettings | None = None
    memory: MemorySettings | None = None
    review: float = 0.0  # from this score up a part does not pass
    reject: float = 0.0
    zone_box: Box | None = None  # the upright crop on which the zones were drawn, if that was an earlier one
    fusion: Fusion = "soft"

    def __post_init__(self) -> None:
        if self.var_mndr is None and self.memory is None:
            raise ValueError("give var_mndr, memory or both")


@dataclass(frozen=True)
class AnomalyRules:
    """A limit that is None is the taught one."""

    review: float | None = None
    reject: float | None = None
    zones: tuple[Zone, ...] = ()

    def __post_init__(self) -> None:
        if self.review is not None and self.reject is not None and self.review > self.reject:
            raise ValueError("review must not be above reject")


@dataclass(frozen=True)
class AnomalyOptions:
    """Of one teaching."""

    backbone: Path | None  # for the part memory; None leaves that out
    keep_odd: bool = False
    false_reject_rate: float | None = None
    new_zones: bool = False  # they were given now, and are not those of the version before
