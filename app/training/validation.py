"""Trying a newly trained detector before it may sort."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from app.core.errors import StationError
from app.recipes.version import Version
from app.training.evaluate import evaluate_samples
from inference.datasets.samples import Dataset, Sample
from inference.locate.teaching import spread_sample
from inference.runtime.engine import Runtime
from inference.tools.teaching import Narrator
from resources.messages import Message

_LEAST_RECALL = 0.05  # below it, a detector finds nothing
_MOST_MAP_LOST = 0.1
_MOST_ESCAPES = 0.5
_MOST_FALSE_REJECTS = 0.5


def validate(
    new: Version, active: Version | None, view: str, dataset: Dataset, most: int, runtime: Runtime, narrator: Narrator
) -> list[Message]:
    """Returns what speaks against activating it. This also converts the network, and checks it."""
    held_out = any(len(sample.classes) for sample in dataset.val)
    # With nothing held out, it must at least find what it was shown.
    samples = spread_sample(dataset.val if held_out else dataset.train, most)

    def figures_of(version: Version, tried: Sequence[Sample]) -> dict[str, Any]:
        parts = [{view: sample} for sample in tried]
        return evaluate_samples(version, parts, dataset.classes, runtime, narrator, set(), [view]).figures()

    figures = figures_of(new, samples)
    if held_out:
        narrator.say(
            Message(
                "validated",
                "On {count} held-out pictures: mAP50 {map}, recall {recall}; {passed} of {defective} "
                "defective parts passed.",
                count=figures["pictures"],
                map=f"{figures['map50'] or 0:.1%}",
                recall=f"{figures['recall'] or 0:.1%}",
                passed=figures["defective_passed"],
                defective=figures["defective"],
            )
        )
    else:
        narrator.say(
            Message(
                "not_validated",
                "No labelled defects were left over to validate on: run `varispect evaluate` on other pictures.",
            )
        )
    objections = list(_faults(figures))
    if "anomaly" not in new.recipe.views[view].learned():
        objections.append(
            Message(
                "knows_no_good", "it knows no good parts, and would pass any defect that it was not shown (give --good)"
            )
        )
    if active and view in active.recipe.views and not objections:
        try:
            objections += _losses(figures, figures_of(active, samples), str(active))
        except StationError:  # the active version cannot judge these pictures at all
            objections.append(Message("other_pictures", "it is for other pictures than {active}", active=str(active)))
    return objections


def _faults(figures: dict[str, Any]) -> Iterator[Message]:
    if (figures["recall"] or 0) < _LEAST_RECALL:
        yield Message("finds_nothing", "its detector finds next to none of the labelled defects")
    if figures["defective_passed"] > _MOST_ESCAPES * figures["defective"]:
        yield Message(
            "many_escapes",
            "{passed} of {count} defective parts passed",
            passed=figures["defective_passed"],
            count=figures["defective"],
        )
    if (failed := figures["good"] - figures["good_passed"]) > _MOST_FALSE_REJECTS * figures["good"] + 1:
        yield Message(
            "many_false_rejects", "{failed} of {count} good parts failed", failed=failed, count=figures["good"]
        )


def _losses(new: dict[str, Any], old: dict[str, Any], active: str) -> Iterator[Message]:
    def beyond_chance(now: int, before: int) -> bool:
        return now - before > 1.5 * math.sqrt(now + before)

    if beyond_chance(new["defective_passed"], old["defective_passed"]):
        yield Message(
            "more_escapes",
            "{count} defective parts passed, and with {active} {before}",
            count=new["defective_passed"],
            active=active,
            before=old["defective_passed"],
        )
    if beyond_chance(*(failed := [one["good"] - one["good_passed"] for one in (new, old)])):
        yield Message(
            "more_false_rejects",
            "{count} good parts failed, and with {active} {before}",
            count=failed[0],
            active=active,
            before=failed[1],
        )
    if (old["map50"] or 0) - (new["map50"] or 0) > _MOST_MAP_LOST:
        yield Message(
            "lower_map",
            "its mAP50 is {map}, and that of {active} {before}",
            map=f"{new['map50'] or 0:.0%}",
            active=active,
            before=f"{old['map50']:.0%}",
        )
