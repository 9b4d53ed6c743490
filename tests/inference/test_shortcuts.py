"""What the CPU does to save time must not change a verdict."""

from dataclasses import replace

import cv2
import numpy as np

from inference.locate.crops import upright_crop
from inference.locate.settings import CropSettings
from inference.tools.anomaly.models import MEMORY, load_memory
from inference.tools.defects.tool import DefectsTool
from tests.helpers import pocket


def detector_of(demo):
    return next(tool for tool in demo.views["main"].tools["main"] if isinstance(tool, DefectsTool))


def labels(demo, pixels):
    return {defect.label for defect in demo.views["main"].inspect(pixels).defects}


def watch_whole_window(tool, monkeypatch):
    seen, engine = [], tool._engine
    monkeypatch.setattr(tool, "_engine", replace(engine, fast=lambda crop: seen.append(1) or engine.fast(crop)))
    return seen


def test_the_screen_spares_most_good_parts_the_whole_window_and_no_defective_one(demo, monkeypatch):
    tool = detector_of(demo)
    seen = watch_whole_window(tool, monkeypatch)
    assert not any(labels(demo, pocket(index).pixels) for index in range(1, 13)) and len(seen) <= 3

    defective = [pocket(index, defect_rate=1).pixels for index in range(1, 17)]
    screened = [labels(demo, pixels) for pixels in defective]
    monkeypatch.setattr(tool, "_suspect_logits", -np.inf)
    assert screened == [labels(demo, pixels) for pixels in defective] and sum(map(bool, screened)) >= 14


def test_a_part_that_does_not_fit_the_screen_gets_the_whole_window(demo, monkeypatch):
    tool = detector_of(demo)
    seen = watch_whole_window(tool, monkeypatch)
    monkeypatch.setattr(tool, "_screen", CropSettings((64, 64), 1.0, True))
    assert not labels(demo, pocket(1).pixels) and len(seen) == 1


def test_int8_stays_within_its_margin_and_keeps_a_gross_defect_gross(demo, demo_runtime):
    locator, settings = demo.version.locator_of("main"), demo.version.recipe.view()[1].learned()["anomaly"]
    model = load_memory(settings.memory, settings.crop.size, demo.version.folder, demo_runtime)
    assert model.engine.precision == "int8"

    def scores(crop):
        runs = (model.engine.fast, model.engine.exact)
        logs = np.log([MEMORY.heat(run(crop.pixels), crop.judged_mask).max() for run in runs])
        return (logs - model.calibration.score_mean) / model.calibration.score_spread

    for index in range(1, 13):
        frame, part = locator.locate(pocket(index, defect_rate=0.5).pixels)
        crop = upright_crop(frame, part, locator.outline, settings.crop)
        fast, exact = scores(crop)
        assert abs(fast - exact) < model.precision_margin() or min(fast, exact) > settings.reject

    # Sharper than anything on the picture from which the ranges were taken.
    x, y = np.argwhere(cv2.erode(crop.body_mask, np.ones((41, 41), np.uint8))).mean(axis=0).astype(int)[::-1]
    crop.pixels[y - 12 : y + 12, x - 12 : x + 12] = 255 * (np.indices((24, 24, 3)).sum(axis=0) // 3 % 2)
    assert scores(crop).min() > settings.reject + model.precision_margin()
