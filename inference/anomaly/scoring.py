"""From the anomaly networks' outputs to one map and one score. Importing this does not import torch."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from acquisition.images import Image
from inference.anomaly.settings import VAR_MNDR_FILE, AnomalySettings, Calibration, VarMndrSettings
from inference.body.views import Crop
from inference.errors import InferenceError
from inference.findings import Anomaly
from inference.geometry import Array, Size
from inference.runtime.engine import Engine, Runtime
from inference.runtime.network import Network

if TYPE_CHECKING:
    from torch import nn

_MASK_SIGMAS = 3
_CLOSE_CALL = 0.25  # standard deviations of good parts' scores


@dataclass(frozen=True, slots=True)
class Reading:
    """One model's own map, which is never negative, and its own score."""

    heat: Array
    score: float


@dataclass(frozen=True)
class AnomalyModel:
    engine: Engine
    interpret: Callable[[Array, Image], Reading]
    calibration: Calibration

    def read(self, crop: Crop, *, exact: bool) -> Reading:
        output = (self.engine.exact if exact else self.engine.fast)(crop.pixels)
        if not np.isfinite(output).all():
            raise InferenceError("the anomaly score is not a number")
        return self.interpret(output, crop.judged_mask)


def load_var_mndr(settings: VarMndrSettings, view_size: Size, folder: Path, runtime: Runtime) -> AnomalyModel:
    def build() -> "nn.Module":
        from inference.anomaly.var_mndr.network import VarMndr

        return VarMndr(settings, view_size)

    return AnomalyModel(runtime.load(Network(folder / VAR_MNDR_FILE, build)), read_logits, settings.calibration)


def load_models(settings: AnomalySettings, folder: Path, runtime: Runtime) -> list[AnomalyModel]:
    models = []
    if settings.var_mndr is not None:
        models.append(load_var_mndr(settings.var_mndr, settings.view.size, folder, runtime))
    return models


def read_logits(logits: Array, judged_mask: Image) -> Reading:
    """The 9×9 mean of the defect probability, and the log-odds of its peak.

    One hot pixel is noise, so the peak is taken after the mean. Log-odds do not saturate, and good
    parts' scores spread evenly enough in them for a limit to be estimated.
    """
    probability = 1 / (1 + cv2.exp(-logits.clip(-40, 40)))
    heat = cv2.copyTo(cv2.blur(probability, (9, 9)), judged_mask, np.zeros_like(probability))
    peak = min(max(float(heat.max()), 1e-12), 1 - 1e-7)
    return Reading(heat, math.log(peak / (1 - peak)))


def calibrate(good: Iterable[tuple[Reading, Crop]]) -> tuple[Calibration, Array]:
    """The calibration, with the mask threshold of equations 15 to 18, and the parts' scores on it."""
    scores, moments = [], np.zeros(3)
    for reading, crop in good:
        values = reading.heat[crop.judged_mask > 0].astype(np.float64)
        moments += values.size, values.sum(), values @ values
        scores.append(reading.score)
    mean, mean_square = moments[1:] / moments[0]
    threshold = mean + _MASK_SIGMAS * math.sqrt(max(mean_square - mean**2, 0))
    calibration = Calibration(
        float(np.mean(scores)), max(float(np.std(scores, ddof=1)), 1e-3), max(float(threshold), 1e-9)
    )
    return calibration, (np.array(scores) - calibration.score_mean) / calibration.score_spread


def fuse(standard_scores: Sequence[float] | Sequence[Array]) -> Array:
    """The worst of the models' scores: what one of them sees, the other cannot talk away."""
    fused: Array = np.max(standard_scores, axis=0)
    return fused


def judge_anomaly(models: Sequence[AnomalyModel], crop: Crop, limits: Sequence[float]) -> Anomaly:
    """A score close to one of `limits` is taken again in float32, so that precision decides no verdict."""
    heats, scores = [], []
    for model in models:
        scale = model.calibration
        for exact in (False, True):
            reading = model.read(crop, exact=exact)
            score = (reading.score - scale.score_mean) / scale.score_spread
            if model.engine.fast is model.engine.exact or all(abs(score - limit) > _CLOSE_CALL for limit in limits):
                break
        heats.append(reading.heat * (1 / scale.mask_threshold / len(models)))
        scores.append(score)
    return Anomaly(float(fuse(scores)), sum(heats[1:], heats[0]), crop.from_frame)
