"""Loading the anomaly models, and reading their outputs as maps. Importing this does not import torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from acquisition.images import Image
from inference.errors import InferenceError
from inference.geometry import Array, Size, size_of
from inference.locate.crops import Crop
from inference.runtime.engine import Engine, Runtime
from inference.runtime.network import Network
from inference.tools.anomaly.settings import (
    MEMORY_FILE,
    VAR_MNDR_FILE,
    AnomalySettings,
    Calibration,
    MemorySettings,
    VarMndrSettings,
)
from resources.messages import Message

if TYPE_CHECKING:
    from torch import Tensor, nn

NOT_A_NUMBER = Message("score_not_a_number", "the anomaly score is not a number")
SMOOTHING = 9  # pixels each way, of Var-MNDR's map: one hot pixel is noise
_INT8_MARGIN = 0.1  # as `Reading.precision_margin`, for the memory's score


@dataclass(frozen=True)
class Reading:
    """How to read a model. Both scores are logarithms, in which good parts spread evenly enough to set a limit."""

    name: str
    to_heat: Callable[[Array, Size], Array]  # a map of the crop's size that is never negative
    to_heat_on_device: Callable[["Tensor", Size], "Tensor"]
    to_score: Callable[[Any], Any]  # from the map's peak, or from each of its pixels
    precision_margin: float  # twice the most by which lower precision was seen to move that score
    by_area: bool = False  # a new recipe also scores the map's worst area
    scale: float = 1  # how widely good parts usually spread in the score, against the memory's

    def heat(self, output: Array, judged_mask: Image) -> Array:
        return masked(self.to_heat(output, size_of(judged_mask)), judged_mask)


def masked(heat: Array, judged_mask: Image) -> Array:
    if not np.isfinite(heat).all():
        raise InferenceError(NOT_A_NUMBER)
    return cv2.copyTo(heat, judged_mask)


def _mean_probability(logits: Array, _: Size) -> Array:
    if not np.isfinite(logits).all():
        raise InferenceError(NOT_A_NUMBER)
    return cv2.blur(1 / (1 + cv2.exp(-logits.clip(-40, 40))), (SMOOTHING, SMOOTHING))


def _mean_probability_on_device(logits: "Tensor", _: Size) -> "Tensor":
    from torch.nn import functional

    maps = logits.float()[:, None]
    # Nought times infinity is not a number: an overflow must not come out as a plain probability.
    probability = maps.clamp(-40, 40).sigmoid() + 0 * maps
    return functional.avg_pool2d(functional.pad(probability, [SMOOTHING // 2] * 4, mode="reflect"), SMOOTHING, 1)[:, 0]


def _resize_on_device(distances: "Tensor", size: Size) -> "Tensor":
    from torch.nn import functional

    return functional.interpolate(distances.float()[:, None], size[::-1], mode="bilinear")[:, 0]


def _log(value: Any) -> Any:
    return np.log(np.maximum(value, 1e-12))


def _log_odds(probability: Any) -> Any:
    return _log(probability) - np.log(np.maximum(1 - probability, 1e-7))


VAR_MNDR = Reading(
    "var_mndr", _mean_probability, _mean_probability_on_device, _log_odds, precision_margin=0.26, scale=8
)
MEMORY = Reading("memory", cv2.resize, _resize_on_device, _log, precision_margin=0.04, by_area=True)


@dataclass(frozen=True)
class AnomalyModel:
    reading: Reading
    engine: Engine
    calibration: Calibration

    def precision_margin(self) -> float:
        """How far lower precision may move the score, in standard deviations of good parts."""
        margin = max(self.reading.precision_margin, 2 * self.engine.error)
        if self.engine.precision == "int8":
            margin = _INT8_MARGIN
        return self.engine.reduced * margin / self.calibration.score_spread

    def exact_heat(self, crop: Crop) -> Array:
        return self.reading.heat(self.engine.exact(crop.pixels), crop.judged_mask)


def var_mndr_network(settings: VarMndrSettings, crop_size: Size, folder: Path) -> Network:
    def build() -> "nn.Module":
        from inference.tools.anomaly.var_mndr.network import VarMndr

        return VarMndr(settings, crop_size)

    return Network(folder / VAR_MNDR_FILE, build)


def load_var_mndr(settings: VarMndrSettings, crop_size: Size, folder: Path, runtime: Runtime) -> AnomalyModel:
    return AnomalyModel(VAR_MNDR, runtime.load(var_mndr_network(settings, crop_size, folder)), settings.calibration)


def load_memory(settings: MemorySettings, crop_size: Size, folder: Path, runtime: Runtime) -> AnomalyModel:
    def build() -> "nn.Module":
        from inference.tools.anomaly.memory.network import PartMemory

        return PartMemory(settings, crop_size)

    return AnomalyModel(
        MEMORY, runtime.load(Network(folder / MEMORY_FILE, build, settings.integer)), settings.calibration
    )


def load_models(settings: AnomalySettings, folder: Path, runtime: Runtime) -> list[AnomalyModel]:
    size = settings.crop.size
    memory = [load_memory(settings.memory, size, folder, runtime)] if settings.memory else []
    return memory + ([load_var_mndr(settings.var_mndr, size, folder, runtime)] if settings.var_mndr else [])
