"""Teaching each anomaly model, and setting the limits on good parts that it did not learn from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from acquisition.images import Image, as_bgr, list_images, read_image, viewable
from inference.checks import Box
from inference.errors import InferenceError
from inference.geometry import Array
from inference.locate.crops import Crop, upright_box
from inference.locate.teaching import spread_sample
from inference.tools.anomaly.limits import anomaly_limits, second_opinion_limit
from inference.tools.anomaly.models import MEMORY, VAR_MNDR, load_models, load_var_mndr
from inference.tools.anomaly.scoring import Regions, calibrate
from inference.tools.anomaly.sensitivity import measure_sensitivity
from inference.tools.anomaly.settings import (
    NEW_MEMORY,
    AnomalyOptions,
    AnomalyRules,
    AnomalySettings,
    Calibration,
    VarMndrSettings,
)
from inference.tools.teaching import Teaching
from inference.training.settings import Job, Schedule
from resources.messages import Message

FOLDS = 5
HELD_OUT_FOLD = 0  # from Var-MNDR, which is too slow to teach once for each fold
_MOST_TEXTURES = 1000


def teach_memory(teaching: Teaching, rules: AnomalyRules) -> AnomalySettings | None:
    options, regions = _options(teaching), _regions(teaching, rules)
    if options.backbone is None:
        return None
    from inference.tools.anomaly.memory.lesson import MemoryLesson

    lesson = MemoryLesson(teaching, regions, options.backbone)
    if not options.keep_odd:
        lesson.leave_out_odd()
    calibration, teaching.scores[MEMORY.name], teaching.trials["anomaly"] = lesson.finish()
    settings = AnomalySettings(teaching.crop, memory=replace(NEW_MEMORY, calibration=calibration))
    load_models(settings, teaching.folder, teaching.runtime)  # converts it, and checks the conversion
    return _with_limits(teaching, rules, settings, calibration.score_spread)


def add_var_mndr(
    teaching: Teaching,
    rules: AnomalyRules,
    so_far: AnomalySettings | None,
    settings: VarMndrSettings,
    schedule: Schedule,
    job: Job,
    textures: Path | None,
) -> tuple[AnomalySettings, int]:
    """Also returns the steps of training."""
    from inference.tools.anomaly.var_mndr.training import train_var_mndr

    held = [one for one in teaching.examples if one.fold == HELD_OUT_FOLD]
    learning = [one.crop for one in teaching.examples if one.fold != HELD_OUT_FOLD]
    steps = train_var_mndr(learning, settings, schedule, job, teaching.folder, _read_textures(textures))
    model = load_var_mndr(settings, teaching.crop.size, teaching.folder, teaching.runtime)
    regions = _regions(teaching, rules)
    calibration, scores = calibrate(((model.exact_heat(one.crop), one.crop) for one in held), VAR_MNDR, regions)
    if so_far:
        calibration, scores = _as_second_opinion(
            calibration, scores, so_far.review, _options(teaching).false_reject_rate
        )
    teaching.scores[VAR_MNDR.name] = {one.path: float(score) for one, score in zip(held, scores, strict=True)}
    settings = replace(settings, calibration=calibration)
    if so_far:
        return replace(so_far, var_mndr=settings), steps

    def score(crop: Crop) -> float:
        return regions.score(model.exact_heat(crop), VAR_MNDR, calibration)

    crops = [one.crop for one in held]
    teaching.trials["anomaly"] = measure_sensitivity(crops, regions.masks[0], teaching.crop.scale, score)
    return _with_limits(teaching, rules, AnomalySettings(teaching.crop, settings), None), steps


def _as_second_opinion(
    calibration: Calibration, scores: Array, review: float, false_reject_rate: float | None
) -> tuple[Calibration, Array]:
    """The memory's limits stay, so whatever it fails still fails. Var-MNDR's own limit is shifted on to them."""
    shift = second_opinion_limit(scores, false_reject_rate) - review
    return replace(calibration, score_mean=calibration.score_mean + shift * calibration.score_spread), scores - shift


def held_out_scores(teaching: Teaching) -> dict[Path, float]:
    """Each good part's worst score by the models that did not learn from it."""
    worst: dict[Path, float] = {}
    for scores in teaching.scores.values():
        worst |= {path: max(score, worst.get(path, score)) for path, score in scores.items()}
    return worst


def scores_as_new(teaching: Teaching) -> list[float]:
    """Of the parts that every model has scored. The others would make false rejects look rarer than they are."""
    worst = held_out_scores(teaching)
    return [score for path, score in worst.items() if all(path in scores for scores in teaching.scores.values())]


def _with_limits(
    teaching: Teaching, rules: AnomalyRules, settings: AnomalySettings, spread: float | None
) -> AnomalySettings:
    scores = np.array(list(held_out_scores(teaching).values()))
    review, reject = anomaly_limits(scores, _options(teaching).false_reject_rate, spread)
    return replace(settings, review=review, reject=reject, zone_box=_zone_box(teaching, rules), fusion="worst")


def _options(teaching: Teaching) -> AnomalyOptions:
    options: AnomalyOptions = teaching.options["anomaly"]
    return options


def _regions(teaching: Teaching, rules: AnomalyRules) -> Regions:
    shown = upright_box(teaching.locator.settings, teaching.crop)
    return Regions(rules.zones, teaching.crop.size, shown, _zone_box(teaching, rules))


def _zone_box(teaching: Teaching, rules: AnomalyRules) -> Box | None:
    """A zone keeps its place on the part, though the crop round the part may change."""
    earlier, new = teaching.earlier.get("anomaly"), _options(teaching).new_zones
    if not rules.zones or earlier is None or (new and not earlier.same_upright):
        return None
    if not earlier.same_upright:
        raise InferenceError(
            Message(
                "zones_do_not_fit",
                "the recipe's zones do not fit these pictures, which show another part or scale: give --zone "
                "again, or --zone none",
            )
        )
    settings: AnomalySettings = earlier.settings
    return (None if new else settings.zone_box) or upright_box(earlier.locator.settings, settings.crop)


def _read_textures(folder: Path | None) -> Sequence[Image]:
    paths = spread_sample(list_images(folder), _MOST_TEXTURES) if folder else []
    return [cv2.resize(as_bgr(viewable(read_image(path))), (256, 256), interpolation=cv2.INTER_AREA) for path in paths]
