"""AUROC, average precision and the COCO measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from inference.findings import Defect
from inference.geometry import Array, box_areas

PAPER_CONFIDENCE = 0.25
_DROPPED_BITS = 13  # leaves 10 of a float32's 23 fraction bits: 0.1% steps at any magnitude


@dataclass(frozen=True)
class Ranking:
    """How many good and defective cases have each score, from the lowest score up."""

    good: Array
    defective: Array

    @classmethod
    def of(cls, scores: Array, defective: Array) -> "Ranking":
        levels, places = np.unique(scores, return_inverse=True)
        return cls(*(np.bincount(places[side], minlength=len(levels)) for side in (~defective, defective)))

    def curves(self) -> tuple[Array, Array, Array]:
        """As the limit falls: the share of good cases flagged, that of defective ones, and the precision."""
        used = (self.good + self.defective)[::-1] > 0
        alarms, hits = self.good[::-1][used].cumsum(), self.defective[::-1][used].cumsum()
        return alarms / alarms[-1], hits / hits[-1], hits / (hits + alarms)

    def auroc(self) -> float | None:
        if not (self.good.any() and self.defective.any()):
            return None
        beaten = (self.good.cumsum() - self.good / 2) / self.good.sum()
        return float(beaten @ self.defective / self.defective.sum())

    def average_precision(self) -> float | None:
        if not (self.good.any() and self.defective.any()):
            return None
        _, recall, precision = self.curves()
        return float(np.diff(recall, prepend=0) @ precision)


class PixelScores:
    """Collects anomaly maps in fixed memory. A float's bits rise with its value, so they bin any map."""

    def __init__(self) -> None:
        self._good, self._defective, self._by_region = np.zeros((3, 1 << (31 - _DROPPED_BITS)))

    def add(self, heat: Array, defective: Array) -> None:
        levels = abs(heat.astype(np.float32)).view(np.int32) >> _DROPPED_BITS
        regions = cv2.connectedComponents(defective.astype(np.uint8))[1][defective].astype(np.intp)
        self._good += np.bincount(levels[~defective], minlength=len(self._good))
        np.add.at(self._defective, levels[defective], 1)
        np.add.at(self._by_region, levels[defective], 1 / np.bincount(regions)[regions])

    def figures(self) -> dict[str, float | None]:
        pixels, aupro = Ranking(self._good, self._defective), None
        if pixels.auroc() is not None:
            # As the ROC curve, but every defect counts the same, however small, and only up to 30% false pixels.
            alarms, overlap, _ = Ranking(self._good, self._by_region).curves()
            aupro = float(np.interp(np.linspace(0, 0.3, 3001)[1:], [0, *alarms], [0, *overlap]).mean())
        return {"pixel_auroc": pixels.auroc(), "pixel_ap": pixels.average_precision(), "aupro": aupro}


class BoxScores:
    """Collects true and found boxes, picture by picture."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = list(classes)
        self._pictures = 0
        self._truth: list[dict[str, Any]] = []
        self._found: list[dict[str, Any]] = []

    def add(self, true_xyxy: Array, true_classes: Array, found: Sequence[Defect]) -> None:
        self._pictures += 1

        def entry(box: Sequence[float], index: int) -> dict[str, Any]:
            x1, y1, x2, y2 = map(float, box)
            return {"image_id": self._pictures, "category_id": index + 1, "bbox": [x1, y1, x2 - x1, y2 - y1]}

        for box, area, index in zip(true_xyxy, box_areas(true_xyxy), true_classes, strict=True):
            self._truth.append(
                {**entry(box, int(index)), "id": len(self._truth) + 1, "area": float(area), "iscrowd": 0}
            )
        for defect in found:
            if defect.label not in self._classes:
                self._classes.append(defect.label)
            self._found.append(
                {**entry(defect.box_xyxy, self._classes.index(defect.label)), "score": defect.confidence}
            )

    def figures(self) -> dict[str, Any]:
        """COCO mAP, and precision and recall over all boxes at the paper's confidence and an overlap of 0.5."""
        if not self._truth:
            return {}
        counts = np.bincount([entry["category_id"] - 1 for entry in self._truth], minlength=len(self._classes))
        present = counts > 0
        by_overlap, _ = self._match(self._found)
        confident = [entry for entry in self._found if entry["score"] >= PAPER_CONFIDENCE]
        hits = float(self._match(confident)[1][present] @ counts[present])
        return {
            "map50": float(by_overlap[0, present].mean()),
            "map50_95": float(by_overlap[:, present].mean()),
            "precision": hits / len(confident) if confident else None,
            "recall": hits / int(counts.sum()),
            "classes": {
                name: {
                    "boxes": int(counts[index]),
                    "ap50": float(by_overlap[0, index]) if present[index] else None,
                }
                for index, name in enumerate(self._classes)
            },
        }

    def _match(self, found: list[dict[str, Any]]) -> tuple[Array, Array]:
        """AP by overlap and class, and recall at an overlap of 0.5 by class."""
        if not found:
            return np.zeros((10, len(self._classes))), np.zeros(len(self._classes))
        truth = COCO({
            "images": [{"id": picture + 1} for picture in range(self._pictures)],
            "categories": [{"id": index + 1, "name": name} for index, name in enumerate(self._classes)],
            "annotations": self._truth,
        })  # fmt: skip
        scorer = COCOeval_faster(truth, truth.loadRes(found), "bbox", print_function=lambda *_: None)
        scorer.evaluate()
        scorer.accumulate()
        # The last two axes are the range of sizes (first: all) and the cap on boxes (last: 100).
        return scorer.eval["precision"][..., 0, -1].mean(axis=1), scorer.eval["recall"][0, :, 0, -1]
