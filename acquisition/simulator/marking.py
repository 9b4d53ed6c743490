"""The printed marking, in a stroke font of its own: OpenCV's fonts differ from version to version."""

from functools import cache
from typing import TypeAlias

import cv2
import numpy as np

from acquisition.images import Image
from acquisition.simulator.part_types import PartType

RATING = "471"
OTHER_RATINGS = ("271", "431", "470")  # real voltage codes, each one digit away

_BRAND = "VSP"
_SUPERSAMPLE = 4

_Stroke: TypeAlias = list[tuple[float, float]]


def _arc(x: float, y: float, half_width: float, half_height: float, start: int, end: int) -> _Stroke:
    angles = np.radians(np.linspace(start, end, 16))
    return list(zip(x + half_width * np.cos(angles), y + half_height * np.sin(angles), strict=True))


# Each glyph fills a unit square, y down.
_GLYPHS: dict[str, list[_Stroke]] = {
    "0": [[*_arc(0.5, 0.3, 0.5, 0.3, 180, 360), *_arc(0.5, 0.7, 0.5, 0.3, 0, 180), (0, 0.3)]],
    "1": [[(0.15, 0.22), (0.62, 0), (0.62, 1)]],
    "2": [[*_arc(0.5, 0.26, 0.47, 0.26, 185, 395), (0, 1), (1, 1)]],
    "3": [_arc(0.48, 0.23, 0.45, 0.23, 200, 450), _arc(0.48, 0.73, 0.5, 0.27, 270, 520)],
    "4": [[(0.76, 1), (0.76, 0), (0, 0.7), (1, 0.7)]],
    "5": [[(0.9, 0), (0.16, 0), *_arc(0.48, 0.68, 0.52, 0.32, 225, 510)]],
    "7": [[(0, 0), (1, 0), (0.32, 1)]],
    "D": [[(0, 0), *_arc(0.35, 0.5, 0.65, 0.5, 270, 450), (0, 1), (0, 0)]],
    "K": [[(0, 0), (0, 1)], [(0.95, 0), (0, 0.62)], [(0.32, 0.42), (1, 1)]],
    "P": [[(0, 1), (0, 0), *_arc(0.55, 0.28, 0.45, 0.28, 270, 450), (0, 0.56)]],
    "S": [[*_arc(0.5, 0.24, 0.46, 0.24, 340, 100), *_arc(0.5, 0.74, 0.5, 0.26, 280, 520)]],
    "V": [[(0, 0), (0.5, 1), (1, 0)]],
}


@cache
def stamp(kind: PartType, rating: str) -> Image:
    """Ink coverage, 0 to 255, of the marking. The stamp's middle goes on the disc's centre."""
    fine = _blank(kind)
    for line, text in enumerate((_BRAND, _type_code(kind, rating))):
        thickness = round(kind.radius * _SUPERSAMPLE * (0.042, 0.033)[line])
        for place, glyph in enumerate(text):
            corner, size = _cell(kind, line, place - (len(text) - 1) / 2)
            strokes = [np.rint(corner + np.array(each) * size).astype(np.int32) for each in _GLYPHS[glyph]]
            cv2.polylines(fine, strokes, False, (255,), thickness)
    return _reduce(fine)


@cache
def differing_digit(kind: PartType, rating: str) -> Image:
    """On the stamp, the cell of the digit in which `rating` differs from the right one."""
    text, right = _type_code(kind, rating), _type_code(kind, RATING)
    place = next(place for place, glyph in enumerate(text) if glyph != right[place])
    corner, size = _cell(kind, 1, place - (len(text) - 1) / 2)
    pad = 0.03 * kind.radius * _SUPERSAMPLE
    (left, top), (end, bottom) = (corner - pad).astype(int), (corner + size + pad).astype(int)
    fine = _blank(kind)
    fine[top:bottom, left:end] = 255
    return _reduce(fine)


def _type_code(kind: PartType, rating: str) -> str:
    return f"{kind.size_code}D{rating}K"


def _cell(kind: PartType, line: int, place: float) -> tuple[Image, Image]:
    """The top left corner and the size of a glyph, `place` pitches right of the middle."""
    pitch, width, top, height = ((0.27, 0.18, -0.38, 0.28), (0.182, 0.115, 0.05, 0.25))[line]
    unit = kind.radius * _SUPERSAMPLE
    return unit * np.array([1 + place * pitch - width / 2, 0.5 + top]), unit * np.array([width, height])


def _blank(kind: PartType) -> Image:
    return np.zeros((kind.radius * _SUPERSAMPLE, 2 * kind.radius * _SUPERSAMPLE), np.uint8)


def _reduce(fine: Image) -> Image:
    return cv2.resize(fine, None, fx=1 / _SUPERSAMPLE, fy=1 / _SUPERSAMPLE, interpolation=cv2.INTER_AREA)
