"""Teaching keeps an outline only if it holds the whole part."""

import cv2
import numpy as np
import pytest

from app.training.good_parts import read_good_parts
from app.training.locating import PartOptions, teach_locator
from inference.locate.settings import FrameSettings
from tests.helpers import Notes, write_pictures

FRAME = FrameSettings((320, 240), "mixed")


def scene(kind, seed):
    rng = np.random.default_rng(seed)
    picture, (x, y) = np.full((240, 320, 3), 180, np.uint8), rng.integers((145, 105), (175, 135)).tolist()
    if kind == "surface":
        picture = cv2.resize(rng.integers(60, 200, (40, 50, 3), np.uint8), (320, 240))
    elif kind == "glossy":  # a dark pin, whose shank sometimes mirrors the background
        cv2.rectangle(picture, (x - 100, y - 25), (x + 100, y + 25), (60, 60, 60), -1)
        if seed % 3 == 0:
            cv2.rectangle(picture, (x - 60, y - 25), (x + 20, y + 10), (180, 180, 180), -1)
            cv2.line(picture, (x - 60, y - 25), (x + 20, y - 25), (140, 140, 140))
    elif kind == "several":
        for offset in (-70, 70):
            cv2.circle(picture, (x + offset, y), 40, (40, 40, 160), -1)
    else:  # a dark hub in a flange of the background's grey, which only its faint grooves show
        for radius in range(55, 100, 8):
            cv2.circle(picture, (x, y), radius, (162, 162, 162))
        cv2.circle(picture, (x, y), 40, (30, 30, 30), -1)
    return cv2.add(picture, rng.integers(0, 3, picture.shape, np.uint8))


def chosen(folder, kind, **options):
    notes, paths = Notes(), write_pictures(folder, [scene(kind, seed) for seed in range(12)])
    locator, _, objections = teach_locator(paths, FRAME, PartOptions(**options), None, notes)
    return locator, objections, " ".join(map(str, notes.said))


@pytest.mark.parametrize(
    ("kind", "cause"), [("surface", "because"), ("several", "several parts"), ("hub", "edges outside the outline")]
)
def test_the_whole_frame_is_judged_where_an_outline_would_hide_something(tmp_path, kind, cause):
    locator, objections, said = chosen(tmp_path, kind)
    assert (locator.outline, objections) == (None, [])
    assert "The whole frame is judged" in said and cause in said


def test_an_outline_that_was_asked_for_and_hides_something_is_objected_to(tmp_path):
    locator, objections, _ = chosen(tmp_path, "hub", pixels_per_mm=10)
    assert locator.outline and "not judged" in str(objections[0])


def test_metal_that_mirrors_the_background_is_found_by_its_edge(tmp_path):
    locator, _, said = chosen(tmp_path, "glossy")
    areas = [locator.locate(scene("glossy", seed))[1].measurements["area"] for seed in range(20, 26)]
    assert areas == pytest.approx([200 * 50] * 6, rel=0.08)
    assert "outline held" in said


def test_one_unusable_picture_among_ten_is_left_out_and_the_rest_are_taught(tmp_path):
    pictures = [scene("glossy", seed) for seed in range(1, 15) if seed % 3]
    paths = write_pictures(tmp_path, [np.full_like(pictures[0], 181), *pictures[1:]])
    good = read_good_parts(paths, PartOptions(), None, 0, Notes())
    assert [one.path for own in good.looks.values() for one in own] == paths[1:]
