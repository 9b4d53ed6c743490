"""How much a small sample can support."""

import math

import numpy as np

from inference.geometry import Array

_TAIL = 0.025  # each side of a 95% interval


def rate_bounds(hits: int, count: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval for a share."""
    return 1 - _upper_bound(count - hits, count), _upper_bound(hits, count)


def _upper_bound(hits: int, count: int) -> float:
    if hits >= count:
        return 1.0
    fewer = np.arange(hits + 1)
    log_ways = np.concatenate([[0], np.log((count - fewer[1:] + 1) / fewer[1:]).cumsum()])
    low, high = 0.0, 1.0
    for _ in range(40):
        rate = (low + high) / 2
        chance = np.exp(log_ways + fewer * math.log(rate) + (count - fewer) * math.log1p(-rate)).sum()
        low, high = (rate, high) if chance > _TAIL else (low, rate)
    return high


def auroc_bounds(good: Array, defective: Array, draws: int = 1000) -> tuple[float, float]:
    """A 95% bootstrap interval, resampling good and defective parts apart."""
    rng = np.random.default_rng(0)
    values = []
    for _ in range(draws):
        ranked, bad = np.sort(rng.choice(good, len(good))), rng.choice(defective, len(defective))
        values.append((ranked.searchsorted(bad, "left") + ranked.searchsorted(bad, "right")).mean() / (2 * len(good)))
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    return float(low), float(high)
