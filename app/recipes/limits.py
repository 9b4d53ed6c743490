"""Limits from good parts alone."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np

from app.recipes.recipe import Limits, Usual
from inference.findings import Findings
from inference.geometry import Array, Point

_USUAL_RATE, _MOST_RATE = 0.02, 0.08

# The least margin beyond what good parts showed. Sizes: a share of the usual value. Colour: points.
_SIZE_MARGINS = {"area": 0.05, "width": 0.03, "height": 0.03, "perimeter": 0.06}
_COLOUR_MARGINS = {"redness": 3.0, "blueness": 3.0}
# Light and focus vary in proportion, so their margin is a factor.
_LOOK_FACTORS = {"brightness": 1.3, "contrast": 1.4, "sharpness": 1.5}


def anomaly_limits(good_scores: Array, false_reject_rate: float | None) -> Limits:
    """`review` fails that share of good parts, and `reject` a tenth as many.

    With no share given it is 2% where good parts are alike. Where some have blemishes, a limit that
    let those pass would let real defects pass too, so it follows the bulk and may fail up to 8%.
    Nor is it raised past every good part for the doubt in a small sample: doubt is not a pass.
    """
    rate = false_reject_rate or _USUAL_RATE
    review = _exceeded_by(good_scores, rate)
    reject = max(_exceeded_by(good_scores, rate / 10), review + 0.5)
    if false_reject_rate is None:
        middle = np.median(good_scores)
        bulk = middle + _normal_reach(rate, len(good_scores)) * 1.4826 * np.median(abs(good_scores - middle))
        review = min(review, max(float(bulk), _exceeded_by(good_scores, _MOST_RATE)))
        if 1 / (len(good_scores) + 1) <= _MOST_RATE:  # the chance that a new part scores higher than all of these
            review = min(review, float(good_scores.max()) + 0.001)
    return Limits(review=round(review, 3), reject=round(reject, 3))


def _exceeded_by(scores: Array, rate: float) -> float:
    """The score that this share of new parts will reach.

    A sample too small to show so rare a score is extended by a normal curve, or by an exponential
    tail on its top quarter, whichever reaches further.
    """
    rank = math.ceil((len(scores) + 1) * (1 - rate))
    if rank < len(scores):
        return float(np.sort(scores)[rank - 1])
    normal = scores.mean() + _normal_reach(rate, len(scores)) * scores.std(ddof=1)
    foot = np.quantile(scores, 0.75)
    tail = foot + (scores[scores >= foot] - foot).mean() * math.log(0.25 / rate)
    return float(max(normal, tail))


def _normal_reach(rate: float, count: int) -> float:
    """In standard deviations, widened for the doubt in a sample's own mean and spread."""
    z = NormalDist().inv_cdf(1 - rate)
    return (z + (z**3 + z) / (4 * (count - 1))) * math.sqrt(1 + 1 / count)


def measurement_ranges(measured: Sequence[Mapping[str, float]]) -> dict[str, tuple[float, float]]:
    """Wide enough that good parts all but never fail: these catch the wrong part and the bad picture."""
    ranges = {}
    for name in measured[0]:
        values = np.array([part[name] for part in measured])
        low, high, spread = values.min(), values.max(), values.std()
        if name in _LOOK_FACTORS:
            low, high = low / _LOOK_FACTORS[name], high * _LOOK_FACTORS[name] + 1
        elif name == "outline_deviation":
            low, high = 0, high + max(2 * spread, 0.02 * math.sqrt(measured[0]["area"]))
        elif name in _SIZE_MARGINS or name in _COLOUR_MARGINS:
            margin = max(2 * spread, _COLOUR_MARGINS.get(name) or _SIZE_MARGINS[name] * np.median(values))
            low, high = low - margin, high + margin
        elif name == "edge_contact":
            low = 0
        ranges[name] = (round(float(low), 2), round(float(high), 2))
    return ranges


def baseline(parts: Sequence[tuple[Mapping[str, float], Point | None]]) -> dict[str, Usual]:
    """From each good part's measurements and centre."""
    watched = [Findings(measurements=dict(measured), centre=centre).watched() for measured, centre in parts]
    columns = {name: np.array([part[name] for part in watched]) for name in watched[0]}
    # A median wanders more where values are spread evenly, as positions are, than their deviation alone says.
    return {
        name: Usual(
            median=round(float(np.median(values)), 3),
            spread=round(max(values.std(), 1.4826 * np.median(abs(values - np.median(values)))), 3),
            parts=len(values),
        )
        for name, values in columns.items()
    }


def plainly_odd(measured: Sequence[Mapping[str, float]]) -> dict[int, str]:
    """The places of the pictures that fail the ranges set by the others, each with a measurement that it fails."""
    table = np.array([list(part.values()) for part in measured])
    deviations = abs(table - np.median(table, axis=0))
    # Eight median deviations are 5.4 standard ones.
    usual = (deviations <= 8 * np.median(deviations, axis=0) + 1e-9).all(axis=1)
    if usual.mean() < 0.8:  # so many are a second kind of picture, not a mistake
        usual = np.array([part.get("parts", 1) == 1 for part in measured])
    if not usual.any():
        return dict.fromkeys(range(len(measured)), "parts")
    ranges = measurement_ranges([part for part, kept in zip(measured, usual, strict=True) if kept])
    return {
        place: name
        for place, part in enumerate(measured)
        for name, (low, high) in reversed(ranges.items())
        if not low - 0.005 <= part[name] <= high + 0.005
    }
