"""From the detector's output to boxes. Importing this does not import torch."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from inference.errors import InferenceError
from inference.findings import Defect
from inference.geometry import Affine, Array, Size, box_areas, clip_boxes, invert, map_boxes
from inference.runtime.network import Network
from inference.tools.defects.settings import STRIDES, WEIGHTS_FILE, DetectorSettings
from resources.messages import Message

if TYPE_CHECKING:
    from torch import nn

_MOST_CANDIDATES = 3000
_MOST_BOXES = 100


@dataclass(frozen=True, slots=True)
class Detections:
    """Most confident first, in the view's pixels."""

    boxes_xyxy: Array
    confidences: Array
    classes: Array
    anchors: Array


def detector_network(settings: DetectorSettings, folder: Path) -> Network:
    def build() -> "nn.Module":
        from inference.tools.defects.network import DaerYolo

        return DaerYolo(settings)

    return Network(folder / WEIGHTS_FILE, build)


def screen_network(settings: DetectorSettings, size: Size, folder: Path) -> Network:
    def build() -> "nn.Module":
        from inference.tools.defects.network import Screen

        return Screen(settings)

    return Network(folder / WEIGHTS_FILE, build, size=size)


@lru_cache(maxsize=8)
def anchor_grid(size: Size) -> Array:
    """x, y and stride of each anchor, in the order of the network's output."""
    levels = []
    for stride in STRIDES:
        y, x = (np.mgrid[: size[1] // stride, : size[0] // stride].reshape(2, -1) + 0.5) * stride
        levels.append(np.stack([x, y, np.full_like(x, stride)], axis=1))
    return np.concatenate(levels).astype(np.float32)


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def decode(output: Array, settings: DetectorSettings, least_confidence: float) -> Detections:
    if not np.isfinite(output).all():
        raise InferenceError(Message("detector_not_a_number", "the defect detector's output is not a number"))
    anchors, classes = np.divmod(np.flatnonzero(output[:, 4:] >= log_odds(least_confidence)), output.shape[1] - 4)
    logits = output[anchors, 4 + classes]
    order = np.argsort(-logits, kind="stable")[:_MOST_CANDIDATES]
    anchors, classes, confidences = anchors[order], classes[order], 1 / (1 + np.exp(-logits[order]))
    grid = anchor_grid(settings.crop.size)[anchors]
    sides = output[anchors, :4] * grid[:, 2:]
    corners, spans = grid[:, :2] - sides[:, :2], sides[:, :2] + sides[:, 2:]
    kept = cv2.dnn.NMSBoxesBatched(
        np.hstack([corners, spans]).tolist(), confidences.tolist(), classes.tolist(), 0, settings.nms_iou
    )
    best = np.sort(np.asarray(kept, int).ravel())[:_MOST_BOXES]
    return Detections(np.hstack([corners, corners + spans])[best], confidences[best], classes[best], anchors[best])


def defects_in_frame(
    found: Detections, settings: DetectorSettings, from_frame: Affine, size: Size
) -> dict[int, Defect]:
    """By their place in `found`. A box that lies wholly in the padding round the frame is none."""
    boxes = clip_boxes(map_boxes(found.boxes_xyxy, invert(from_frame)), size)
    return {
        place: Defect(
            settings.classes[found.classes[place]],
            float(found.confidences[place]),
            tuple(boxes[place].round(1).tolist()),
        )
        for place in np.flatnonzero(box_areas(boxes) > 0).tolist()
    }
