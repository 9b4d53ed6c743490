import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.anomaly.models import MEMORY, AnomalyModel
from inference.anomaly.scoring import Regions, fuse, judge_anomaly
from inference.anomaly.settings import Calibration, Zone
from inference.body.views import Crop
from inference.errors import InferenceError
from inference.runtime.engine import Engine

EVERYWHERE = np.full((8, 8), 255, np.uint8)
CROP = Crop(np.zeros((8, 8, 3), np.uint8), None, EVERYWHERE, EVERYWHERE)


def scoring(fast, exact=None, zones=(), limits=()):
    """The anomaly of a model whose bottom rows have these scores, and whose other rows score 0."""

    def runner(score):
        return lambda _: np.exp(np.repeat(np.float32([0, score]), 32)).reshape(8, 8)

    model = AnomalyModel(MEMORY, Engine(runner(fast), runner(exact or fast), "bf16"), Calibration())
    return judge_anomaly([model], CROP, Regions(zones, (8, 8)), limits)


@pytest.mark.parametrize(("limit", "expected"), [(2.0, 2.05), (5.0, 1.95)])
def test_a_close_call_is_settled_in_full_precision(limit, expected):
    assert scoring(1.95, 2.05, limits=[limit]).score == pytest.approx(expected)


@pytest.mark.parametrize(("slack", "expected"), [(None, 0), (2, 3), (9, 0)])
def test_a_zone_is_ignored_or_judged_more_loosely(slack, expected):
    anomaly = scoring(5, zones=[Zone((0, 0.5, 1, 1), slack)])
    assert anomaly.score == pytest.approx(expected)
    assert anomaly.heat[4:].any() == (slack is not None)


def test_zones_cannot_cover_everything():
    with pytest.raises(InferenceError, match="whole part"):
        scoring(5, zones=[Zone((0, 0, 1, 1))])


def test_a_map_that_is_not_a_number_is_no_score():
    with pytest.raises(InferenceError, match="not a number"):
        scoring(math.nan)


@given(st.floats(-50, 50), st.floats(-50, 50))
def test_neither_model_talks_away_what_the_other_sees(first, second):
    assert max(first, second) <= fuse([first, second]) <= max(first, second) + 0.7
