import math

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inference.geometry import centre_of, invert, map_boxes, map_points, similarity, then, warp

coordinates = st.floats(-500, 500)
points = st.tuples(coordinates, coordinates)
affines = st.builds(similarity, points, points, st.floats(-7, 7), st.floats(0.2, 5))


@given(affines, affines, points)
def test_joining_and_inverting(first, second, point):
    there = map_points(np.array(point), then(first, second))
    assert np.allclose(map_points(map_points(there, invert(second)), invert(first)), point, atol=1e-5)


@given(st.integers(0, 3), st.integers(0, 40), st.integers(0, 40), st.integers(1, 20), st.integers(1, 20))
def test_a_box_follows_its_pixels_exactly_through_quarter_turns(turns, x, y, width, height):
    picture = np.zeros((64, 64), np.uint8)
    picture[y : y + height, x : x + width] = 255
    affine = similarity(centre_of((64, 64)), centre_of((64, 64)), turns * math.pi / 2)
    left, top, across, down = cv2.boundingRect(warp(picture, affine, (64, 64)))
    mapped = map_boxes(np.array([[x, y, x + width, y + height]]), affine)
    assert np.allclose(mapped, [left, top, left + across, top + down])


@given(affines, st.floats(1, 100))
def test_a_round_defect_keeps_its_box_there_and_back(affine, side):
    box = np.array([[10, 20, 10 + side, 20 + side]])
    assert np.allclose(map_boxes(map_boxes(box, affine), invert(affine)), box, atol=1e-5)


@given(st.integers(40, 200), st.integers(40, 200))
def test_no_pixel_is_lost_when_reducing(x, y):
    picture = np.zeros((256, 256), np.float32)
    picture[y, x] = 1000
    assert warp(picture, similarity((0, 0), (0, 0), scale=0.2), (52, 52)).sum() > 1


@given(st.floats(-50, 950), st.floats(-50, 750), st.floats(0, 7), st.floats(0.08, 0.6))
def test_a_reduced_view_shows_the_right_place_of_a_large_frame(x, y, angle, scale):
    places = np.dstack(np.meshgrid(np.arange(901), np.arange(703))).astype(np.float32)
    affine = similarity((x, y), centre_of((24, 16)), angle, scale)
    expected = map_points(np.dstack(np.meshgrid(np.arange(24), np.arange(16))), invert(affine))
    inside = ((expected > 12) & (expected < (888, 690))).all(axis=2)
    assert np.allclose(warp(places, affine, (24, 16))[inside], expected[inside], atol=0.6)
