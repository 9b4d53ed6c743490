"""Training pictures for the detector: tiles at native scale, cut round the defects and augmented."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from acquisition.images import Image, as_bgr
from inference.body.settings import View
from inference.body.views import PADDING_BGR, STRIDE
from inference.detection.settings import Augmentation
from inference.geometry import (
    Array,
    Size,
    box_areas,
    centre_of,
    clip_boxes,
    map_boxes,
    round_up,
    similarity,
    size_of,
)

_ON_A_DEFECT = 0.8  # share of tiles; the rest lie anywhere, good parts included
_LEAST_VISIBLE = 0.3  # of a box's area, for it to stay a label
_LEAST_TILE, _MOST_TILE = 160, 320


@dataclass(frozen=True, slots=True)
class Example:
    """The detector's view of one picture, less any padding at the right and bottom."""

    pixels: Image
    boxes_xyxy: Array
    classes: Array


class TileSampler:
    def __init__(self, examples: Sequence[Example], view: View, augmentation: Augmentation, batch: int) -> None:
        self._examples, self._view, self._augmentation, self._batch = examples, view, augmentation, batch
        self._owners = np.concatenate([np.full(len(example.classes), place) for place, example in enumerate(examples)])
        self._boxes = np.concatenate([example.boxes_xyxy for example in examples])
        classes = np.concatenate([example.classes for example in examples])
        # Halfway between the natural shares and equal ones: a short run must still meet the rare classes.
        self._cumulative_weights = (np.bincount(classes)[classes] ** -0.5).cumsum()
        self._tile = self._closing_tile = view.size
        if augmentation.tiles:
            usual_box = np.quantile((self._boxes[:, 2:] - self._boxes[:, :2]).max(axis=1), 0.9)
            side = min(max(round_up(usual_box, STRIDE), _LEAST_TILE), _MOST_TILE)
            filled = np.median([size_of(example.pixels) for example in examples], axis=0) // STRIDE * STRIDE
            width, height = np.clip(filled, STRIDE, side).astype(int).tolist()
            self._tile = (width, height)
            # Attention pools over the whole picture, so the run closes on pictures more like the real ones.
            self._closing_tile = (
                min(view.size[0], 5 * side // 2 // STRIDE * STRIDE),
                min(view.size[1], 5 * side // 2 // STRIDE * STRIDE),
            )

    def batch(self, rng: Generator, done: float) -> tuple[Image, Array]:
        """Pictures, and a row of picture, class, x1, y1, x2, y2 for each box."""
        closing = done > 1 - self._augmentation.closing
        size = self._closing_tile if closing else self._tile
        count = max(4, round(self._batch * math.prod(self._tile) / math.prod(size)))
        pictures = np.empty((count, size[1], size[0], 3), np.uint8)
        truth = []
        for place, picture in enumerate(pictures):
            cells = [(0, 0, *size)]
            if not closing and rng.random() < self._augmentation.mosaic:
                x, y = (rng.uniform(0.3, 0.7, 2) * size).astype(int).tolist()
                cells = [(0, 0, x, y), (x, 0, size[0], y), (0, y, x, size[1]), (x, y, *size)]
            for left, top, right, bottom in cells:
                tile = self._cut(rng, (right - left, bottom - top))
                picture[top:bottom, left:right] = as_bgr(tile.pixels)
                boxes = np.add(tile.boxes_xyxy, [left, top, left, top])
                truth.append(np.column_stack([np.full(len(boxes), place), tile.classes, boxes]))
        return pictures, np.concatenate(truth).astype(np.float32)

    def _cut(self, rng: Generator, size: Size) -> Example:
        settings = self._augmentation
        scale = (1 + settings.scale) ** rng.uniform(-1, 1)
        half = np.divide(size, 2 * scale)
        if rng.random() < _ON_A_DEFECT:
            chosen = self._cumulative_weights.searchsorted(rng.uniform(0, self._cumulative_weights[-1]))
            example, box = self._examples[self._owners[chosen]], self._boxes[chosen]
            slack = abs(half - (box[2:] - box[:2]) / 2)
            middle = (box[:2] + box[2:]) / 2 + rng.uniform(-1, 1, 2) * slack
        else:
            example = self._examples[int(rng.integers(len(self._examples)))]
            middle = rng.uniform(0, size_of(example.pixels))
        # Stay on the picture, but for a little play so that a defect does not always meet the same anchors.
        picture_middle = np.array(centre_of(size_of(example.pixels)))
        room = abs(picture_middle - half)
        middle = picture_middle + (middle - picture_middle).clip(-room, room) + rng.uniform(-8, 8, 2)

        angle = math.radians(rng.uniform(-1, 1) * settings.degrees) * (rng.random() < 0.5)
        affine = similarity(middle, centre_of(size), angle, scale)
        # A part is always shown the same way up; a whole frame has no up.
        for axis in (0,) if self._view.follows_part else (0, 1):
            if rng.random() < 0.5:
                affine[axis] *= -1
                affine[axis, 2] += size[axis] - 1
        pixels = cv2.warpAffine(example.pixels, affine, size, flags=cv2.INTER_LINEAR, borderValue=PADDING_BGR)
        gain, offset = rng.uniform(-1, 1, 2) * settings.light
        pixels = cv2.addWeighted(pixels, 1 + gain, pixels, 0, offset * 50)

        whole = map_boxes(example.boxes_xyxy, affine)
        boxes = clip_boxes(whole, size)
        visible = box_areas(boxes) > np.minimum(_LEAST_VISIBLE * box_areas(whole), 0.2 * math.prod(size))
        return Example(pixels, boxes[visible], example.classes[visible])
