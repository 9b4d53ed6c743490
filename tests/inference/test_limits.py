import numpy as np
import pytest

from inference.tools.anomaly.limits import anomaly_limits, second_opinion_limit
from inference.tools.shape.ranges import measurement_ranges, plainly_odd


@pytest.mark.parametrize(("count", "most"), [(10, 0.05), (44, 0.035), (400, 0.025)])
@pytest.mark.parametrize("shape", ["normal", "gumbel"])
def test_limits_fail_about_the_share_of_good_parts_asked_for(count, most, shape):
    draw = getattr(np.random.default_rng(0), shape)
    failed = [(draw(size=2000) >= anomaly_limits(draw(size=count), 0.02, None)[0]).mean() for _ in range(200)]
    assert 0.01 < np.mean(failed) < most


def test_blemished_good_parts_do_not_loosen_the_default_limit():
    alike = np.random.default_rng(0).normal(size=1000)
    blemished = np.concatenate([alike, np.linspace(4, 9, 50)])
    review, reject = anomaly_limits(blemished, None, 0.05)
    assert review == pytest.approx(anomaly_limits(alike, None, 0.05)[0], abs=0.1)
    assert review < 3.5 < 8 < reject
    assert anomaly_limits(blemished, 0.02, 0.05)[0] > 6


def test_good_parts_that_vary_widely_go_to_review_before_faint_defects_pass():
    scores = np.random.default_rng(0).normal(size=1000)
    failed = [(scores >= anomaly_limits(scores, None, spread)[0]).mean() for spread in (0.05, 0.12, 1)]
    assert failed[0] < 0.005 < failed[1] < 0.06 < failed[2] <= 0.125


def test_the_fewer_good_parts_the_tighter_the_limit():
    reviews = [anomaly_limits(np.linspace(-1, 1, count), None, 0.1)[0] for count in (10, 20, 50, 400)]
    assert reviews[0] < reviews[1] < reviews[2] == reviews[3] > 2 * reviews[0]


def test_only_a_plainly_odd_picture_is_singled_out():
    measured = [{"area": area} for area in np.random.default_rng(0).normal(1000, 5, 200)]
    assert plainly_odd(measured) == {}
    assert plainly_odd([*measured, {"area": 700}]) == {200: "area"}


def test_a_second_part_or_a_cut_off_one_is_never_learned():
    measured = [{"parts": 1 + (index < 4), "edge_contact": int(index < 2)} for index in range(10)]
    assert measurement_ranges(measured) == {"parts": (1, 1), "edge_contact": (0, 0)}


def test_whole_parts_that_often_graze_the_frames_edge_are_learned_but_a_cut_off_one_is_not():
    areas = np.random.default_rng(0).normal(1000, 5, 50)
    measured = [{"area": area, "edge_contact": int(index < 7)} for index, area in enumerate(areas)]
    assert plainly_odd([*measured, {"area": 800, "edge_contact": 1}]).keys() == {50}
    assert measurement_ranges(measured)["edge_contact"] == (0, 1)


def test_a_second_model_keeps_to_the_share_of_false_rejects():
    taught, new = np.random.default_rng(0).exponential(4, (2, 2000))
    assert (new > second_opinion_limit(taught, None)).mean() > 0.015
    assert (new > second_opinion_limit(taught, 0.005)).mean() < 0.01
