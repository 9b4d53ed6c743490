"""Lights a body with a ring light that is fixed to the camera."""

from functools import cache

import cv2
import numpy as np

from acquisition.images import Image
from acquisition.simulator.body import Body, ramp

_TABLE_SIDE = 384
_STEPS_PER_SLOPE = 64
_RING_SLOPE = 0.5  # a surface this steep mirrors the ring into the lens


def light(body: Body, canvas: Image, rotation: Image, lean: Image) -> None:
    """Draw the lit body over the premultiplied BGRA canvas.

    `rotation` turns the canvas's axes into the frame's; `lean` is the part's tilt, as a slope in the frame.
    """
    rim = 6 + 0.2 * body.kind.radius
    inward = ramp(body.depth * (1 / rim))
    height = cv2.scaleAdd(cv2.sqrt(inward * (2 - inward)), 0.72 * rim, body.relief)
    slope_x = cv2.Sobel(height, cv2.CV_32F, 1, 0, ksize=1)
    slope_y = cv2.Sobel(height, cv2.CV_32F, 0, 1, ksize=1)

    # The response to the lamps depends on the slope alone, so it is a table.
    weights, offsets = rotation * (_STEPS_PER_SLOPE / 2), _TABLE_SIDE / 2 + lean * _STEPS_PER_SLOPE
    column, row = (cv2.addWeighted(slope_x, weights[i, 0], slope_y, weights[i, 1], offsets[i]) for i in (0, 1))
    response = cv2.remap(_response_table(), column, row, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    diffuse, mirrored = cv2.split(response)
    glint = cv2.GaussianBlur(cv2.convertScaleAbs(mirrored * body.gloss), (3, 3), 0.7)

    lit = cv2.multiply(body.colour, cv2.cvtColor(diffuse, cv2.COLOR_GRAY2BGR), scale=1 / 200)
    lit = cv2.cvtColor(cv2.add(lit, cv2.cvtColor(glint, cv2.COLOR_GRAY2BGR)), cv2.COLOR_BGR2BGRA)
    cover = cv2.merge([cv2.convertScaleAbs(ramp(body.depth), alpha=255)] * 4)
    under = canvas[: len(cover)]
    behind = cv2.multiply(under, cv2.bitwise_not(cover), scale=1 / 255)
    under[:] = cv2.add(cv2.multiply(lit, cover, scale=1 / 255), behind)


@cache
def _response_table() -> Image:
    """For each slope in the frame's axes: diffuse light (200 on a level face) and mirrored light."""
    axis = (np.arange(_TABLE_SIDE, dtype=np.float32) - _TABLE_SIDE / 2) / _STEPS_PER_SLOPE
    x, y = np.meshgrid(axis, axis)
    steepness, bearing = np.hypot(x, y), np.arctan2(y, x)
    upward = 1 / np.sqrt(1 + steepness**2)
    # The ring sits a little up and to the left of the lens, so slopes that face that way are brighter.
    diffuse = 200 * (0.56 + 0.44 * upward + 0.21 * (0.6 * x + 0.8 * y) * upward)

    evenness = 0.58 + 0.36 * np.cos(bearing - 0.93) + 0.1 * np.cos(4 * bearing)
    off_ring = steepness - _RING_SLOPE
    ring = evenness * (165 * np.exp(-((off_ring / 0.085) ** 2)) + 34 * np.exp(-((off_ring / 0.26) ** 2)))
    room = 20 * np.exp(-((x - 0.09) ** 2 + (y - 0.12) ** 2) / 0.012)
    return np.dstack([diffuse, ring + room]).clip(0, 255).astype(np.uint8)
