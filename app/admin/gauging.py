"""The engineer's work on the gauges: placing one, calibrating a view, and studying repeatability."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from acquisition.images import read_image
from app.core.errors import StationError
from app.quality.capability import Series
from app.recipes.recipe import ViewRecipe
from app.recipes.version import Version
from inference.errors import name_files
from inference.geometry import centre_of
from inference.locate.crops import upright_box
from inference.locate.frames import conform
from inference.tools.gauges import calibration as calibrating
from inference.tools.gauges.measuring import measure
from inference.tools.gauges.settings import DISC_SIZES, Calibration, GaugeRules
from resources.messages import Message

_LEAST_REPEATS = 10
_REACH = 0.05  # of the part's length


def placing(view: ViewRecipe, name: str, kind: str, shares: Sequence[float], jaws: float | None) -> list[str]:
    """The assignments that place a gauge. `shares` are of upright.png, and `jaws` is a share of the distance."""
    if "anomaly" not in (learned := view.learned()):
        raise StationError(
            Message(
                "no_upright_picture",
                "the view has no upright picture to place a gauge on: teach it with good parts first",
            )
        )
    low, high = np.reshape(upright_box(view.locator, learned["anomaly"].crop), (2, 2))
    origin = 0 if view.locator else np.add(centre_of(view.frame.size), 0.5)
    points = (low + np.reshape(shares, (-1, 2)) * (high - low) - origin).round(1)
    width = math.dist(*points[:2]) * (0.1 if jaws is None else jaws) if kind == "distance" else 0
    gauge = {"kind": kind, "points": points.ravel().tolist(), "width": round(width, 1)}
    return _assignments(f"placed.{name}", gauge | {"reach": round(max(8, _REACH * max(high - low)), 1)})


def removing(rules: GaugeRules, name: str) -> list[str]:
    """The assignments that take out a placed gauge, or with `disc` the disc's gauges. None do if there is no such."""
    if name in rules.placed:
        return [f"tolerances.{name}=", f"gauges.placed.{name}="]
    return [*(f"tolerances.{size}=" for size in DISC_SIZES), "gauges.disc="] * (name == "disc" and rules.disc)


def calibration_assignments(calibration: Calibration) -> list[str]:
    return ["gauges.calibration=", *_assignments("calibration", asdict(calibration))]


def _assignments(table: str, values: Mapping[str, Any]) -> list[str]:
    given = {key: list(value) if isinstance(value, tuple) else value for key, value in values.items()}
    return [f"gauges.{table}.{key}={value}" for key, value in given.items() if value is not None]


def by_target(view: ViewRecipe, pictures: Sequence[Path], grid: calibrating.Grid) -> tuple[Calibration, float]:
    """With the fit's error in pixels."""
    sightings = {path: calibrating.find_target(conform(read_image(path), view.frame), grid) for path in pictures}
    if missed := [path for path, points in sightings.items() if points is None]:
        raise StationError(
            Message(
                "target_not_found",
                "no target of {columns}×{rows} points was found in {files}: show all of it, and give the "
                "--columns and --rows that are printed on it",
                columns=grid.columns,
                rows=grid.rows,
                files=name_files(missed),
            )
        )
    return calibrating.calibrate([points for points in sightings.values() if points is not None], grid, view.frame.size)


def by_known_size(version: Version, view: str, pictures: Sequence[Path], name: str, size: float) -> Calibration:
    own, locator = version.recipe.views[view], version.locator_of(view)
    rules: GaugeRules = own.typed("gauges")
    if name not in rules.names() or rules.is_angle(name) or name == "lead_splay":
        raise StationError(Message("no_length_gauge", "the view has no gauge of a length called '{name}'", name=name))
    measured = fmean(_values(version, view, pictures, [name])[name])
    if not (measured > 0 and size > 0):
        raise StationError(Message("scale_needs_length", "{name} must be above 0 to give a scale", name=name))
    return calibrating.scaled(rules.calibration, locator.pixels_per_mm, own.frame.size, size / measured)


def study(
    version: Version, view: str, pictures: Sequence[Path], references: Mapping[str, float]
) -> list[dict[str, Any]]:
    """A line for each gauge, from pictures of one part that was presented again and again."""
    own = version.recipe.views[view]
    rules: GaugeRules = own.typed("gauges")
    if "gauges" not in own.tools:
        raise StationError(f"{version} has no gauges: teach it with --gauges disc, or run `varispect gauges add`")
    names = [name for name in rules.names() if name not in own.tools["gauges"].out_of_view]
    if unknown := references.keys() - names:
        raise StationError(f"there is no gauge '{min(unknown)}': the view has {', '.join(names)}")
    if len(pictures) < _LEAST_REPEATS:
        raise StationError(f"a study needs at least {_LEAST_REPEATS} pictures, and 50 are usual")
    lines = []
    for name, values in _values(version, view, pictures, names).items():
        low, high = (limit if math.isfinite(limit) else None for limit in rules.limits(name))
        series = Series.of(values)
        facts = {"name": name, "count": series.count, "mean": series.mean, "sigma": series.sigma, "limits": [low, high]}
        lines.append(facts | series.repeatability((low, high), references.get(name)))
    return lines


def _values(version: Version, view: str, pictures: Sequence[Path], names: Sequence[str]) -> dict[str, list[float]]:
    """A picture that cannot be measured is not passed over, which would flatter the gauge."""
    version.verify()
    rules, locator = version.recipe.views[view].typed("gauges"), version.locator_of(view)
    to_plane = calibrating.plane_of(rules.calibration, locator.pixels_per_mm)
    values: dict[str, list[float]] = {name: [] for name in names}
    for path in pictures:
        frame, part = locator.locate(read_image(path))
        if part is None:
            raise StationError(f"no part was found in {path}")
        readings, _ = measure(frame, part, rules, to_plane)
        for name in names:
            if isinstance(reading := readings[name], Message):
                raise StationError(f"{name} could not be measured in {path}: {reading}")
            values[name].append(reading.value)
    return values
