"""Limits from good parts alone."""

import math
from statistics import NormalDist

import numpy as np

from inference.geometry import Array

_REACH, _SECOND_REACH = 1.7, 4.7  # standard deviations
# Logarithms of how much further from the memory a part is than the usual good one: dust, and the faintest defects.
_HARMLESS, _FAINTEST_DEFECT = 0.17, 0.29
_MOST_FAILED = 0.12
_REJECT_RATE = 0.002
_FULL_TRUST = 35  # good parts


def anomaly_limits(good_scores: Array, false_reject_rate: float | None, spread: float | None) -> tuple[float, float]:
    """`review` fails that share of good parts, and `reject` a tenth as many.

    With no share given, `review` follows the bulk of the good parts and not their tail, where the blemished ones are.
    Given the memory's `spread`, it also stays under the faintest real defects, unless that would fail too many.
    """
    if false_reject_rate:
        review = _exceeded_by(good_scores, false_reject_rate)
    else:
        middle = float(np.median(good_scores))
        reach = min(max(_REACH, _HARMLESS / spread), _FAINTEST_DEFECT / spread) if spread else _REACH
        bulk = max(reach, float(np.quantile(good_scores, 1 - _MOST_FAILED)) - middle if _trusted(good_scores) else 0)
        review = middle + bulk * trust(len(good_scores))
    reject = max(_exceeded_by(good_scores, false_reject_rate / 10 if false_reject_rate else _REJECT_RATE), review + 0.5)
    return round(review, 3), round(reject, 3)


def trust(count: int) -> float:
    """The share of the usual margin that so many parts earn. A coarse model hides defects: doubt goes to review."""
    return float(np.interp(math.log(count), np.log([10, _FULL_TRUST]), [0.05, 1]))


def second_opinion_limit(good_scores: Array, false_reject_rate: float | None) -> float:
    """For a model that is there to catch what the first misses. It fails no more good parts than the first may."""
    usual = max(_SECOND_REACH, float(np.quantile(good_scores, 0.97)) + 2)
    return max(usual, _exceeded_by(good_scores, false_reject_rate)) if false_reject_rate else usual


def _trusted(scores: Array) -> bool:
    return len(scores) * _MOST_FAILED >= 4  # in fewer, one or two odd parts would set the limit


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
