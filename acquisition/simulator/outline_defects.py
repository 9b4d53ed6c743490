"""Defects of the outline. Each function spoils a body in place and returns its mask on the canvas."""

import cv2
import numpy as np
from numpy.random import Generator

from acquisition.images import Image
from acquisition.simulator.body import Body, coordinates, ramp
from acquisition.simulator.chance import grain, log_uniform, sign, swell

_CERAMIC = np.array((88, 96, 92), np.float32)
_ELECTRODE = np.array((158, 158, 155), np.float32)
_COAT_THICKNESS = 5


def edge_damage(body: Body, rng: Generator) -> Image:
    """An angular chip out of the rim, with dark ceramic in the break."""
    half_length = log_uniform(rng, 7, 12 + 0.13 * body.kind.radius)
    window, along, _ = _rim_site(body, rng, half_length + 12)
    depth = body.depth[window]

    def jagged(height: float, reach: float) -> Image:
        corners = (np.linspace(-1, 1, 6) + rng.uniform(-0.13, 0.13, 6)) * reach
        heights = [-3, *rng.uniform(0.55, 1, 4) * height, -3]
        return np.asarray(np.interp(along, corners, heights), np.float32)

    notch = 1 + half_length * rng.uniform(0.05, 0.35)
    broken = ramp(jagged(notch + rng.uniform(4, 7) + 0.2 * half_length, half_length) - depth)
    lost = np.maximum(jagged(notch, 0.8 * half_length), 0)
    mask = _mask(body, window, (broken > 0.3) & (depth > 0.5))

    texture = grain(rng, depth.shape, 0.8)
    body.paint(window, broken, _CERAMIC * rng.uniform(0.9, 1.15) + 11 * texture[..., None], gloss=0.12)
    body.relief[window] += broken * (0.3 * texture - 1.2)
    # Only the outline moves: the rim further in keeps its shape, as it does round a real break.
    np.minimum(depth, np.where(lost > 0, 4 * (depth - lost), depth), out=depth)
    return mask


def contour_deformation(body: Body, rng: Generator) -> Image:
    """A smooth bulge or flat in the outline, with the coat intact."""
    radius = body.kind.radius
    half_length = radius * rng.uniform(0.2, 0.45)
    height = (3.5 + radius * log_uniform(rng, 0.012, 0.08)) * (1 if rng.random() < 0.65 else -1)
    window, along, outward = _rim_site(body, rng, half_length + 0.2 * radius + 8)
    depth = body.depth[window]

    fade = ramp(1.6 + outward / (0.25 * radius))
    change = height * np.cos(np.pi / 2 * (along / half_length).clip(-1, 1)) ** 2 * fade * fade * (3 - 2 * fade)
    outer, inner = depth + np.maximum(change, 0), depth + np.minimum(change, 0)
    depth += change
    # The sliver between the two outlines, and the stretch of rim that visibly follows it.
    return _mask(body, window, (np.abs(change) > 1) & (outer > 0.5) & (inner < 0.12 * radius))


def missing_bottom(body: Body, rng: Generator) -> Image:
    """Dipped too shallow: the coat stops short, leaving the disc's foot and one lead or both bare."""
    kind = body.kind
    window = np.s_[kind.origin :, :]
    x, y = coordinates(kind)
    y, depth = y[window[0]], body.depth[window]

    if rng.random() < 0.65:
        bearing = sign(rng) * np.arcsin(kind.lead_offset / kind.radius) * rng.uniform(0.95, 1.15)
        level = kind.radius - _COAT_THICKNESS - rng.uniform(3, 0.1 * kind.radius + 2)
    else:
        bearing = rng.uniform(-0.08, 0.08)
        level = (kind.radius**2 - kind.lead_offset**2) ** 0.5 - rng.uniform(0, 0.08 * kind.radius)
    sine, cosine = float(np.sin(bearing)), float(np.cos(bearing))
    beyond = x * sine + y * cosine - level + 2 * swell(rng, depth.shape, 16)
    if abs(bearing) > 0.1:
        beyond = np.minimum(beyond, x * float(np.sign(bearing)))  # spare the other lead
    mask = _mask(body, window, (beyond > 0.3) & (depth > 0.5))

    core = kind.radius - _COAT_THICKNESS - np.hypot(x, y)
    texture = grain(rng, depth.shape, 0.8)
    bare = _CERAMIC + ramp(core - 9)[..., None] * (_ELECTRODE - _CERAMIC) + 5 * texture[..., None]
    body.paint(window, ramp(beyond + 0.5), bare, gloss=0.1)
    body.relief[window] -= cv2.GaussianBlur(ramp(beyond), (0, 0), 1.3) * 1.8
    np.minimum(depth, 4 * np.maximum(core, -beyond), out=depth)
    return mask


def _rim_site(body: Body, rng: Generator, reach: float) -> tuple[tuple[slice, slice], Image, Image]:
    """A window on the rim, clear of leads and other defects; and in it, distances along and outward."""
    kind, half = body.kind, int(reach)
    for _ in range(20):
        bearing = rng.uniform(-1.85, 1.85)  # from the top
        sine, cosine = float(np.sin(bearing)), float(np.cos(bearing))
        column, row = kind.origin + int(kind.radius * sine), kind.origin - int(kind.radius * cosine)
        window = np.s_[max(row - half, 0) : row + half, max(column - half, 0) : column + half]
        if not body.spoilt[window].any():
            break
    x, y = coordinates(kind)
    x, y = x[:, window[1]], y[window[0]]
    return window, x * cosine + y * sine, x * sine - y * cosine - kind.radius


def _mask(body: Body, window: tuple[slice, slice], inside: Image) -> Image:
    mask = np.zeros_like(body.spoilt)
    mask[window][inside] = 255
    return mask
