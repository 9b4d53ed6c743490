"""The whole station beside Anomalib and Ultralytics, on the same frames, in turns.

python benchmarks/peers.py PEER_PYTHON [--rounds 5]      that of an environment with anomalib, ultralytics and openvino
"""

import argparse
import json
import subprocess
import tempfile
import threading
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
import psutil
from common import report

from acquisition.images import write_image
from acquisition.simulator.scene import render_pocket
from acquisition.simulator.settings import SimulatorSettings
from app.admin.bench import bench
from app.core.home import Home
from app.recipes.recipe import Recipe
from app.recipes.recipe_store import RecipeStore
from app.state.status import RunOrder
from app.station.station import open_station
from inference.runtime.engine import Runtime

PARTS = 400

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("peer_python")
parser.add_argument("--rounds", type=int, default=5)
args = parser.parse_args()


def publish_parts_of_demo(recipes):
    """`models` has the three models and no other tool."""
    demo = recipes.open("demo")
    for name, dropped in {"models": ("marking", "gauges"), "detector": ("marking", "gauges", "anomaly")}.items():
        data = demo.recipe.model_dump()
        view = data["views"]["main"]
        for table, tool in product((view["specification"], view["tools"], view["looks"]["main"]["tools"]), dropped):
            table.pop(tool, None)
        recipes.activate(recipes.copy(demo, name, Recipe.model_validate(data)))


def all_but_networks_ms(home, camera):
    """Processor time of Python's threads, less the one that reads the files. OpenVINO computes on its own."""
    marks = []

    def mark(part):
        if part.inspection.acquisition.frames["main"].id in (20, PARTS - 20):
            own = {thread.native_id for thread in threading.enumerate() if thread.name != "capture"}
            marks.append(sum(one.user_time + one.system_time for one in psutil.Process().threads() if one.id in own))

    with open_station(home, Runtime(home.cache)) as station:
        station.accept(RunOrder(camera=camera, recipe="models"))
        station.run([mark])
    return 1000 * (marks[1] - marks[0]) / (PARTS - 40)


def one_round(home, cameras):
    camera = {"main": cameras["marked"]}
    command = [args.peer_python, Path(__file__).with_name("peer_inference.py"), camera["main"].partition(":")[2]]
    figures = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1])

    def note(name, recipe, sources):
        own = bench(home, RecipeStore(home).open(recipe), sources, PARTS, Runtime(home.cache))
        figures[name] = 1000 / own["top_parts_per_second"]
        figures.update({f"{name}_latency_{kind}": value for kind, value in own["latency_ms"].items()})

    for recipe in ("models", "detector", "demo"):
        note(recipe, recipe, camera)
    note("two_views", "demo-two-faces", {view: cameras[view] for view in ("top", "bottom")})
    with mock.patch("inference.runtime.openvino_cpu._lower_precision", return_value=None):
        note("models_f32", "models", camera)
    figures["all_but_networks"] = all_but_networks_ms(home, camera["main"])
    for suffix in ("", "_f32"):
        pair = figures[f"efficient_ad_s{suffix}"] + figures[f"yolo11n{suffix}"]
        figures[f"times_the_pair{suffix}"] = pair / figures[f"models{suffix}"]
    report(**{name: round(value, 1) for name, value in figures.items()})
    return figures


def raw_frames(folder, settings):
    """A camera's frames need no decoding."""
    for number in range(PARTS + 10):
        pocket = render_pocket(SimulatorSettings(seed=47, defect_rate=0.05, **settings), number)
        write_image(folder / f"{number:04}.bmp", pocket.pixels)
    return f"folder:{folder}"


with tempfile.TemporaryDirectory() as scratch:
    home = Home.at(Path(scratch, "home"))
    views = {"marked": {}, "top": {"camera": "top"}, "bottom": {"camera": "bottom"}}
    cameras = {view: raw_frames(Path(scratch, view), settings) for view, settings in views.items()}
    publish_parts_of_demo(RecipeStore(home))
    rounds = [one_round(home, cameras) for _ in range(args.rounds)]
report(median_ms={name: round(np.median([one[name] for one in rounds]), 1) for name in rounds[0]})
