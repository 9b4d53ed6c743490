from dataclasses import dataclass
from typing import Literal

from inference.body.settings import View
from inference.training.settings import Schedule

VAR_MNDR_FILE = "var-mndr.safetensors"

QUICK_SCHEDULE = Schedule("muon", learning_rate=4e-3, weight_decay=0.05, batch=4)
PAPER_SCHEDULE = Schedule("adam", learning_rate=1e-4, weight_decay=0, batch=8, epochs=750, warm_up=0, decay=0)


@dataclass(frozen=True)
class Calibration:
    """What a model gives for good parts that it did not learn from."""

    score_mean: float = 0.0
    score_spread: float = 1.0
    mask_threshold: float = 1.0  # μ + 3σ of their pixels; it draws the mask and decides nothing


@dataclass(frozen=True)
class VarMndrSettings:
    size: Literal["compact", "full"] = "compact"
    kan: bool = True
    calibration: Calibration = Calibration()


@dataclass(frozen=True)
class AnomalySettings:
    view: View
    var_mndr: VarMndrSettings | None = None
