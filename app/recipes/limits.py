"""Limits from good parts alone."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np

from app.recipes.recipe import Limits
from inference.geometry import Array

# The least margin beyond what good parts showed. Sizes: a share of the usual value. Colour: points.
_SIZE_MARGINS = {"area": 0.05, "width": 0.03, "height": 0.03, "perimeter": 0.06}
_COLOUR_MARGINS = {"redness": 3.0, "blueness": 3.0}
# Light and focus vary in proportion, so their margin is a factor.
_LOOK_FACTORS = {"brightness": 1.3, "contrast": 1.4, "sharpness": 1.5}


def anomaly_limits(good_scores: Array, false_reject_rate: float) -> Limits:
    """`review` fails that share of good parts, and `reject` a tenth as many.

    A sample too small to show so rare a score is extended by a normal curve, widened for the doubt in
    its own mean and spread, or by an exponential tail on its top quarter, whichever reaches further.
    """
    count = len(good_scores)

    def limit(rate: float) -> float:
        rank = math.ceil((count + 1) * (1 - rate))
        if rank < count:
            return float(np.sort(good_scores)[rank - 1])
        z = NormalDist().inv_cdf(1 - rate)
        student = z + (z**3 + z) / (4 * (count - 1))
        normal = good_scores.mean() + student * math.sqrt(1 + 1 / count) * good_scores.std(ddof=1)
        foot = np.quantile(good_scores, 0.75)
        tail = foot + (good_scores[good_scores >= foot] - foot).mean() * math.log(0.25 / rate)
        return float(max(normal, tail))

    review = limit(false_reject_rate)
    return Limits(review=round(review, 3), reject=round(max(limit(false_reject_rate / 10), review + 0.5), 3))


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
