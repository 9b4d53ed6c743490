import itertools
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml

from acquisition.images import as_bgr, read_image
from acquisition.simulator.camera import SimulatedCamera
from acquisition.simulator.contents import pocket_contents
from acquisition.simulator.dataset import write_dataset
from acquisition.simulator.part_types import PART_TYPES
from acquisition.simulator.scene import render_background, render_pocket
from acquisition.simulator.settings import DEFECT_CLASSES, SimulatorSettings

GOOD = SimulatorSettings(defect_rate=0)
DEFECTIVE = SimulatorSettings(defect_rate=1)


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def examples(settings, label, count):
    """Pockets with that defect and no other."""
    indices = (i for i in itertools.count() if pocket_contents(settings, i).labels == (label,))
    return itertools.islice(indices, count)


def test_settings_load_without_numpy_or_opencv():
    code = "import sys, acquisition.simulator.settings; sys.exit('numpy' in sys.modules or 'cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seed", -1),
        ("part", "green-5"),
        ("defect_rate", 1.5),
        ("empty_rate", float("nan")),
        ("drop_rate", 1),
        ("focus_drift", -1),
        ("speed", 0),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        SimulatorSettings(**{name: value})


def test_a_pocket_depends_only_on_settings_and_index():
    first = [render_pocket(DEFECTIVE, index) for index in range(8)]
    for index in reversed(range(8)):
        again = render_pocket(DEFECTIVE, index)
        assert np.array_equal(again.pixels, first[index].pixels)
        assert np.array_equal(again.defect_mask, first[index].defect_mask)


def test_no_part_repeats_within_or_across_seeds():
    pockets = [render_pocket(replace(GOOD, seed=seed), index) for seed in range(4) for index in range(4)]
    assert len({pocket.part_mask.tobytes() for pocket in pockets}) == 16


@pytest.mark.parametrize("part", PART_TYPES)
@pytest.mark.parametrize("presentation", ["face-up", "either-side", "tilted"])
def test_the_part_is_whole_in_view_and_stands_out_in_monochrome(part, presentation):
    settings = replace(GOOD, part=part, presentation=presentation, monochrome=True, seed=5)
    for index in range(3):
        pocket = render_pocket(settings, index)
        assert (pocket.pixels.shape, pocket.pixels.dtype) == ((480, 640), np.uint8)
        x1, y1, x2, y2 = bounds(pocket.part_mask)
        assert min(x1, y1, 640 - x2, 480 - y2) >= 12
        assert cv2.connectedComponents(pocket.part_mask)[0] == 2
        bright = cv2.subtract(pocket.pixels, render_background(settings)) > 18
        on_part = pocket.part_mask > 0
        assert (bright & on_part).sum() / (bright | on_part).sum() > 0.85
        assert not pocket.defects and not pocket.defect_mask.any()


@pytest.mark.parametrize(("part", "diameter"), [("blue-5", 116), ("yellow-7", 150), ("blue-10", 200)])
def test_all_types_share_one_scale(part, diameter):
    mask = render_pocket(replace(GOOD, part=part), 1).part_mask
    assert 2 * cv2.distanceTransform(mask, cv2.DIST_L2, 0).max() == pytest.approx(diameter, rel=0.04)


def test_either_side_shows_the_print_about_half_the_time_but_never_hides_its_faults():
    settings = SimulatorSettings(presentation="either-side", wrong_rating_rate=0.05)
    line = [pocket_contents(settings, index) for index in range(500)]
    assert 0.45 < np.mean([each.face_up for each in line]) < 0.62
    assert all(each.face_up for each in line if each.wrong_rating or "pattern_misalignment" in each.labels)


@pytest.mark.parametrize("label", DEFECT_CLASSES)
@pytest.mark.parametrize(
    "settings",
    [
        replace(DEFECTIVE, monochrome=True),
        replace(DEFECTIVE, part="yellow-5", presentation="tilted", seed=1),
    ],
    ids=["blue-10-monochrome", "yellow-5-tilted"],
)
def test_a_defect_shows_inside_its_mask_and_nowhere_far_from_it(settings, label):
    for index in examples(settings, label, 4):
        pocket, twin = render_pocket(settings, index), render_pocket(replace(settings, defect_rate=0), index)
        (defect,) = pocket.defects
        assert defect.label == label
        assert defect.box_xyxy == bounds(pocket.defect_mask)
        change = as_bgr(cv2.absdiff(pocket.pixels, twin.pixels)).max(axis=2)
        assert np.percentile(change[defect.mask > 0], 90) >= 12
        if label != "pattern_misalignment":  # which also leaves bare the place where the print belongs
            reach = 30 if label in ("contour_deformation", "missing_bottom") else 6
            far = cv2.distanceTransform(~defect.mask, cv2.DIST_L2, 3) > reach
            assert change[far].max() < 16


def test_classes_are_long_tailed():
    line = [pocket_contents(DEFECTIVE, index).labels for index in range(3000)]
    counts = Counter(itertools.chain(*line))
    shares = {label: counts[label] / counts.total() for label in DEFECT_CLASSES}
    assert set(map(len, line)) == {1, 2}
    assert min(shares.values()) >= 0.05
    assert min(shares["poor_coating"], shares["surface_contamination"]) > 0.2
    assert max(shares["edge_damage"], shares["pattern_misalignment"]) < 0.08


def test_boxes_bound_their_masks_and_about_half_are_small():
    areas = []
    for index in range(150):
        for defect in render_pocket(DEFECTIVE, index).defects:
            x1, y1, x2, y2 = defect.box_xyxy
            assert defect.box_xyxy == bounds(defect.mask)
            assert min(x2 - x1, y2 - y1) >= 5
            areas.append((x2 - x1) * (y2 - y1))
    assert 0.4 < np.mean(np.array(areas) < 32 * 32) < 0.65


def test_a_wrong_rating_differs_only_in_one_masked_digit():
    for index in range(6):
        wrong, right = render_pocket(replace(GOOD, wrong_rating_rate=1), index), render_pocket(GOOD, index)
        changed = cv2.absdiff(wrong.pixels, right.pixels).max(axis=2) > 25
        assert wrong.wrong_rating and not right.wrong_rating and not wrong.defects
        assert changed.sum() > 30
        assert wrong.defect_mask[changed].all()
        assert np.count_nonzero(wrong.defect_mask) < 700


def test_an_empty_pocket_is_the_background():
    pocket = render_pocket(replace(DEFECTIVE, empty_rate=1), 3)
    assert pocket.empty and not pocket.defects and not pocket.part_mask.any()
    assert cv2.absdiff(pocket.pixels, render_background(DEFECTIVE)).mean() < 3


def test_drift_grows_and_then_holds():
    def ratio(measure, index, **drift):
        drifting = render_pocket(replace(GOOD, drift_frames=100, **drift), index)
        return measure(drifting.pixels) / measure(render_pocket(GOOD, index).pixels)

    def sharpness(pixels):
        return np.abs(cv2.Sobel(pixels, cv2.CV_16S, 1, 0)).max()

    light = [ratio(np.mean, index, light_drift=0.4) for index in (0, 50, 100, 500)]
    assert light == pytest.approx([1, 0.8, 0.6, 0.6], abs=0.02)
    assert ratio(sharpness, 100, focus_drift=3) < 0.5 < ratio(sharpness, 1, focus_drift=3)


def test_drops_leave_gaps_and_their_parts_still_count():
    settings = SimulatorSettings(seed=7, drop_rate=0.3, empty_rate=0.3)
    camera = SimulatedCamera(settings)
    frames = [camera.grab() for _ in range(20)]
    ids = [frame.id for frame in frames]
    assert camera.traits.simulated
    assert ids == sorted(set(ids)) and ids[-1] > 20
    assert frames[-1].source == f"simulator:7/{ids[-1]}"
    assert np.array_equal(frames[-1].pixels, render_pocket(settings, ids[-1]).pixels)
    assert camera.parts_crossed == sum(not render_pocket(settings, i + 1).empty for i in range(ids[-1]))


def test_without_drops_ids_count_from_one():
    camera = SimulatedCamera(GOOD)
    assert [camera.grab().id for _ in range(3)] == [1, 2, 3]


def test_free_running_count_agrees_with_what_the_pictures_show():
    camera = SimulatedCamera(replace(GOOD, motion="free", monochrome=True, empty_rate=0.3, speed=50, seed=2))
    arrivals, was_there = 0, False
    for _ in range(100):
        there = bool(camera.grab().pixels[:, 280:360].max() > 80)
        if was_there and not there:
            assert camera.parts_crossed == arrivals
        arrivals += there and not was_there
        was_there = there
    assert 4 <= arrivals < 9  # of nine pockets


def test_data_set_layout(tmp_path):
    settings = SimulatorSettings(defect_rate=0.5, wrong_rating_rate=0.3, empty_rate=0.3)
    ticks = []
    write_dataset(tmp_path, settings, 12, lambda: ticks.append(1))

    assert len(ticks) == 12
    assert yaml.safe_load((tmp_path / "data.yaml").read_text()) == {"names": dict(enumerate(DEFECT_CLASSES))}
    stems = [f"{number:06}" for number in range(1, 13)]
    for name in ("images", "labels", "masks"):
        assert sorted(path.stem for path in (tmp_path / name).iterdir()) == stems

    pockets = (pocket for i in itertools.count(1) if not (pocket := render_pocket(settings, i)).empty)
    kinds = set()
    for stem, pocket in zip(stems, pockets, strict=False):
        assert np.array_equal(read_image(tmp_path / "images" / f"{stem}.png"), pocket.pixels)
        mask = read_image(tmp_path / "masks" / f"{stem}.png")
        assert mask.any() == bool(pocket.defects or pocket.wrong_rating)
        lines = (tmp_path / "labels" / f"{stem}.txt").read_text().splitlines()
        for line, defect in zip(lines, pocket.defects, strict=True):
            number, x, y, width, height = map(float, line.split())
            box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2]) * ((640, 480) * 2)
            assert DEFECT_CLASSES[int(number)] == defect.label
            assert box == pytest.approx(defect.box_xyxy, abs=0.01)
        kinds.add((bool(lines), bool(mask.any())))
    assert kinds == {(False, False), (False, True), (True, True)}


def test_a_data_set_never_overwrites_and_never_waits_for_parts_that_cannot_come(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(FileExistsError):
            write_dataset(target, GOOD, 1)
    with pytest.raises(ValueError, match="no parts"):
        write_dataset(tmp_path / "new", replace(GOOD, empty_rate=1), 1)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
