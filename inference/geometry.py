"""Affine maps between a frame and its views.

An `Affine` is 2×3 and maps pixel centres, as OpenCV's warps do. A box is x1, y1, x2, y2 on pixel
edges, so the box of the single pixel (0, 0) is 0, 0, 1, 1. A `Size` is width, height.
"""

import math
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from acquisition.images import Image

Array: TypeAlias = NDArray[Any]
Affine: TypeAlias = Array
Size: TypeAlias = tuple[int, int]
Point: TypeAlias = tuple[float, float]


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def centre_of(size: Size) -> Point:
    return (size[0] - 1) / 2, (size[1] - 1) / 2


def round_up(length: float, step: int) -> int:
    return max(1, math.ceil(length / step)) * step


def similarity(source: Point | Array, target: Point | Array, angle: float = 0, scale: float = 1) -> Affine:
    """Take `source` to `target`, turning about it by `angle` radians, clockwise on the screen."""
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    x, y = source
    return np.array([[cos, -sin, target[0] - cos * x + sin * y], [sin, cos, target[1] - sin * x - cos * y]])


def resizing(source: Size, target: Size) -> Affine:
    """The map that `cv2.resize` applies."""
    x, y = target[0] / source[0], target[1] / source[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2]])


def then(first: Affine, second: Affine) -> Affine:
    joined: Affine = second[:, :2] @ first
    joined[:, 2] += second[:, 2]
    return joined


def invert(affine: Affine) -> Affine:
    return cv2.invertAffineTransform(affine)


def map_points(points: Array, affine: Affine) -> Array:
    mapped: Array = points @ affine[:, :2].T + affine[:, 2]
    return mapped


def map_boxes(boxes_xyxy: Array, affine: Affine) -> Array:
    """Map each box as the ellipse inside it.

    That is exact for quarter turns. At other angles the hull of the corners would double a round
    defect's area, and double it again on the way back.
    """
    centres = map_points((boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2 - 0.5, affine) + 0.5
    halves = np.sqrt(((boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]) / 2) ** 2 @ (affine[:, :2] ** 2).T)
    return np.hstack([centres - halves, centres + halves])


def bounds(points: Array) -> tuple[Array, Array]:
    """The least and the greatest x and y. numpy is slow to reduce across rows of two."""
    columns = np.ascontiguousarray(points.T)
    return columns.min(axis=1), columns.max(axis=1)


def clip_boxes(boxes_xyxy: Array, size: Size) -> Array:
    clipped: Array = np.clip(boxes_xyxy, 0, [*size, *size])
    return clipped


def box_areas(boxes_xyxy: Array) -> Array:
    areas: Array = (boxes_xyxy[:, 2] - boxes_xyxy[:, 0]) * (boxes_xyxy[:, 3] - boxes_xyxy[:, 1])
    return areas


def warp(image: Image, affine: Affine, size: Size, fill: tuple[float, ...] = (0, 0, 0)) -> Image:
    """Resample so that every source pixel counts: a pinhole must not fall between the samples."""
    if _halvings(_scale_of(affine)):
        image, affine = source_of(image, affine, size)
    if abs(affine - (whole := affine.round())).max() < 1e-6:
        return cv2.warpAffine(image, whole, size, flags=cv2.INTER_NEAREST, borderValue=fill)
    return cv2.warpAffine(image, affine, size, flags=cv2.INTER_LINEAR, borderValue=fill)


def source_of(image: Image, affine: Affine, size: Size) -> tuple[Image, Affine]:
    """Only what the view shows, halved until bilinear sampling skips no pixel, and the map from that."""
    halvings = _halvings(_scale_of(affine))
    step = 2**halvings  # the corner is even at every halving
    shown = map_points(np.array([(0, 0), (size[0], 0), size, (0, size[1])]), invert(affine)) // step
    left, top = ((shown.min(axis=0) - 3) * step).clip(0, np.subtract(size_of(image), 1)).astype(int) // step * step
    right, bottom = ((shown.max(axis=0) + 4) * step).clip((left + step, top + step)).astype(int)
    image, affine = image[top:bottom, left:right], then(similarity((0, 0), (left, top)), affine)
    for _ in range(halvings):
        half = (max(1, image.shape[1] // 2), max(1, image.shape[0] // 2))
        affine = then(resizing(half, size_of(image)), affine)
        image = cv2.resize(image, half, interpolation=cv2.INTER_LINEAR)
    return image, affine


def largest_source(image_size: Size, scale: float, size: Size) -> Size:
    """That `source_of` gives, at any angle."""
    step = 2 ** _halvings(scale)
    side = math.ceil(math.hypot(*size) / (scale * step)) + 8
    return min(side, max(1, image_size[0] // step)), min(side, max(1, image_size[1] // step))


def _scale_of(affine: Affine) -> float:
    return math.hypot(affine[0, 0], affine[1, 0])


def _halvings(scale: float) -> int:
    """A scale of one half is one half at any angle, whatever the rounding."""
    return max(0, math.ceil(math.log2(0.5 / scale) - 1e-9))


def box_overlaps(first_xyxy: Array, second_xyxy: Array) -> Array:
    """Intersection over union of each of the first boxes with each of the second."""
    spans = np.minimum(first_xyxy[:, None, 2:], second_xyxy[:, 2:]) - np.maximum(
        first_xyxy[:, None, :2], second_xyxy[:, :2]
    )
    shared = spans.clip(0).prod(axis=2)
    overlaps: Array = shared / (box_areas(first_xyxy)[:, None] + box_areas(second_xyxy) - shared)
    return overlaps
