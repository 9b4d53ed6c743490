"""`varispect train`: from labelled pictures to a recipe's defect detector."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np

from acquisition.images import read_image
from app.errors import StationError
from app.home import Home
from app.jobs.common import Order, Reporter, activate_unless_running, checkpoint_path, training_job
from app.jobs.evaluate import evaluate_samples
from app.recipes.library import Library, Version, carry_over, note_learned
from app.recipes.limits import measurement_ranges
from app.recipes.recipe import DefectRule, Recipe, Rules
from inference.body.finder import Body, BodyFinder, conform, whole_frame
from inference.body.settings import FrameSettings, View
from inference.body.teaching import describe_frames, spread_sample, survey
from inference.body.views import plan_window_view, window
from inference.datasets.reading import read_dataset
from inference.datasets.samples import Dataset, Sample, fingerprint
from inference.detection import settings as detection
from inference.detection.tiles import Example
from inference.detection.training import StartingPoint, train_detector
from inference.errors import InferenceError, name_files
from inference.geometry import box_areas, clip_boxes, map_boxes, size_of
from inference.runtime.engine import Runtime
from inference.settings import ModelSettings

_MOST_VALIDATED = 100
_RARE = 20  # boxes


@dataclass(frozen=True, kw_only=True)
class TrainOrder(Order):
    dataset: Path
    good: Path | None = None
    start_from: str | None = None
    iema: bool = True
    eucb: bool = True
    most_side: int = 1024


def train(home: Home, order: TrainOrder, runtime: Runtime, reporter: Reporter) -> Version:
    library = Library(home)
    dataset = read_dataset(order.dataset, order.good)
    _report_classes(dataset, order.dataset, reporter)
    start = _starting_point(library, order.start_from)
    with (
        library.changing(order.recipe),
        library.draft(order.recipe) as draft,
        tempfile.TemporaryFile(dir=home.root) as spool,
    ):
        base = library.base(order.recipe)
        # Without an anomaly model, nothing of the old version is left to stay true to.
        base = base if base and base.recipe.models.anomaly else None
        finder = BodyFinder.load(body, base.folder) if base and (body := base.recipe.models.body) else None
        frame, bodies, fingerprints = _locate(
            dataset.train, base.recipe.models.frame if base else None, finder, reporter
        )
        view = plan_window_view(frame, bodies.values(), order.most_side)
        if view.scale < 1:
            reporter.say(f"Pictures are reduced to {view.scale:.0%}. Raise --most-side to keep finer defects.")
        examples = _cut_examples(dataset.train, frame, bodies, view, spool, reporter)

        settings = detection.DetectorSettings(view, dataset.classes, order.iema, order.eucb)
        paper = order.preset == "paper"
        schedule = detection.PAPER_SCHEDULE if paper else detection.QUICK_SCHEDULE
        augmentation = detection.PAPER_AUGMENTATION if paper else detection.QUICK_AUGMENTATION
        labels = [(example.boxes_xyxy.tolist(), example.classes.tolist()) for example in examples]
        checkpoint = checkpoint_path(home, order, "daer-yolo", (fingerprints, labels, settings, start))
        validated = spread_sample(dataset.val, _MOST_VALIDATED)
        finishing = 10 + len(validated) * (0.015 + math.prod(view.size) / 640**2 * 0.03)
        with training_job(order, checkpoint, finishing, reporter, "Training DAER-YOLO") as job:
            steps = train_detector(examples, settings, schedule, augmentation, job, draft, start)

        if base:
            carry_over(base.folder, draft)
        note_learned(draft, "detector", fingerprints)
        rules = (
            base.recipe.rules if base else Rules(ranges=measurement_ranges([b.measurements for b in bodies.values()]))
        )
        defect_rules = {name: rules.defects.get(name, DefectRule()) for name in dataset.classes}
        recipe = Recipe(
            rules=rules.model_copy(update={"defects": defect_rules}),
            models=replace(base.recipe.models if base else ModelSettings(frame), detector=settings),
            lessons=(base.recipe.lessons if base else {})
            | {"detector": order.lesson(len(examples), len(dataset.val), steps)},
        )
        reporter.say(f"Learned from {len(examples)} pictures in {steps} steps.")
        _validate(Version(order.recipe, 0, draft, recipe), validated, dataset.classes, runtime, reporter)
        version = library.publish(order.recipe, draft, recipe)
        checkpoint.unlink()
        activate_unless_running(home, version, reporter)
    return version


def _report_classes(dataset: Dataset, path: Path, reporter: Reporter) -> None:
    classes = [index for sample in dataset.train for index in sample.classes]
    if not classes:
        raise StationError(f"{path} has no labelled defects to train on: put YOLO labels in labels/, beside images/")
    counts = dict(zip(dataset.classes, np.bincount(classes, minlength=len(dataset.classes)), strict=True))
    good = sum(not sample.defective for sample in dataset.train)
    reporter.say(
        f"Boxes to learn: {', '.join(f'{name} {count}' for name, count in counts.items())}. Good parts: {good}."
    )
    if rare := [f"{name} ({count})" for name, count in counts.items() if count < _RARE]:
        reporter.say(f"Rare classes, which the detector will often miss: {', '.join(rare)}.")


def _starting_point(library: Library, reference: str | None) -> StartingPoint | None:
    if reference is None:
        return None
    version = library.open(reference)
    if version.recipe.models.detector is None:
        raise StationError(f"{version} has no defect detector to start from: name a recipe that has")
    return StartingPoint(version.folder, version.recipe.models.detector.classes)


def _locate(
    samples: Sequence[Sample], taught: FrameSettings | None, finder: BodyFinder | None, reporter: Reporter
) -> tuple[FrameSettings, dict[Path, Body], list[str]]:
    """The kind of frames, the part in each that has one, and their fingerprints."""
    kinds, bodies, fingerprints = {}, {}, []
    for sample in reporter.each(samples, "Reading"):
        pixels = read_image(sample.image)
        kinds[sample.image] = survey(pixels)
        fingerprints.append(fingerprint(pixels))
        try:
            pixels = conform(pixels, taught or FrameSettings(size_of(pixels), "mixed"))
        except InferenceError as error:
            raise StationError(f"{sample.image}: {error}; train a new recipe on these pictures") from error
        if body := finder.find(pixels) if finder else whole_frame(pixels):
            bodies[sample.image] = body
    if not bodies:
        raise StationError("the recipe's part is in none of these pictures: train a new recipe on them")
    return taught or describe_frames(kinds, one_size=False), bodies, fingerprints


def _cut_examples(
    samples: Sequence[Sample],
    frame: FrameSettings,
    bodies: dict[Path, Body],
    view: View,
    spool: IO[bytes],
    reporter: Reporter,
) -> list[Example]:
    """Decoded once, into a mapped file: the system keeps as much of it in memory as it has room for."""
    colours = () if frame.kind == "monochrome" else (3,)
    store = np.asarray(np.memmap(spool, np.uint8, "w+", shape=(len(samples), *view.size[::-1], *colours)))
    examples, left_out, outside = [], [], []
    for sample, slot in zip(reporter.each(samples, "Cutting out"), store, strict=True):
        pixels = conform(read_image(sample.image), frame)
        shown = window(pixels, bodies[sample.image], view) if sample.image in bodies else None
        # A defective part with no box would be learned as a good one.
        if shown is None or (sample.defective and not len(sample.classes)):
            left_out.append(sample.image)
            continue
        picture, from_frame = shown
        slot[...] = picture if colours else picture[..., 0]
        width, height = view.size if view.follows_part else (round(side * view.scale) for side in size_of(pixels))
        boxes = clip_boxes(map_boxes(sample.boxes_xyxy(size_of(pixels)), from_frame), (width, height))
        inside = box_areas(boxes) > 0
        outside += [] if inside.all() else [sample.image]
        examples.append(Example(slot[:height, :width], boxes[inside], sample.classes[inside]))
    if left_out:
        reporter.say(f"Left out, having no part of the taught size or a defect with no box: {name_files(left_out)}.")
    if outside:
        reporter.say(f"Left out boxes that lie away from the part in {name_files(outside)}.")
    if not any(len(example.classes) for example in examples):
        raise StationError("no labelled defect lies on the recipe's part: check the labels, or train a new recipe")
    return examples


def _validate(
    version: Version, samples: Sequence[Sample], classes: Sequence[str], runtime: Runtime, reporter: Reporter
) -> None:
    """This also converts the network for the runtime and checks it, before the version exists."""
    figures = evaluate_samples(version, samples, classes, runtime, reporter).figures()
    if figures["map50"] is None:
        reporter.say("No labelled defects were left over to validate on: run `varispect evaluate` on other pictures.")
    else:
        reporter.say(
            f"On {figures['pictures']} held-out pictures: mAP50 {figures['map50']:.1%}, recall "
            f"{figures['recall']:.1%}; {figures['defective_passed']} of {figures['defective']} defective parts passed."
        )
