"""`varispect teach`: from good parts to a new version of a recipe."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import cv2

from acquisition.images import Image, as_bgr, list_images, read_image
from app.home import Home
from app.jobs.common import Order, Reporter, activate_unless_running, checkpoint_path, training_job
from app.jobs.good_parts import crop_parts, hold_out, survey_pictures
from app.recipes.library import Library, Version, carry_over, note_learned
from app.recipes.limits import anomaly_limits, measurement_ranges
from app.recipes.recipe import Recipe, Rules
from inference.anomaly.scoring import calibrate, load_var_mndr
from inference.anomaly.settings import PAPER_SCHEDULE, QUICK_SCHEDULE, AnomalySettings, VarMndrSettings
from inference.anomaly.var_mndr.training import train_var_mndr
from inference.body.finder import BodyFinder, conform
from inference.body.settings import FrameSettings
from inference.body.teaching import spread_sample, teach_body
from inference.body.views import plan_upright_view
from inference.detection.settings import WEIGHTS_FILE as DETECTOR_FILE
from inference.runtime.engine import Runtime
from inference.settings import ModelSettings

MOST_PICTURES = 2000
_MOST_TEXTURES = 1000


@dataclass(frozen=True, kw_only=True)
class TeachOrder(Order):
    good: Path
    background: Path | None = None
    whole_frame: bool = False
    size: Literal["compact", "full"] = "compact"
    kan: bool = True
    resolution: int = 256
    textures: Path | None = None
    false_reject_rate: float = 0.02
    keep_odd: bool = False


def teach(home: Home, order: TeachOrder, runtime: Runtime, reporter: Reporter) -> Version:
    library = Library(home)
    found = list_images(order.good)
    if len(found) > MOST_PICTURES:
        reporter.say(f"Using {MOST_PICTURES} of the {len(found)} pictures, evenly spread.")
    with library.changing(order.recipe), library.draft(order.recipe) as draft:
        frame, pictures = survey_pictures(spread_sample(found, MOST_PICTURES), reporter)
        paths = list(pictures.values())
        base = library.base(order.recipe)
        finder, keep_detector = _choose_body(order, paths, frame, base)
        if base and base.recipe.models.detector and not keep_detector:
            reporter.say(f"The defect detector of {base} does not fit these pictures and is left out: train it again.")
        body = finder.settings if finder else None
        view = plan_upright_view(frame, body, order.resolution)
        parts = crop_parts(paths, frame, finder, view, reporter, keep_odd=order.keep_odd)
        learning, held = hold_out([part.crop for part in parts], order.seed)

        settings = VarMndrSettings(order.size, order.kan)
        schedule = PAPER_SCHEDULE if order.preset == "paper" else QUICK_SCHEDULE
        identity = (sorted(pictures), len(parts), body, view, settings, order.textures)
        checkpoint = checkpoint_path(home, order, "var-mndr", identity)
        finishing = (6 + 0.02 * len(held)) * (1 if order.size == "compact" else 8)
        with training_job(order, checkpoint, finishing, reporter, "Teaching Var-MNDR") as job:
            steps = train_var_mndr(learning, settings, schedule, job, draft, _read_textures(order.textures))

        model = load_var_mndr(settings, view.size, draft, runtime)
        calibration, scores = calibrate((model.read(crop, exact=True), crop) for crop in reporter.each(held, "Setting limits"))
        limits = anomaly_limits(scores, order.false_reject_rate)
        rules = Rules(anomaly=limits, ranges=measurement_ranges([part.measurements for part in parts]))
        models = ModelSettings(frame, body, AnomalySettings(view, replace(settings, calibration=calibration)))
        recipe = Recipe(rules=rules, models=models, lessons={"anomaly": order.lesson(len(learning), len(held), steps)})
        if base and keep_detector:
            recipe = _with_detector_of(base, recipe, draft)
        if finder:
            finder.save(draft)
        note_learned(draft, "anomaly", pictures)
        version = library.publish(order.recipe, draft, recipe)
        checkpoint.unlink()
        reporter.say(
            f"Learned from {len(learning)} parts in {steps} steps. Limits from {len(held)} others: "
            f"review at {limits.review:.1f}, reject at {limits.reject:.1f}."
        )
        activate_unless_running(home, version, reporter)
    return version


def _choose_body(
    order: TeachOrder, paths: list[Path], frame: FrameSettings, base: Version | None
) -> tuple[BodyFinder | None, bool]:
    """How to find the part, and whether the recipe's defect detector still fits.

    A detector that follows the part knows it in one pose, so the outline it was trained with is kept if it can be.
    """
    old = base.recipe.models if base else None
    same_frames = old is not None and old.frame.size == frame.size and old.frame.kind in (frame.kind, "mixed")
    detector = old.detector if old and same_frames else None
    if base and old and old.body and detector and detector.view.follows_part and not (order.whole_frame or order.background):
        finder = BodyFinder.load(old.body, base.folder)
        bodies = [finder.find(conform(read_image(path), frame)) for path in spread_sample(paths, 10)]
        ranges = base.recipe.rules.ranges
        shape = ("area", "width", "height", "outline_deviation")
        fitting = [
            body and all(low <= body.measurements[name] <= high for name, (low, high) in ranges.items() if name in shape)
            for body in bodies
        ]
        if sum(map(bool, fitting)) >= 8:
            return finder, True
    taught = None if order.whole_frame else teach_body(paths, frame, order.background)
    return taught, detector is not None and not detector.view.follows_part


def _with_detector_of(base: Version, recipe: Recipe, draft: Path) -> Recipe:
    carry_over(base, draft, [DETECTOR_FILE, "detector.learned"])
    return Recipe(
        rules=recipe.rules.model_copy(update={"defects": base.recipe.rules.defects}),
        models=replace(recipe.models, detector=base.recipe.models.detector),
        lessons=base.recipe.lessons | recipe.lessons,
    )


def _read_textures(folder: Path | None) -> list[Image]:
    paths = spread_sample(list_images(folder), _MOST_TEXTURES) if folder else []
    return [cv2.resize(as_bgr(read_image(path)), (256, 256), interpolation=cv2.INTER_AREA) for path in paths]
