"""Defects on the face. Each function spoils a body in place and returns its mask on the canvas."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from acquisition.images import Image
from acquisition.simulator.body import Body, PrintPlace, ramp
from acquisition.simulator.chance import grain, log_uniform, sign, swell
from acquisition.simulator.part_types import PartType

_SITE_TRIES = 60


@dataclass(frozen=True, slots=True)
class _Site:
    """A square window of the canvas, with coordinates from its middle."""

    window: tuple[slice, slice]
    x: Image
    y: Image

    def mask(self, body: Body, inside: Image) -> Image:
        mask = np.zeros_like(body.spoilt)
        mask[self.window][inside & (body.depth[self.window] > 0.5)] = 255
        return mask


def misplaced_print(kind: PartType, rng: Generator) -> PrintPlace:
    """Shifted, or turned, at least four times as far as on any good part."""
    if rng.random() < 0.7:
        distance, degrees = rng.uniform(0.19, 0.33), rng.uniform(-6, 6)
    else:
        distance, degrees = rng.uniform(0, 0.15), sign(rng) * rng.uniform(11, 28)
    bearing = rng.uniform(0, 2 * np.pi)
    distance *= kind.radius
    return PrintPlace(distance * np.cos(bearing), distance * np.sin(bearing), degrees)


def pattern_misalignment(body: Body, rng: Generator) -> Image:
    """Only the mask: the print went down where `misplaced_print` put it."""
    strokes = cv2.dilate(cv2.compare(body.ink, np.full_like(body.ink, 96), cv2.CMP_GT), np.ones((3, 3), "u1"))
    strokes[body.depth < 0.5] = 0
    return strokes


def poor_coating(body: Body, rng: Generator) -> Image:
    """A sunken, matt patch where the epoxy is thin or absent and the grey disc shows."""
    radius = log_uniform(rng, 9, 14 + 0.25 * body.kind.radius)
    site = _choose_site(body, rng, radius)
    inside = _blot(rng, site, radius, ragged=0.7)
    bare = rng.random() < 0.3
    cover = ramp(inside / (1.2 if bare else 2.5))
    texture = grain(rng, cover.shape, 0.8)
    opacity = 0.95 if bare else rng.uniform(0.36, 0.72) + 0.08 * swell(rng, cover.shape, 6)
    body.paint(site.window, cover * opacity, body.kind.uncoated + 7 * texture[..., None], gloss=0.25)
    sunk = cv2.GaussianBlur(cover, (0, 0), 1.2) * (1.3 if bare else 0.6)
    body.relief[site.window] += 0.07 * cover * texture - sunk
    return site.mask(body, cover > 0.25)


def surface_contamination(body: Body, rng: Generator) -> Image:
    """Foreign matter on intact epoxy."""
    return (_smudge, _flux, _crumb, _fibre)[rng.choice(4, p=(0.3, 0.25, 0.27, 0.18))](body, rng)


def pinhole(body: Body, rng: Generator) -> Image:
    """One burst bubble: a round, dark hole in a funnel that catches the light."""
    radius = log_uniform(rng, 1.5, 3.6)
    site = _choose_site(body, rng, radius + 2)
    distance = np.hypot(site.x * rng.uniform(0.9, 1.1), site.y)
    body.relief[site.window] -= 0.75 * radius * np.exp(-((distance / (radius + 0.9)) ** 2))
    hole = ramp(radius + 0.5 - distance)
    body.paint(site.window, hole, body.colour[site.window] * rng.uniform(0.2, 0.6), gloss=0)
    return site.mask(body, distance < radius + 1.6)


def pitting(body: Body, rng: Generator) -> Image:
    """A cluster of shallow dimples that keep the epoxy's colour."""
    spread = log_uniform(rng, 9, 13 + 0.15 * body.kind.radius)
    site = _choose_site(body, rng, spread + 3)
    pits = np.zeros_like(site.x)
    count = int(spread * rng.uniform(0.45, 0.7)) + 1
    turn, steepness = rng.uniform(0, 2 * np.pi), rng.uniform(0.45, 0.75)
    for number in range(count):
        # A jittered sunflower spiral keeps the pits apart.
        distance = spread * ((number + rng.uniform(0.2, 0.8)) / count) ** 0.5
        bearing = turn + 2.4 * number + rng.uniform(-0.45, 0.45)
        radius = rng.uniform(1.7, 3.1)
        squared = (site.x - distance * np.cos(bearing)) ** 2 + (site.y - distance * np.sin(bearing)) ** 2
        pit = np.exp(-squared / radius**2)
        body.relief[site.window] -= steepness * radius * pit
        np.maximum(pits, pit, out=pits)
    body.paint(site.window, pits, body.colour[site.window] * (1 - 0.55 * steepness), gloss=0.7)
    return site.mask(body, pits > 0.2)


def _smudge(body: Body, rng: Generator) -> Image:
    radius = log_uniform(rng, 7, 12 + 0.2 * body.kind.radius)
    site = _choose_site(body, rng, radius)
    cover = ramp(_blot(rng, site, radius, ragged=1.1) / 3)
    opacity = log_uniform(rng, 0.25, 0.7) * (1 + 0.16 * grain(rng, cover.shape, 0.8))
    body.paint(site.window, cover * opacity, (30, 32, 36), gloss=0.2)
    return site.mask(body, cover > 0.25)


def _flux(body: Body, rng: Generator) -> Image:
    radius = log_uniform(rng, 5, 20)
    site = _choose_site(body, rng, radius)
    inside = _blot(rng, site, radius, ragged=0.25)
    tide_line = np.exp(-(((inside - 1.2) / 1.4) ** 2))  # a drop dries darkest at its edge
    cover = ramp(inside) * (rng.uniform(0.3, 0.6) + 0.25 * tide_line)
    body.paint(site.window, cover, (16, 54, 98), gloss=1)
    body.relief[site.window] += 0.5 * ramp(inside / 4)
    return site.mask(body, inside > 0.3)


def _crumb(body: Body, rng: Generator) -> Image:
    radius = rng.uniform(4.5, 9)
    site = _choose_site(body, rng, radius)
    cover = ramp(_blot(rng, site, radius, ragged=1.0, stretch=rng.uniform(1.5, 2.4)))
    texture = grain(rng, cover.shape, 0.8)
    colour = np.array((26, 33, 42)) * rng.uniform(0.8, 1.5) + 7 * texture[..., None]
    body.paint(site.window, cover * rng.uniform(0.7, 1), colour, gloss=0.1)
    return site.mask(body, cover > 0.3)


def _fibre(body: Body, rng: Generator) -> Image:
    length = log_uniform(rng, 18, 25 + 0.3 * body.kind.radius)
    site = _choose_site(body, rng, length / 2)
    heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(sign(rng) * 0.07, 0.2, 20))
    path = np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), axis=0) * length / 20
    path += len(site.x) / 2 - path.mean(axis=0)
    line = np.zeros(site.x.shape, np.uint8)
    cv2.polylines(line, [np.rint(path * 16).astype(np.int32)], False, (255,), 1, cv2.LINE_AA, 4)
    cover = ramp(cv2.GaussianBlur(line.astype(np.float32), (3, 3), 0.6) / 170)
    body.paint(site.window, cover * rng.uniform(0.6, 0.95), (30, 28, 38), gloss=0.1)
    return site.mask(body, cover > 0.2)


def _choose_site(body: Body, rng: Generator, radius: float) -> _Site:
    """A place on the face, clear of other defects, where the print cannot hide a defect of this size."""
    kind = body.kind
    half = min(int(1.6 * radius) + 5, kind.origin - 1)
    farthest = min(kind.radius - 8 - 0.7 * radius, kind.origin - half - 1)
    near = int(radius) + 1
    tolerated_ink = 0 if radius < 6.5 else 18 if radius < 12 else 255
    tried: list[tuple[float, int, int]] = []
    for _ in range(_SITE_TRIES):
        distance, bearing = farthest * rng.random() ** 0.5, rng.uniform(0, 2 * np.pi)
        column = kind.origin + int(distance * np.cos(bearing))
        row = kind.origin + int(distance * np.sin(bearing))
        around = np.s_[row - near : row + near + 1, column - near : column + near + 1]
        clash = max(cv2.mean(body.ink[around])[0] - tolerated_ink, 0) + cv2.countNonZero(body.spoilt[around])
        tried.append((clash, row, column))
        if not clash:
            break
    _, row, column = min(tried)
    axis = np.arange(-half, half + 1, dtype=np.float32)
    x, y = np.meshgrid(axis + np.float32(rng.random() - 0.5), axis + np.float32(rng.random() - 0.5))
    return _Site(np.s_[row - half : row + half + 1, column - half : column + half + 1], x, y)


def _blot(rng: Generator, site: _Site, radius: float, ragged: float, stretch: float | None = None) -> Image:
    """Roughly the distance inside an irregular, lobed outline."""
    turn, stretch = rng.uniform(0, np.pi), stretch or rng.uniform(1, 1.9)
    along = site.x * np.cos(turn) + site.y * np.sin(turn)
    across = (site.y * np.cos(turn) - site.x * np.sin(turn)) * stretch
    bearing = np.arctan2(across, along)
    lobes = sum(rng.uniform(0.1, 0.34) / n * np.cos(n * bearing + rng.uniform(0, 7)) for n in (2, 3, 4, 5))
    inside = radius * (1 + lobes) - np.hypot(along, across) + ragged * grain(rng, site.x.shape, 2.2)
    return np.asarray(inside, np.float32)
