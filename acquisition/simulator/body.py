"""The coated body of one part before it is lit: shape, colour, gloss and print, each with its spread."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from acquisition.images import Image
from acquisition.simulator.chance import grain, swell
from acquisition.simulator.part_types import Colour, PartType

# How far a good part's print strays. A misaligned one starts well beyond both.
PRINT_SHIFT = 0.03  # of the radius, along each axis
PRINT_TURN = 2.0  # degrees


@dataclass(slots=True)
class Body:
    """Layers on the part's canvas. Defects change them in place."""

    kind: PartType
    depth: Image  # distance inside the outline; negative outside
    relief: Image  # height on top of the rounded shape that the outline gives
    colour: Image  # BGR
    gloss: Image  # 0 to 1
    ink: Image  # coverage, 0 to 255; already part of `colour`
    spoilt: Image  # where there are defects so far

    def paint(self, window: tuple[slice, slice], cover: Image, colour: Colour | Image, gloss: float) -> None:
        """Lay another material over a window of the canvas, with a coverage from 0 to 1."""
        under = self.colour[window]
        under[:] = np.clip(under + cover[..., None] * (np.asarray(colour, np.float32) - under), 0, 255)
        self.gloss[window] += cover * (gloss - self.gloss[window])


@dataclass(frozen=True, slots=True)
class PrintPlace:
    x: float
    y: float
    degrees: float

    def put(self, kind: PartType, stamp: Image) -> Image:
        """A layer of the stamp, moved on to the canvas."""
        middle = ((stamp.shape[1] - 1) / 2, (stamp.shape[0] - 1) / 2)
        matrix = np.array(cv2.getRotationMatrix2D(middle, self.degrees, 1))
        matrix[:, 2] += (kind.origin + self.x - middle[0], kind.origin + self.y - middle[1])
        return cv2.warpAffine(stamp, matrix, kind.body_shape[::-1])


def good_print_place(kind: PartType, rng: Generator) -> PrintPlace:
    x, y = rng.uniform(-PRINT_SHIFT, PRINT_SHIFT, 2) * kind.radius
    return PrintPlace(x, y, rng.uniform(-PRINT_TURN, PRINT_TURN))


def good_body(kind: PartType, rng: Generator, ink: Image) -> Body:
    shape = kind.body_shape
    depth = _disc_depth(kind) + swell(rng, shape, 0.7 * kind.radius) * (0.011 * kind.radius)
    for side in (-1, 1):
        _add_run_down(kind, rng, depth, side)

    relief = _dome(kind) * rng.uniform(0.85, 1.15)
    relief += swell(rng, shape, 26) * 0.5
    relief += grain(rng, shape, 2.2) * 0.06  # orange peel

    epoxy = np.array(kind.epoxy) * rng.uniform(0.955, 1.045) + rng.uniform(-4, 4, 3)
    density = cv2.multiply(ink, _ink_density(rng, shape), scale=1 / 255)
    # One look-up turns ink density into colour, which is far cheaper than blending.
    palette = np.linspace(epoxy, kind.ink, 256).astype(np.uint8).reshape(256, 1, 3)
    colour = cv2.applyColorMap(density, palette)
    filler = cv2.convertScaleAbs(grain(rng, shape, 0.8) + 1.5 * swell(rng, shape, 34), alpha=2.2, beta=200)
    colour = cv2.multiply(colour, cv2.cvtColor(filler, cv2.COLOR_GRAY2BGR), scale=1 / 200)
    gloss = np.float32(rng.uniform(0.82, 1)) - density * np.float32(0.45 / 255)
    return Body(kind, depth, relief, colour, gloss, ink, np.zeros(shape, np.uint8))


@cache
def coordinates(kind: PartType) -> tuple[Image, Image]:
    """x as a row and y as a column, from the disc's centre."""
    rows, columns = kind.body_shape
    x, y = (np.arange(count, dtype=np.float32) - kind.origin for count in (columns, rows))
    return x[None, :], y[:, None]


def ramp(values: Image) -> Image:
    """Limit to 0..1. Of a distance in pixels, this makes an anti-aliased edge."""
    limited: Image = values.clip(0, 1)
    return limited


def _ink_density(rng: Generator, shape: tuple[int, int]) -> Image:
    return cv2.convertScaleAbs(grain(rng, shape, 0.8), alpha=11, beta=rng.uniform(200, 230))


@cache
def _disc_depth(kind: PartType) -> Image:
    depth: Image = kind.radius - np.hypot(*coordinates(kind))
    return depth


@cache
def _dome(kind: PartType) -> Image:
    """The face's slight crown, and the ridge where the front lead lies on it under the epoxy."""
    x, y = (axis / kind.radius for axis in coordinates(kind))
    crown = 0.08 * kind.radius * (1 - x**2 - y**2)
    foot_x = kind.lead_offset / kind.radius
    foot_y = (1 - foot_x**2) ** 0.5
    across, along = x * foot_y - y * foot_x - 0.1 * (y - foot_y), x * foot_x + y * foot_y
    ends = ramp((along + 0.55) / 0.4) * ramp((1.05 - along) / 0.3)
    ridge = 0.45 * kind.wire_radius * np.exp(-((across * kind.radius / kind.wire_radius) ** 2) / 5) * ends
    dome: Image = cv2.GaussianBlur((crown + ridge).astype(np.float32), (0, 0), 2)
    return dome


def _add_run_down(kind: PartType, rng: Generator, depth: Image, side: int) -> None:
    """Join to the disc the meniscus of epoxy that tapers down one lead."""
    window = np.s_[kind.origin :, kind.origin :] if side > 0 else np.s_[kind.origin :, : kind.origin]
    x, y = coordinates(kind)
    x, y = side * x[:, window[1]], y[window[0]]
    leaves = (kind.radius**2 - kind.lead_offset**2) ** 0.5  # where the lead leaves the disc
    end = kind.run_down + rng.uniform(-4, 4)

    flare = ramp((end - y) / (end - 0.6 * leaves)) ** 1.4
    half_width = kind.wire_radius + 2 + flare * (kind.wire_radius * rng.uniform(1.3, 1.9))
    across = np.abs(x - kind.lead_offset + 3 * flare**2)
    # A parabola inside the outline gives a round back; a true distance would leave a crease.
    leg = np.where(across < half_width, (half_width**2 - across**2) / (2 * half_width), half_width - across)
    leg -= np.maximum(y - end + 7, 0) ** 2 / 13

    disc = depth[window]
    fillet = 9 + 0.1 * kind.radius
    joined = np.maximum(disc, leg) + np.maximum(fillet - np.abs(disc - leg), 0) ** 2 / (4 * fillet)
    fade = ramp(y / (0.8 * leaves)) * ramp(x / 12)
    disc += (joined - disc) * (fade * fade * (3 - 2 * fade))
