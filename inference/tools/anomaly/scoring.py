"""From the anomaly models' maps to one map and one score, on the scale of good parts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from inference.checks import Box
from inference.errors import InferenceError
from inference.findings import Anomaly
from inference.geometry import Affine, Array, Size
from inference.locate.crops import Crop
from inference.tools.anomaly.models import AnomalyModel, Reading
from inference.tools.anomaly.settings import Calibration, Fusion, Zone
from resources.messages import Message

_MASK_SIGMAS = 3
_WHOLE = (0, 0, 1, 1)
_AREA_SHARE = 1 / 16  # of the crop
AREA_WEIGHT = 1.2  # good parts spread less in the score of an area than in that of the peak
# Few parts say little of a spread, so it is pooled with a usual one, as if that had been seen on so many parts.
_USUAL_SPREAD, _USUAL_PARTS = 0.11, 8


class Regions:
    """The crop, divided by how strictly it is judged. The first region is what no zone covers."""

    def __init__(self, zones: Sequence[Zone], size: Size, shown: Box = _WHOLE, drawn_on: Box | None = None) -> None:
        """`shown` is the crop's box on the upright part. Zones are shares of the box that they were `drawn_on`."""
        self.slack = slack = np.zeros(size[::-1], np.float32)
        (origin, end), (start, finish) = np.reshape(shown, (2, 2)), np.reshape(drawn_on or shown, (2, 2))
        for zone in zones:
            on_part = start + np.reshape(zone.box, (2, 2)) * (finish - start)
            left, top, right, bottom = np.rint((on_part - origin) / (end - origin) * size).clip(0).astype(int).ravel()
            inside = slack[top:bottom, left:right]
            np.maximum(inside, math.inf if zone.slack is None else zone.slack, out=inside)
        if slack.min() > 0:
            raise InferenceError(
                Message("zones_cover_all", "the zones cover the whole part: leave some of it to be judged")
            )
        self.slacks = np.unique(slack[np.isfinite(slack)])
        self.masks = [(slack == level).astype(np.uint8) for level in self.slacks]
        self.judged = np.isfinite(slack).astype(np.float32)

    def own_scores(self, heat: Array, reading: Reading, *, area: bool) -> Array:
        """For each region: the score of its peak, and that of its worst area."""
        peaks = [cv2.minMaxLoc(heat, mask)[1] for mask in self.masks]
        areas = [worst_area(heat, mask).mean() if area else 0 for mask in self.masks]
        scores: Array = reading.to_score(np.array([peaks, areas], np.float64).T)
        return scores

    def standard_score(self, own_scores: Array, calibration: Calibration) -> Array:
        standard: Array = (_excess(own_scores, calibration) / calibration.score_spread - self.slacks).max(axis=-1)
        return standard

    def score(self, heat: Array, reading: Reading, calibration: Calibration) -> float:
        own = self.own_scores(heat, reading, area=calibration.area_mean is not None)
        return float(self.standard_score(own, calibration))


def worst_area(heat: Array, mask: Array) -> Array:
    """The highest values, one from every 8×8 pixels. A large, faint defect has no peak, but it has these."""
    values = (heat[4::8, 4::8] * mask[4::8, 4::8]).ravel()
    count = math.ceil(_AREA_SHARE * len(values))
    return np.partition(values, -count)[-count:]


def _excess(own_scores: Array, calibration: Calibration) -> Array:
    """Over the usual good part, at the worse of the two scales."""
    excess: Array = own_scores[..., 0] - calibration.score_mean
    if calibration.area_mean is not None:
        excess = np.maximum(excess, AREA_WEIGHT * (own_scores[..., 1] - calibration.area_mean))
    return excess


def calibrate(good: Iterable[tuple[Array, Crop]], reading: Reading, regions: Regions) -> tuple[Calibration, Array]:
    """From good parts' maps: the calibration, with the mask threshold of equations 15 to 18, and their scores on it.

    It rests on medians, which a few blemished or wrong parts do not move.
    """
    rows, moments = [], np.zeros(3)
    for heat, crop in good:
        values = heat[crop.judged_mask & regions.masks[0] > 0].astype(np.float64)
        moments += values.size, values.sum(), values @ values
        rows.append(regions.own_scores(heat, reading, area=reading.by_area))
    if not moments[0]:
        raise InferenceError(
            Message("zones_cover_all", "the zones cover the whole part: leave some of it to be judged")
        )
    mean, mean_square = moments[1:] / moments[0]
    threshold = mean + _MASK_SIGMAS * math.sqrt(max(mean_square - mean**2, 0))
    scores = np.array(rows)
    peak, area = np.median(scores[:, 0], axis=0).tolist()
    calibration = Calibration(peak, 1, max(float(threshold), 1e-9), area if reading.by_area else None)
    excess = _excess(scores[:, 0], calibration)
    seen = 1.4826 * np.median(abs(excess - np.median(excess)))
    spread = (len(rows) * seen + _USUAL_PARTS * _USUAL_SPREAD * reading.scale) / (len(rows) + _USUAL_PARTS)
    calibration = replace(calibration, score_spread=float(spread))
    return calibration, regions.standard_score(scores, calibration)


def fuse(standard_scores: Sequence[float] | Sequence[Array], fusion: Fusion) -> Array:
    """Never below either model's score. A soft maximum is above both where they agree."""
    fused: Array = (np.logaddexp if fusion == "soft" else np.maximum).reduce(standard_scores, axis=0)
    return fused


def is_close_call(
    scores: Mapping[str, float], models: Sequence[AnomalyModel], limits: Iterable[float], fusion: Fusion
) -> bool:
    """Whether lower precision could have put the fused score on the wrong side of a limit."""
    least, most = fuse(
        [scores[model.reading.name] + model.precision_margin() * np.array([-1, 1]) for model in models], fusion
    )
    return any(least < limit <= most for limit in limits)


def fuse_heats(
    models: Sequence[AnomalyModel], heats: Sequence[Array], regions: Regions, from_frame: Affine, fusion: Fusion
) -> Anomaly:
    scores = {}
    total: Array = np.zeros_like(regions.judged)
    for model, heat in zip(models, heats, strict=True):
        scores[model.reading.name] = regions.score(heat, model.reading, model.calibration)
        total = cv2.scaleAdd(heat, 1 / model.calibration.mask_threshold / len(models), total)
    return Anomaly(float(fuse(list(scores.values()), fusion)), scores, total * regions.judged, from_frame)
