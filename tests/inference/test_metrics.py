import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.findings import Defect
from inference.metrics import BoxScores, Ranking

scores = st.lists(st.integers(0, 9), min_size=1, max_size=20)


@given(scores, scores, st.sampled_from([1e-9, 1, 1e4]))
def test_auroc_is_the_chance_that_a_defect_outscores_a_good_part(good, bad, unit):
    expected = np.mean([(b > g) + (b == g) / 2 for g in good for b in bad])
    values, defective = np.array(good + bad) * unit, np.arange(len(good + bad)) >= len(good)
    pixels = Ranking.for_pixels()
    pixels.add_pixels(values, defective)
    assert Ranking.of(values, defective).auroc() == pytest.approx(expected)
    assert pixels.auroc() == pytest.approx(expected)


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
