"""Training pictures for the detector: tiles at native scale, cut round the defects and augmented."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from acquisition.images import Image, as_bgr
from inference.geometry import (
    Affine,
    Array,
    box_areas,
    centre_of,
    clip_boxes,
    map_boxes,
    round_up,
    similarity,
    size_of,
)
from inference.locate.crops import PADDING_BGR, STRIDE
from inference.locate.settings import CropSettings
from inference.tools.defects.settings import Augmentation

_ON_A_DEFECT = 0.8  # share of tiles; the rest lie anywhere, good parts included
_LEAST_VISIBLE = 0.3  # of a box's area, for it to stay a label
_LEAST_TILE, _MOST_TILE = 160, 320


@dataclass(frozen=True, slots=True)
class Example:
    """The detector's view of one picture, less any padding at the right and bottom."""

    pixels: Image
    boxes_xyxy: Array
    classes: Array


@dataclass(frozen=True, slots=True)
class Tile:
    """A cell of one of a batch's pictures, and what it shows."""

    place: int
    cell: tuple[int, int, int, int]  # left, top, right, bottom
    example: int
    affine: Affine  # from the example to the cell
    gain: float
    offset: float


@dataclass(frozen=True, slots=True)
class Batch:
    shape: tuple[int, int, int, int]  # pictures, height, width, colours
    tiles: list[Tile]
    truth: Array  # a row of picture, class, x1, y1, x2, y2 for each box

    def render(self, examples: Sequence[Example]) -> Image:
        pictures = np.empty(self.shape, np.uint8)
        for tile in self.tiles:
            left, top, right, bottom = tile.cell
            source, size = examples[tile.example].pixels, (right - left, bottom - top)
            pixels = cv2.warpAffine(source, tile.affine, size, flags=cv2.INTER_LINEAR, borderValue=PADDING_BGR)
            pictures[tile.place, top:bottom, left:right] = as_bgr(
                cv2.addWeighted(pixels, tile.gain, pixels, 0, tile.offset)
            )
        return pictures


class TileSampler:
    def __init__(
        self, examples: Sequence[Example], windows: Sequence[CropSettings], augmentation: Augmentation, batch: int
    ) -> None:
        self._examples, self._view, self._augmentation, self._batch = examples, windows[0], augmentation, batch
        cut_as = {size_of(example.pixels) for example in examples}
        self._screen = windows[-1].size if windows[-1] != windows[0] and windows[-1].size in cut_as else None
        self._owners = np.concatenate([np.full(len(example.classes), place) for place, example in enumerate(examples)])
        self._boxes = np.concatenate([example.boxes_xyxy for example in examples])
        classes = np.concatenate([example.classes for example in examples])
        # Halfway between the natural shares and equal ones: a short run must still meet the rare classes.
        self._cumulative_weights = (np.bincount(classes)[classes] ** -0.5).cumsum()
        self._tile, self._closing_tiles = self._view.size, [window.size for window in windows]
        if augmentation.tiles:
            usual_box = np.quantile((self._boxes[:, 2:] - self._boxes[:, :2]).max(axis=1), 0.9)
            side = min(max(round_up(usual_box, STRIDE), _LEAST_TILE), _MOST_TILE)
            filled = np.median([size_of(example.pixels) for example in examples], axis=0) // STRIDE * STRIDE
            width, height = np.clip(filled, STRIDE, side).astype(int).tolist()
            self._tile = (width, height)
            # Attention pools over the whole picture, so the run closes on pictures more like the real ones.
            most = 5 * side // 2 // STRIDE * STRIDE
            self._closing_tiles = [(min(width, most), min(height, most)) for width, height in self._closing_tiles]

    def batch(self, rng: Generator, done: float) -> Batch:
        closing = done > 1 - self._augmentation.closing
        size = self._closing_tiles[rng.integers(len(self._closing_tiles))] if closing else self._tile
        count = max(4, round(self._batch * math.prod(self._tile) / math.prod(size)))
        tiles, truth = [], []
        for place in range(count):
            cells = [(0, 0, *size)]
            if not closing and rng.random() < self._augmentation.mosaic:
                x, y = (rng.uniform(0.3, 0.7, 2) * size).astype(int).tolist()
                cells = [(0, 0, x, y), (x, 0, size[0], y), (0, y, x, size[1]), (x, y, *size)]
            for cell in cells:
                draw = self._draw_screened if closing and size == self._screen else self._draw
                tiles.append(draw(rng, place, cell))
                truth.append(self._truth(tiles[-1]))
        return Batch((count, size[1], size[0], 3), tiles, np.concatenate(truth).astype(np.float32))

    def _draw(self, rng: Generator, place: int, cell: tuple[int, int, int, int]) -> Tile:
        settings, size = self._augmentation, (cell[2] - cell[0], cell[3] - cell[1])
        scale = (1 + settings.scale) ** rng.uniform(-1, 1)
        half = np.divide(size, 2 * scale)
        if rng.random() < _ON_A_DEFECT:
            chosen = self._cumulative_weights.searchsorted(rng.uniform(0, self._cumulative_weights[-1]))
            index, box = int(self._owners[chosen]), self._boxes[chosen]
            slack = abs(half - (box[2:] - box[:2]) / 2)
            middle = (box[:2] + box[2:]) / 2 + rng.uniform(-1, 1, 2) * slack
        else:
            index = int(rng.integers(len(self._examples)))
            middle = rng.uniform(0, size_of(self._examples[index].pixels))
        # Stay on the picture, but for a little play so that a defect does not always meet the same anchors.
        picture_middle = np.array(centre_of(size_of(self._examples[index].pixels)))
        room = abs(picture_middle - half)
        middle = picture_middle + (middle - picture_middle).clip(-room, room) + rng.uniform(-8, 8, 2)

        angle = math.radians(rng.uniform(-1, 1) * settings.degrees) * (rng.random() < 0.5)
        affine = similarity(middle, centre_of(size), angle, scale)
        # A part is always shown the same way up; a whole frame has no up.
        for axis in (0,) if self._view.follows_part else (0, 1):
            if rng.random() < 0.5:
                affine[axis] *= -1
                affine[axis, 2] += size[axis] - 1
        gain, offset = rng.uniform(-1, 1, 2) * settings.light
        return Tile(place, cell, index, affine, 1 + gain, offset * 50)

    def _draw_screened(self, rng: Generator, place: int, cell: tuple[int, int, int, int]) -> Tile:
        """Just as the screen will see it. There a part always meets the same anchors, which has a bias of its own."""
        while size_of(self._examples[(tile := self._draw(rng, place, cell)).example].pixels) != self._screen:
            pass
        return replace(tile, affine=similarity((0, 0), rng.uniform(-1, 1, 2)))

    def _truth(self, tile: Tile) -> Array:
        example, (left, top, right, bottom) = self._examples[tile.example], tile.cell
        size, whole = (right - left, bottom - top), map_boxes(example.boxes_xyxy, tile.affine)
        boxes = clip_boxes(whole, size)
        visible = box_areas(boxes) > np.minimum(_LEAST_VISIBLE * box_areas(whole), 0.2 * math.prod(size))
        rows = [np.full(len(boxes), tile.place), example.classes, np.add(boxes, [left, top, left, top])]
        return np.column_stack(rows)[visible]
