"""Saying what a recipe's limits rest on, and tightening them where defective examples show the need."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from acquisition.images import read_image
from app.inspection.inspector import Inspector
from app.recipes.recipe import ViewRecipe
from app.recipes.version import Version
from inference.checks import Verdict
from inference.errors import name_files
from inference.runtime.engine import Runtime
from inference.statistics import rate_bounds
from inference.tools.anomaly.sensitivity import CONTRAST, GROSS_SHARE, Sensitivity
from inference.tools.teaching import Narrator
from resources.messages import Message

_MOST_GOOD_LOST = 0.1
_MARGIN = 0.3  # below the lowest defective score: the same part scores a little differently each time

Scores = dict[Path, float]


def describe_limits(view: ViewRecipe, look: str, good_scores: Sequence[float]) -> Message:
    review, reject = view.anomaly_limits(look) or (0, 0)
    failed, count = sum(score >= review for score in good_scores), len(good_scores)
    said = Message(
        "limits_set",
        "Limits: review at {review}, reject at {reject}. {failed} of {count} good parts that were not learned from "
        "would fail, so the true share may be as high as {share}. Good parts say nothing of how many bad ones will "
        "pass: measure that with `varispect evaluate`.",
        review=f"{review:.1f}", reject=f"{reject:.1f}", failed=failed, count=count,
        share=f"{rate_bounds(failed, count)[1]:.0%}",
    )  # fmt: skip
    return _of_look(view, look, said)


def describe_sensitivity(view: ViewRecipe, look: str, sensitivity: Sensitivity) -> tuple[Message, list[Message]]:
    """And what speaks against activating it."""
    review, _ = view.anomaly_limits(look) or (0, 0)
    per_mm = view.locator.pixels_per_mm if view.locator else None
    smallest = sensitivity.smallest_caught(review)
    diameter = smallest or max(sensitivity.spots)
    facts = {"contrast": str(CONTRAST), "size": f"{diameter / per_mm:.2f} mm" if per_mm else f"{diameter:.0f} px"}
    said = Message(
        "smallest_caught",
        "Of spots of {contrast} grey levels laid on held-out good parts, it catches those from {size} across.",
        **facts,
    )
    if smallest is None:
        said = Message(
            "none_caught",
            "Of spots of {contrast} grey levels laid on held-out good parts, it misses even some of {size} across.",
            **facts,
        )
    passed = sensitivity.gross_passed(review)
    objection = Message(
        "blot_passed",
        "it passed {passed} of {count} parts with a blot over {share} of them",
        passed=passed,
        count=len(sensitivity.gross),
        share=f"{GROSS_SHARE:.0%}",
    )
    return _of_look(view, look, said), [objection] * bool(passed)


def _of_look(view: ViewRecipe, look: str, said: Message) -> Message:
    return said if len(view.looks) == 1 else Message("of_look", "{look}: {said}", look=look, said=said)


def tighten_for_defects(
    version: Version,
    view: str,
    good_scores: Mapping[str, Scores],
    defective: Sequence[Path],
    runtime: Runtime,
    narrator: Narrator,
) -> tuple[dict[str, float], dict[str, Scores]]:
    """By look: a review limit at which the examples fail, but at most a tenth of the good parts; and their scores."""
    inspector, escapes = Inspector(version, runtime), set()
    scores: dict[str, Scores] = {look: {} for look in good_scores}
    for path in narrator.each(defective, "Trying the defective examples"):
        inspection = inspector.inspect_view(view, read_image(path))
        if (found := inspection.views[view]).part and found.anomaly:
            scores[found.part.look][path] = found.anomaly.score
            escapes |= {path} if inspection.verdict is Verdict.PASS else set()
    own, reviews, missed = version.recipe.views[view], {}, list[Path]()
    for look, good in good_scores.items():
        floor = float(np.quantile(list(good.values()), 1 - _MOST_GOOD_LOST))
        passed = {path: score for path, score in scores[look].items() if path in escapes}
        lowered = (max(score - _MARGIN, floor) for score in passed.values() if score > floor)
        reviews[look] = round(min([own.learned(look)["anomaly"].review, *lowered]), 3)
        typed = own.typed("anomaly").review
        missed += (path for path, score in passed.items() if score < (reviews[look] if typed is None else typed))
    narrator.say(
        Message(
            "defective_tried",
            "{before} of {count} defective examples passed the first limit, and {now} do now.",
            before=len(escapes),
            count=len(defective),
            now=len(missed),
        )
    )
    if missed:
        narrator.say(
            Message(
                "none_catches",
                "No usable limit catches {files}: improve the light, or train the detector.",
                files=name_files(missed),
            )
        )
    return reviews, scores
