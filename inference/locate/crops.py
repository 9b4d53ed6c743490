"""What each network is shown of a frame (Var-MNDR, section 3.1, steps 3, 6 and 7).

A crop has one taught size and scale. Fitting each part to it would pass a 7 mm part as a 10 mm one.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from acquisition.images import Image
from inference.checks import Box
from inference.geometry import (
    Affine,
    Array,
    Size,
    bounds,
    centre_of,
    invert,
    map_points,
    round_up,
    similarity,
    size_of,
    then,
    warp,
)
from inference.locate.outline import OutlineLocator
from inference.locate.part import LocatedPart, Patch
from inference.locate.segment import within
from inference.locate.settings import CropSettings, FrameSettings, LocatorSettings, Region

STRIDE = 32  # both networks halve a picture five times
PADDING_BGR = (114, 114, 114)
_PART_SIDE, _FRAME_SIDE = 256, 384  # a whole frame spends many of its pixels on the background
_RIM = 5  # crop pixels kept round the outline
_WINDOW_MARGIN = 1.06
_WORTH_TURNING = 0.8  # of the window's area


@dataclass(frozen=True, slots=True)
class Framing:
    """How a crop is cut from a frame."""

    size: Size
    from_frame: Affine
    fill: tuple[int, int, int] = PADDING_BGR
    region: Region | None = None  # a neighbour's defect, outside it, is not this part's
    kept: Image | None = None  # the rest of the crop is painted over
    judged: Image | None = None  # where the networks' maps count
    patches: tuple[Patch, ...] = ()

    def source(self, frame: Image) -> tuple[Image, Affine]:
        """What the crop may show, and the map from that."""
        if self.patches:
            return self._patched(frame)
        if self.region is None:
            return frame, self.from_frame
        return within(frame, self.region), then(similarity((0, 0), self.region[:2]), self.from_frame)

    def _patched(self, frame: Image) -> tuple[Image, Affine]:
        """A copy of no more of the frame than the crop shows."""
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self.size
        low, high = bounds(map_points(corners, invert(self.from_frame)))
        left, top = bounds(np.array([(low - 8).clip(0), *((one.left, one.top) for one in self.patches)], int))[0]
        piece = frame[top : int(high[1]) + 8, left : int(high[0]) + 8].copy()
        for patch in self.patches:
            under = piece[patch.top - top :, patch.left - left :][: len(patch.pixels), : patch.pixels.shape[1]]
            under[...] = patch.pixels[: len(under), : under.shape[1]]
        return piece, then(similarity((0, 0), (left, top)), self.from_frame)

    def render(self, frame: Image) -> Image:
        crop = warp(*self.source(frame), self.size, self.fill)
        return crop if self.kept is None else cv2.copyTo(crop, self.kept, _plain(self.size, self.fill).copy())


@dataclass(frozen=True, slots=True)
class Crop:
    pixels: Image
    from_frame: Affine
    body_mask: Image  # where the part is, or should be
    judged_mask: Image  # the same with a rim; the rest is painted over


def plan_upright_crop(frame: FrameSettings, locator: LocatorSettings | None, side: int | None = None) -> CropSettings:
    """About `side`² pixels in the part's own proportions, and never enlarged."""
    side = side or (_PART_SIDE if locator else _FRAME_SIDE)
    if locator is None:
        width, height = map(float, frame.size)
    else:
        left, top, right, bottom = locator.extent
        rim = 2 * _RIM * max(1, math.sqrt((right - left) * (bottom - top)) / side)
        width, height = right - left + rim, bottom - top + rim
    scale = side / math.sqrt(width * height)
    if scale >= 1:
        return CropSettings((round_up(width, STRIDE), round_up(height, STRIDE)), 1.0, locator is not None)
    size = (round_up(width * scale - STRIDE / 2, STRIDE), round_up(height * scale - STRIDE / 2, STRIDE))
    return CropSettings(size, min(size[0] / width, size[1] / height, 1.0), locator is not None)


def upright_crop(frame: Image, part: LocatedPart, locator: OutlineLocator | None, geometry: CropSettings) -> Crop:
    framing, body_mask = frame_upright(frame, part, locator, geometry)
    assert framing.judged is not None
    return Crop(framing.render(frame), framing.from_frame, body_mask, framing.judged)


def frame_upright(
    frame: Image, part: LocatedPart, locator: OutlineLocator | None, geometry: CropSettings
) -> tuple[Framing, Image]:
    """The part upright on a plain ground, for the anomaly models, and where on that it lies."""
    if locator is None or part.outline is None:
        inside = _inside(size_of(frame), geometry)
        return Framing(geometry.size, _corner_to_corner(geometry), judged=inside, patches=part.patches), inside
    left, top, right, bottom = locator.settings.extent
    middle = centre_of(geometry.size)
    origin = (middle[0] - (left + right) / 2 * geometry.scale, middle[1] - (top + bottom) / 2 * geometry.scale)
    from_frame = part.pose.upright(origin, geometry.scale)
    outline = _pixels(map_points(part.outline, from_frame))
    body_mask = cv2.fillPoly(np.zeros(geometry.size[::-1], np.uint8), [outline], 255)
    # The taught outline joins the found one, or masking would tidy away the very chip.
    taught = _pixels(locator.taught_outline * (locator.zoom(frame) * geometry.scale) + origin)
    judged = cv2.dilate(cv2.fillPoly(body_mask.copy(), [taught], 255), np.ones((2 * _RIM + 1,) * 2, np.uint8))
    return Framing(
        geometry.size, from_frame, locator.settings.background_bgr, kept=judged, judged=judged, patches=part.patches
    ), body_mask


def upright_box(locator: LocatorSettings | None, geometry: CropSettings) -> Box:
    """What the upright crop shows, in the frame's pixels: about the part's centre, or from a whole frame's corner."""
    width, height = (side / geometry.scale for side in geometry.size)
    if locator is None:
        return 0, 0, width, height
    left, top, right, bottom = locator.extent
    x, y = (left + right - width) / 2, (top + bottom - height) / 2
    return x, y, x + width, y + height


def plan_window_crop(frame: FrameSettings, parts: Iterable[LocatedPart], most_side: int) -> CropSettings:
    """The frame's own pixels, as far as `most_side` allows, round every part that was seen."""
    spans = [_quarter_turned(part, part.outline)[2] for part in parts if part.outline is not None]
    width, height = np.quantile(spans, 0.98, axis=0) * _WINDOW_MARGIN if spans else frame.size
    scale = float(min(1.0, most_side / max(width, height)))
    return CropSettings((round_up(width * scale, STRIDE), round_up(height * scale, STRIDE)), scale, bool(spans))


def plan_tight_window(parts: Iterable[LocatedPart], geometry: CropSettings) -> CropSettings | None:
    """One that just holds the upright part. None unless it is far smaller, as where long parts lie at any angle."""
    spans = [_turned(part.outline, part.pose.angle)[2] for part in parts if part.outline is not None]
    if not spans:
        return None
    width, height = np.quantile(spans, 0.98, axis=0) * geometry.scale
    size = (min(round_up(width, STRIDE), geometry.size[0]), min(round_up(height, STRIDE), geometry.size[1]))
    return replace(geometry, size=size) if math.prod(size) < _WORTH_TURNING * math.prod(geometry.size) else None


def window(frame: Image, part: LocatedPart, geometry: CropSettings) -> tuple[Image, Affine] | None:
    framing = frame_window(part, geometry)
    return None if framing is None else (framing.render(frame), framing.from_frame)


def frame_window(part: LocatedPart, geometry: CropSettings) -> Framing | None:
    """The part for the detector. None if it does not fit in the crop.

    It is turned by quarter turns, which keep pixels sharp and boxes tight, or upright if it fits only so.
    """
    if not geometry.follows_part or part.outline is None:
        from_frame = _corner_to_corner(geometry)
    else:
        angle, middle, span = _quarter_turned(part, part.outline)
        if (span * geometry.scale > geometry.size).any():
            angle, middle, span = _turned(part.outline, part.pose.angle)
            if (span * geometry.scale > geometry.size).any():
                return None
        from_frame = similarity(middle, centre_of(geometry.size), -angle, geometry.scale)
        from_frame[:, 2] = from_frame[:, 2].round()
    return Framing(geometry.size, from_frame, region=part.region)


@lru_cache(maxsize=4)
def _plain(size: Size, colour: tuple[int, int, int]) -> Image:
    return np.full((*size[::-1], 3), colour, np.uint8)


@lru_cache(maxsize=4)
def _inside(frame_size: Size, geometry: CropSettings) -> Image:
    return warp(np.full(frame_size[::-1], 255, np.uint8), _corner_to_corner(geometry), geometry.size)


def _quarter_turned(part: LocatedPart, outline: Array) -> tuple[float, Array, Array]:
    return _turned(outline, round(part.pose.angle / (math.pi / 2)) * math.pi / 2)


def _turned(outline: Array, angle: float) -> tuple[float, Array, Array]:
    """The angle, and the middle (in the frame) and span of the outline's box when it is turned back by it."""
    low, high = bounds(map_points(outline, similarity((0, 0), (0, 0), -angle)))
    return angle, map_points((low + high) / 2, similarity((0, 0), (0, 0), angle)), high - low


def _corner_to_corner(geometry: CropSettings) -> Affine:
    return similarity((-0.5, -0.5), (-0.5, -0.5), scale=geometry.scale)


def _pixels(points: Array) -> Array:
    return points.round().astype(np.int32)
