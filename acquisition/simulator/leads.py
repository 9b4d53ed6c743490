"""The two tinned wires."""

import numpy as np
from numpy.random import Generator

from acquisition.images import Image
from acquisition.simulator.body import ramp
from acquisition.simulator.chance import grain
from acquisition.simulator.part_types import BARE_LEAD, PartType

_TIN = np.array([1, 0.99, 0.96], np.float32)
_SPLAY = 9  # the farthest that a tip strays sideways


def draw_leads(kind: PartType, rng: Generator, side_light: float) -> Image:
    """The canvas, in premultiplied BGRA, with only the leads. `side_light` moves their glint across them."""
    canvas = np.zeros((*kind.canvas_shape, 4), np.uint8)
    top = int((kind.radius**2 - kind.lead_offset**2) ** 0.5) - 20  # hidden behind the disc
    half = int(kind.wire_radius) + _SPLAY + 2
    x = np.arange(-half, half + 1, dtype=np.float32)[None, :]
    y = np.arange(top, kind.canvas_shape[0] - kind.origin, dtype=np.float32)[:, None]
    free = np.maximum(y - kind.run_down, 0) / BARE_LEAD
    cut = kind.run_down + BARE_LEAD + rng.uniform(-3, 3)
    for side in (-1, 1):
        bend = rng.uniform(-0.65, 0.65) * free + rng.uniform(-0.25, 0.25) * free**2
        offset = x - _SPLAY * bend
        to_tip = cut + rng.uniform(-1.5, 1.5) + rng.uniform(-0.2, 0.2) * offset - y
        cover = ramp(kind.wire_radius + 0.5 - np.abs(offset)) * ramp(to_tip)

        across = offset / kind.wire_radius
        tinning = grain(rng, cover.shape, 2.2)
        glint = np.exp(-(((across - 0.25 * side_light + 0.05 * tinning) / 0.36) ** 2))
        shade = 104 + 52 * ramp(1 - across**2) + glint * (rng.uniform(68, 84) + 11 * tinning)
        shade += 4 * grain(rng, cover.shape, 0.8) - 35 * ramp(1 - to_tip / 4)  # the shears pinch the tip

        column = kind.origin + side * kind.lead_offset
        strip = canvas[kind.origin + top :, column - half : column + half + 1]
        lit = shade.clip(0, 255) * cover
        for channel, tint in enumerate(_TIN):
            strip[..., channel] = lit * tint
        strip[..., 3] = 255 * cover
    return canvas
