import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.findings import Defect
from inference.metrics import BoxScores, PixelScores, Ranking
from inference.statistics import auroc_bounds, rate_bounds

scores = st.lists(st.integers(0, 9), min_size=1, max_size=20)


@given(scores, scores, st.sampled_from([1e-9, 1, 1e4]))
def test_auroc_is_the_chance_that_a_defect_outscores_a_good_part(good, bad, unit):
    expected = np.mean([(b > g) + (b == g) / 2 for g in good for b in bad])
    values, defective = np.array(good + bad) * unit, np.arange(len(good + bad)) >= len(good)
    pixels = PixelScores()
    pixels.add(values[None], defective[None])
    assert Ranking.of(values, defective).auroc() == pytest.approx(expected)
    assert pixels.figures()["pixel_auroc"] == pytest.approx(expected)


def test_average_precision_on_a_known_case():
    ranking = Ranking.of(np.array([4, 3, 2, 1]), np.array([True, False, True, False]))
    assert ranking.average_precision() == pytest.approx((1 + 2 / 3) / 2)
    assert Ranking.of(np.array([1, 2]), np.array([True, True])).auroc() is None


def test_box_figures_on_a_known_case():
    boxes = BoxScores(["a", "b", "unused"])
    truth = np.array([[0, 0, 10, 10], [20, 20, 30, 30]])
    boxes.add(truth, np.array([0, 1]), [Defect("a", 0.9, (0, 0, 10, 10)), Defect("b", 0.1, (20, 20, 30, 26.2))])
    boxes.add(np.zeros((0, 4)), np.zeros(0), [Defect("b", 0.8, (0, 0, 5, 5))])
    figures = boxes.figures()
    assert figures["map50"] == pytest.approx((1 + 0.5) / 2)
    assert figures["map50_95"] == pytest.approx((1 + 0.5 * 3 / 10) / 2)
    assert (figures["precision"], figures["recall"]) == (0.5, 0.5)
    assert figures["classes"]["unused"] == {"boxes": 0, "ap50": None}


def test_aupro_counts_a_small_defect_as_much_as_a_large_one():
    truth, heat = np.zeros((2, 100, 100))
    truth[:30, :30] = truth[90, 90] = 1
    heat[:] = 1
    heat[:30, :30], heat[90, 90] = 2, 0
    pixels = PixelScores()
    pixels.add(heat, truth > 0)
    assert pixels.figures()["aupro"] == pytest.approx(0.5)
    assert pixels.figures()["pixel_auroc"] > 0.99


def test_intervals_on_known_cases():
    assert rate_bounds(0, 44) == pytest.approx((0, 1 - 0.025 ** (1 / 44)))
    assert rate_bounds(5, 10) == pytest.approx((0.1871, 0.8129), abs=1e-4)
    low, high = auroc_bounds(np.arange(50), np.arange(50))
    assert 0.35 < low < 0.45 < 0.55 < high < 0.65
