"""`varispect train`: from labelled pictures to a recipe's defect detector."""

import math
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from app.admin.engineer import Engineer
from app.core.errors import StationError
from app.recipes.recipe_store import RecipeStore
from app.recipes.version import Version, note_learned, view_folder, view_of_file
from app.training.common import Order, Reporter, checkpoint_path, training_job
from app.training.fitting import Fitting
from app.training.good_parts import LEAST_PICTURES, GoodParts, gather_examples
from app.training.labelled_parts import LocatedParts, cut_examples, locate_parts
from app.training.revision import Revision
from app.training.teach import shipped_backbone
from app.training.validation import validate
from inference.datasets.reading import Unlabelled, read_dataset
from inference.datasets.samples import Dataset
from inference.locate.crops import plan_tight_window, plan_upright_crop, plan_window_crop
from inference.locate.settings import ONLY_LOOK
from inference.locate.teaching import spread_sample
from inference.runtime.engine import Runtime
from inference.tools.anomaly.settings import AnomalyOptions
from inference.tools.defects import settings as detection
from inference.tools.defects.training import StartingPoint, train_detector
from resources.messages import Message

_MOST_GOOD = 200  # pictures that the part memory of a new recipe is filled from
_MOST_VALIDATED = 100
_GENTLER = 20
_RARE = 20  # boxes


@dataclass(frozen=True, kw_only=True)
class TrainOrder(Order):
    dataset: Path
    good: Path | None = None
    unlabelled: Unlabelled = "stop"
    start_from: str | None = None
    whole_frame: bool = False
    iema: bool = True
    eucb: bool = True
    most_side: int = 1024
    refine: bool = False  # a few new pictures correct the recipe's detector, and leave its crop and its outline


def train(engineer: Engineer, order: TrainOrder, runtime: Runtime, reporter: Reporter) -> Version:
    home, recipes = engineer.home, RecipeStore(engineer.home)
    dataset = read_dataset(order.dataset, order.good, unlabelled=order.unlabelled)
    _report_classes(dataset, order.dataset, reporter)
    with (
        recipes.changing(order.name),
        recipes.draft(order.name) as draft,
        tempfile.TemporaryFile(dir=home.root) as spool,
    ):
        revision = Revision.begin(engineer, order, reporter)
        start, inherited = _starting_point(recipes, order.start_from, revision.view)
        # Without an anomaly model, the old version has no frame or outline that the new one must keep to.
        before = revision.before
        taught = before if before and ("anomaly" in before.learned() or order.refine) else None
        if order.whole_frame and taught and taught.locator:
            raise StationError(
                Message(
                    "follows_its_part",
                    "{base} was taught to follow its part: leave out --whole-frame, or train a new recipe",
                    base=str(revision.base),
                )
            )
        locator = revision.locator_before() if taught else None
        located = locate_parts(dataset, locator, reporter, look_for_part=not order.whole_frame)
        (folder := view_folder(draft, revision.view)).mkdir(parents=True, exist_ok=True)
        view = dict(taught) if taught else _first_view(revision, located, folder, runtime, reporter)

        crop = plan_window_crop(located.locator.frame, located.parts.values(), order.most_side)
        refined = taught.tools.get("defects") if taught and order.refine else None
        if refined:
            crop = refined.crop
        elif crop.scale < 1:
            reporter.say(
                Message(
                    "pictures_reduced",
                    "Pictures are reduced to {share}. Raise --most-side to keep finer defects.",
                    share=f"{crop.scale:.0%}",
                )
            )
        screen = refined.screen if refined else plan_tight_window(located.parts.values(), crop)
        settings = detection.DetectorSettings(crop, dataset.classes, order.iema, order.eucb, screen=screen)
        examples = cut_examples(located, settings.windows, spool, reporter)
        paper = order.preset == "paper"
        schedule = detection.PAPER_SCHEDULE if paper else detection.QUICK_SCHEDULE
        augmentation = detection.PAPER_AUGMENTATION if paper else detection.QUICK_AUGMENTATION
        if refined and set(settings.classes) <= set(refined.classes):
            schedule = replace(schedule, learning_rate=schedule.learning_rate / _GENTLER)
        elif order.start_from == order.name and start and settings.classes == start.classes and not paper:
            schedule, augmentation = detection.POLISH_SCHEDULE, detection.POLISH_AUGMENTATION
        labels = [(example.boxes_xyxy.tolist(), example.classes.tolist()) for example in examples]
        identity = (list(located.fingerprints.values()), labels, settings, start)
        checkpoint = checkpoint_path(home, order, f"daer-yolo/{revision.view}", identity)
        versions = 2 if before and before.classes() else 1
        finishing = 7 + versions * min(len(dataset.val), _MOST_VALIDATED) * (
            0.015 + math.prod(crop.size) / 640**2 * 0.03
        )
        with training_job(order, checkpoint, order.deadline(finishing), runtime, reporter, "Training DAER-YOLO") as job:
            steps = train_detector(examples, settings, schedule, augmentation, job, folder, start)
        reporter.say(
            Message(
                "detector_trained", "Learned from {count} pictures in {steps} steps.", count=len(examples), steps=steps
            )
        )

        note_learned(folder, "detector", [*located.fingerprints.values(), *inherited])
        if taught and revision.base:
            revision.base.copy_files(draft, lambda name: view_of_file(name) == revision.view)
        view["tools"] = {**view["tools"], "defects": settings}
        view["lessons"] = {**view["lessons"], "detector": order.info(len(examples), len(dataset.val), steps)}
        new = revision.assemble(draft, view)
        objections = validate(new, revision.active(), revision.view, dataset, _MOST_VALIDATED, runtime, reporter)
        version = revision.hand_over(new, reporter, objections)
        checkpoint.unlink()
    return version


def _first_view(
    revision: Revision, located: LocatedParts, folder: Path, runtime: Runtime, reporter: Reporter
) -> dict[str, Any]:
    """A detector knows only the defects that it is shown, so the set's good parts fill a part memory too."""
    order, locator = revision.order, located.locator
    view: dict[str, Any] = {"specification": revision.specification(None), "lessons": {}}
    view |= {"camera": revision.before.camera} if revision.before else {}
    paths = {located.fingerprints[one.image]: one.image for one in located.samples if not one.defective}
    if len(paths) >= LEAST_PICTURES:
        pictures = {path: digest for digest, path in spread_sample(list(paths.items()), _MOST_GOOD)}
        crop = plan_upright_crop(locator.frame, locator.settings)
        good = GoodParts(locator, False, crop, pictures)
        try:
            gather_examples(good, order.seed, reporter, keep_odd=False)
        except StationError as error:
            reporter.say(
                Message("good_parts_untaught", "The good parts cannot be taught: {cause}.", cause=Message.of(error))
            )
        else:
            options = {"anomaly": AnomalyOptions(shipped_backbone(RecipeStore(revision.engineer.home)))}
            fitting = Fitting(
                replace(revision, base=None), good, view["specification"], options, folder, runtime, reporter
            )
            note_learned(folder, "anomaly", list(pictures.values()))
            reporter.say(
                Message(
                    "memory_filled",
                    "The part memory learned {count} good parts, to stop defects that have no label too.",
                    count=len(pictures),
                )
            )
            return view | fitting.as_view() | {"lessons": {"anomaly": order.info(len(pictures), len(pictures), 0)}}
    locator.save(folder)
    return view | {
        "frame": locator.frame,
        "locator": locator.settings,
        "tools": {},
        "looks": {ONLY_LOOK: located.as_look()},
    }


def _report_classes(dataset: Dataset, path: Path, reporter: Reporter) -> None:
    for remark in dataset.remarks:
        reporter.say(remark)
    classes = [index for sample in dataset.train for index in sample.classes]
    if not classes:
        if any(sample.defective for sample in dataset.train):
            raise StationError(
                Message(
                    "defects_unmarked",
                    "the defects in {path} have no boxes or masks: mark them, or use `varispect teach`",
                    path=str(path),
                )
            )
        raise StationError(
            Message(
                "no_labelled_defects",
                "{path} has no labelled defects to train on: `varispect check` says what was found",
                path=str(path),
            )
        )
    counts = dict(zip(dataset.classes, np.bincount(classes, minlength=len(dataset.classes)), strict=True))
    good = sum(not sample.defective for sample in dataset.train)
    reporter.say(
        Message(
            "boxes_to_learn",
            "Boxes to learn: {boxes}. Good parts: {good}.",
            boxes=", ".join((f"{name} {count}" for name, count in counts.items())),
            good=good,
        )
    )
    if rare := [f"{name} ({count})" for name, count in counts.items() if count < _RARE]:
        reporter.say(
            Message(
                "rare_classes", "Rare classes, which the detector will often miss: {classes}.", classes=", ".join(rare)
            )
        )


def _starting_point(recipes: RecipeStore, reference: str | None, view: str) -> tuple[StartingPoint | None, set[str]]:
    """With the pictures that it has learned from, which its successor then has too."""
    if reference is None:
        return None, set()
    version = recipes.open(reference)
    version.verify()
    having = [name for name, own in version.recipe.views.items() if own.classes()]
    if not having:
        raise StationError(
            Message(
                "no_detector_to_start",
                "{version} has no defect detector to start from: name a recipe that has",
                version=str(version),
            )
        )
    view = view if view in having else having[0]
    return StartingPoint(version.folder_of(view), version.recipe.views[view].classes()), version.learned(
        "detector", view
    )
