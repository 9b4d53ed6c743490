"""`varispect bench`: how fast this machine sorts with a recipe, through the whole station."""

import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from app.core.errors import StationError
from app.core.home import Home
from app.core.settings import StationSettings
from app.recipes.recipe_store import RecipeStore
from app.recipes.version import ORIGIN_FILE, Version
from app.state.station_state import LoggedInspection
from app.state.status import RunOrder
from app.station.station import open_station
from inference.runtime.engine import Runtime

_WARM_UP = 10  # parts
_HEADROOM = 0.8  # of the top rate, so that a queue which has built up drains again


def bench(home: Home, version: Version, cameras: dict[str, str], count: int, runtime: Runtime) -> dict[str, Any]:
    """Flat out for the top rate, and at half of that for the stages and the latency. It logs to a scratch home."""
    with home.scratch() as folder:
        scratch = Home(Path(folder))
        StationSettings(pictures=StationSettings.of(home).pictures).write(scratch.settings)
        recipes = RecipeStore(scratch)
        specification = version.recipe.specification.model_copy(update={"golden": {}})
        files = {name: digest for name, digest in version.recipe.files.items() if name != ORIGIN_FILE}
        unchecked = version.recipe.model_copy(update={"specification": specification, "files": files})
        recipes.activate(recipes.copy(replace(version, recipe=unchecked), "bench"))
        order = RunOrder(cameras=cameras, recipe="bench", count=count + _WARM_UP, loop=True, every_frame=True)
        times, _, label = _run(scratch, runtime, order)
        top = count / (times[-1, 1] - times[_WARM_UP - 1, 1])
        paced, stages, _ = _run(
            scratch, runtime, order.model_copy(update={"rate": top / 2, "count": count // 2 + _WARM_UP})
        )
    median, p99 = np.quantile(np.diff(paced[_WARM_UP:]) * 1000, [0.5, 0.99])
    return {
        "recipe": str(version),
        "runtime": label,
        "stages_ms": {stage: round(total / (len(paced) - _WARM_UP), 2) for stage, total in stages.items()},
        "top_parts_per_second": round(top, 1),
        "latency_ms": {"median": round(median, 1), "p99": round(p99, 1)},
        "line_parts_per_minute": round(60 * _HEADROOM * top),
    }


def _run(home: Home, runtime: Runtime, order: RunOrder) -> tuple[np.ndarray, dict[str, float], str]:
    """When each frame came and when its verdict was on disk, the total time of each stage, and the runtime's name."""
    times, stages = [], defaultdict[str, float](float)

    def note(part: LoggedInspection) -> None:
        if not all(findings.part for findings in part.inspection.views.values()):
            raise StationError(
                f"the recipe cannot judge these frames ({part.row['reasons'][0]}): give a --camera with its parts"
            )
        times.append((part.inspection.acquisition.triggered_at, time.perf_counter()))
        for stage, milliseconds in part.row["timings_ms"].items():
            stages[stage] += milliseconds * (len(times) > _WARM_UP)

    with open_station(home, runtime) as station:
        station.accept(order)
        station.run([note])
    return np.array(times), stages, station.state.status.runtime
