"""`varispect evaluate`: a recipe's figures on labelled pictures that it did not learn from."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.capture import Capture
from acquisition.folder import FileCamera
from app.errors import StationError
from app.jobs.common import Reporter
from app.judge import Judge
from app.recipes.library import Version
from app.verdict import Verdict
from inference.datasets.reading import read_dataset
from inference.datasets.samples import Sample, fingerprint, read_mask
from inference.geometry import size_of
from inference.metrics import BoxScores, Ranking
from inference.runtime.engine import Runtime

_LEAST_CONFIDENCE = 0.001  # mAP needs the whole precision-recall curve


def evaluate(version: Version, path: Path, runtime: Runtime, reporter: Reporter) -> dict[str, Any]:
    dataset = read_dataset(path)
    figures = evaluate_samples(version, dataset.scored, dataset.classes, runtime, reporter)
    if not figures["pictures"]:
        raise StationError(f"{version} learned from every picture of {path}: evaluate it on others")
    if figures["learned_left_out"]:
        reporter.say(f"Left out {figures['learned_left_out']} pictures that {version} learned from.")
    return figures


def evaluate_samples(
    version: Version, samples: Sequence[Sample], classes: Sequence[str], runtime: Runtime, reporter: Reporter
) -> dict[str, Any]:
    judge, learned = Judge(version, runtime, _LEAST_CONFIDENCE), version.learned()
    models = version.recipe.models
    pixels, boxes = Ranking.for_pixels(), BoxScores(classes)
    scores, defective, passed = [], [], []
    with Capture(FileCamera([sample.image for sample in samples])) as frames:
        for sample, frame in zip(reporter.each(samples, "Evaluating"), frames, strict=True):
            if frame.pixels is None:
                raise StationError(f"{frame.fault}: replace it or take it out")
            if fingerprint(frame.pixels) in learned:
                continue
            result, size = judge(frame), size_of(frame.pixels)
            if result.findings is None:
                raise StationError(f"{sample.image}: {result.decision.reasons[0]}")
            anomaly = result.findings.anomaly
            # A part that was not found fails at any limit.
            scores.append(anomaly.score if anomaly else math.inf)
            defective.append(sample.defective)
            passed.append(result.decision.verdict is Verdict.PASS)
            boxes.add(sample.boxes_xyxy(size), sample.classes, result.findings.defects)
            if models.anomaly and (sample.mask or not sample.defective):
                truth = read_mask(sample.mask) if sample.mask else np.zeros(size[::-1], bool)
                if size_of(truth) != size:
                    raise StationError(f"{sample.mask} is not the size of {sample.image}: export it again")
                pixels.add_pixels(anomaly.heat_in_frame(size) if anomaly else np.zeros(size[::-1]), truth)
    bad, good_bin = np.array(defective, bool), np.array(passed, bool)
    images = Ranking.of(np.array(scores), bad)
    return {
        "recipe": str(version),
        "runtime": judge.runtime_label,
        "pictures": len(scores),
        "learned_left_out": len(samples) - len(scores),
        "good": int((~bad).sum()),
        "good_passed": int((~bad & good_bin).sum()),
        "defective": int(bad.sum()),
        "defective_passed": int((bad & good_bin).sum()),
        "image_auroc": images.auroc() if models.anomaly else None,
        "image_ap": images.average_precision() if models.anomaly else None,
        "pixel_auroc": pixels.auroc(),
        "pixel_ap": pixels.average_precision(),
        **dict.fromkeys(("map50", "map50_95", "precision", "recall", "classes")),
        **(boxes.figures() if models.detector else {}),
    }
