"""`varispect evaluate`: a recipe's figures on labelled pictures that it did not learn from."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from acquisition.camera import Acquisition
from acquisition.folder import part_name
from app.core.errors import StationError
from app.inspection.folder import read_parts
from app.inspection.inspection import Inspection
from app.inspection.inspector import Inspector
from app.recipes.version import Version
from inference.checks import Verdict
from inference.datasets.reading import Unlabelled, read_dataset
from inference.datasets.samples import Sample, absolute, fingerprint, read_mask
from inference.findings import Defect
from inference.geometry import Array, Size, size_of
from inference.metrics import BoxScores, PixelScores, Ranking
from inference.runtime.engine import Runtime
from inference.statistics import auroc_bounds, rate_bounds
from inference.tools.teaching import Narrator
from resources.messages import Message

LabelledPart: TypeAlias = Mapping[str, Sample]  # by view

_LEAST_CONFIDENCE = 0.001  # mAP needs the whole precision-recall curve


@dataclass(frozen=True, slots=True)
class PictureOutcome:
    sample: Sample
    size: Size
    defects: tuple[Defect, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of one part."""

    pictures: dict[str, PictureOutcome]  # by view
    verdict: Verdict
    score: float  # of the worst view; infinite if no part was found, which fails at any limit
    model_scores: dict[str, float]

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS

    @property
    def defective(self) -> bool:
        return any(picture.sample.defective for picture in self.pictures.values())


@dataclass
class Evaluation:
    inspector: Inspector
    classes: Sequence[str]
    boxes: BoxScores
    pixels: PixelScores = field(default_factory=PixelScores)
    outcomes: list[Outcome] = field(default_factory=list)
    learned: int = 0  # parts left out

    def has_tool(self, tool: str) -> bool:
        return any(tool in view.learned() for view in self.inspector.version.recipe.views.values())

    def add(self, part: LabelledPart, inspection: Inspection) -> None:
        pictures = {}
        for view, sample in part.items():
            findings, pixels = inspection.views[view], inspection.acquisition.frames[view].pixels
            if pixels is None or not findings.timings_ms:
                raise StationError(f"{sample.image}: {findings.checks[0].reason}")
            size, anomaly = size_of(pixels), findings.anomaly
            pictures[view] = PictureOutcome(sample, size, findings.defects)
            self.boxes.add(sample.boxes_xyxy(size), sample.classes, findings.detections)
            if self.has_tool("anomaly") and (sample.mask or not sample.defective):
                truth = read_mask(sample.mask) if sample.mask else np.zeros(size[::-1], bool)
                if size_of(truth) != size:
                    raise StationError(
                        Message(
                            "mask_size",
                            "{mask} is not the size of {picture}: export it again",
                            mask=str(sample.mask),
                            picture=str(sample.image),
                        )
                    )
                self.pixels.add(anomaly.heat_in_frame(size) if anomaly else np.zeros(size[::-1]), truth)
        views = inspection.views.values()
        worst = max((one.anomaly for one in views if one.anomaly), key=lambda anomaly: anomaly.score, default=None)
        scores = (worst.score, worst.model_scores) if worst and all(one.part for one in views) else (math.inf, {})
        self.outcomes.append(Outcome(pictures, inspection.verdict, *scores))

    def scores(self) -> tuple[Array, Array]:
        """Each part's anomaly score, and whether it is defective."""
        return np.array([one.score for one in self.outcomes]), np.array([one.defective for one in self.outcomes], bool)

    def figures(self) -> dict[str, Any]:
        scores, bad = self.scores()
        passed = np.array([one.passed for one in self.outcomes], bool)
        good, good_passed = int((~bad).sum()), int((~bad & passed).sum())
        defective, escapes = int(bad.sum()), int((bad & passed).sum())
        figures: dict[str, Any] = {
            "recipe": str(self.inspector.version),
            "runtime": self.inspector.runtime_label,
            "pictures": len(self.outcomes),
            "learned_left_out": self.learned,
            "good": good,
            "good_passed": good_passed,
            "false_reject_bounds": rate_bounds(good - good_passed, good) if good else None,
            "defective": defective,
            "defective_passed": escapes,
            "escape_bounds": rate_bounds(escapes, defective) if defective else None,
            **dict.fromkeys(("image_auroc", "image_auroc_bounds", "image_auroc_by_model", "image_ap")),
            **self.pixels.figures(),
            **dict.fromkeys(("map50", "map50_95", "precision", "recall", "classes")),
        }
        if self.has_tool("anomaly") and good and defective:
            ranking = Ranking.of(scores, bad)
            names = sorted({name for one in self.outcomes for name in one.model_scores})
            by_model = {
                name: np.array([one.model_scores.get(name, math.inf) for one in self.outcomes]) for name in names
            }
            figures |= {
                "image_auroc": ranking.auroc(),
                "image_auroc_bounds": auroc_bounds(scores[~bad], scores[bad]),
                "image_auroc_by_model": {name: Ranking.of(own, bad).auroc() for name, own in by_model.items()},
                "image_ap": ranking.average_precision(),
            }
        return figures | (self.boxes.figures() if self.has_tool("defects") else {})


def evaluate(
    version: Version,
    datasets: Mapping[str, Path],
    runtime: Runtime,
    narrator: Narrator,
    unlabelled: Unlabelled = "stop",
) -> Evaluation:
    """A part is the pictures of one name in the views' data sets. With only some of the views, those are judged."""
    by_view = {view: read_dataset(path, unlabelled=unlabelled) for view, path in datasets.items()}
    for remark in (remark for dataset in by_view.values() for remark in dataset.remarks):
        narrator.say(remark)
    classes = list(dict.fromkeys(name for dataset in by_view.values() for name in dataset.classes))
    parts: dict[object, dict[str, Sample]] = {}
    for view, dataset in by_view.items():
        renumbered = np.array([classes.index(name) for name in dataset.classes], int)
        for sample in dataset.scored:
            name = sample.image if len(datasets) == 1 else _name_in(sample.image, datasets[view])
            parts.setdefault(name, {})[view] = replace(sample, classes=renumbered[sample.classes])
    if lonely := [next(iter(part.values())).image for part in parts.values() if len(part) < len(datasets)]:
        raise StationError(
            Message(
                "picture_without_partner",
                "{path} has no picture of that name in every view: add it, or take this one out",
                path=str(lonely[0]),
            )
        )
    evaluation = evaluate_samples(version, list(parts.values()), classes, runtime, narrator, views=list(datasets))
    if not evaluation.outcomes:
        raise StationError(
            Message(
                "all_learned",
                "{version} learned from every picture of {sets}: evaluate it on others",
                version=str(version),
                sets=_joined(datasets),
            )
        )
    if evaluation.learned:
        narrator.say(
            Message(
                "learned_left_out",
                "Left out {count} pictures that {version} learned from.",
                count=evaluation.learned,
                version=str(version),
            )
        )
    return evaluation


def evaluate_samples(
    version: Version,
    parts: Sequence[LabelledPart],
    classes: Sequence[str],
    runtime: Runtime,
    narrator: Narrator,
    learned: set[str] | None = None,
    views: Sequence[str] = (),
) -> Evaluation:
    """Parts with a `learned` fingerprint are left out: by default, the version's own."""
    known = version.learned() if learned is None else learned
    kept = {name: view for name, view in version.recipe.views.items() if not views or name in views}
    judged = replace(version, recipe=version.recipe.model_copy(update={"views": kept}))
    evaluation = Evaluation(Inspector(judged, runtime, _LEAST_CONFIDENCE, batched=True), classes, BoxScores(classes))
    waiting: deque[LabelledPart] = deque()

    def unseen(acquisitions: Iterable[Acquisition]) -> Iterator[Acquisition]:
        for part, acquisition in zip(narrator.each(parts, "Evaluating"), acquisitions, strict=True):
            frames = acquisition.frames.values()
            if unread := [frame.fault for frame in frames if frame.pixels is None]:
                raise StationError(Message("replace_picture", "{cause}: replace it or take it out", cause=unread[0]))
            if any(frame.pixels is not None and fingerprint(frame.pixels) in known for frame in frames):
                evaluation.learned += 1
            else:
                waiting.append(part)
                yield acquisition

    files = read_parts([{view: sample.image for view, sample in part.items()} for part in parts])
    evaluation.inspector.each(unseen(files), lambda inspection: evaluation.add(waiting.popleft(), inspection))
    return evaluation


def _name_in(image: Path, dataset: Path) -> str:
    folder = absolute(dataset if dataset.is_dir() else dataset.parent)
    return part_name(image, folder if image.is_relative_to(folder) else image.parent)


def _joined(datasets: Mapping[str, Path]) -> str:
    return " and ".join(map(str, datasets.values()))
