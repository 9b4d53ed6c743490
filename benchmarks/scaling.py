"""How time and memory grow with the frame and with the job.

python benchmarks/scaling.py frames
python benchmarks/scaling.py jobs --log HOME       HOME is one that history.py has filled
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from common import report, varispect

from acquisition.camera import Acquisition, Frame
from acquisition.images import list_images, read_image, write_image
from app.core.files import write_whole
from app.core.home import Home
from app.inspection.inspector import Inspector
from app.recipes.recipe_store import RecipeStore
from app.store.png import encode_png
from inference.runtime.engine import Runtime


def keeping_ms(picture, path):
    """By this much a kept picture delays its verdict. An enlarged one lacks a sensor's noise, which takes the time."""
    noisy = np.random.default_rng(0).normal(picture, 2).clip(0, 255).astype(np.uint8)
    return round(1000 * np.median(timeit.repeat(lambda: write_whole(path, encode_png(noisy)), number=1, repeat=5)))


def frames(scratch):
    """The same parts enlarged, with the same size in each network's crop. One step of training costs as much to run."""
    varispect("simulate", scratch / "parts", "--count", 14, "--seed", 61, "--set", "defect_rate=0.3")
    for zoom in (1, 4, 8):
        folder, home = Path(shutil.copytree(scratch / "parts", scratch / str(zoom))), Home.at(scratch / f"home{zoom}")
        shutil.rmtree(folder / "masks")  # which are not enlarged
        pictures = []
        for path in list_images(folder / "images"):
            pictures.append(cv2.resize(read_image(path), None, fx=zoom, fy=zoom))
            write_image(path.with_suffix(".bmp"), pictures[-1])
            path.unlink()
        recipe = ("--recipe", "r", "--steps", 1, "--activate", "--home", home.root)
        varispect("teach", folder / "images", "--keep-odd", *recipe)
        varispect("train", folder, "--most-side", 352, *recipe)
        inspector = Inspector(RecipeStore(home).open("r"), Runtime(home.cache))
        timings = [
            inspector(Acquisition({"main": Frame(0, "", picture)})).record()["timings_ms"] for picture in pictures * 4
        ]
        tools = inspector.version.recipe.views["main"].learned()
        # Not the total: to a model that has hardly learned, every part is a close call.
        medians = {stage: round(np.median([one[stage] for one in timings]), 1) for stage in ("body", "networks")}
        report(
            megapixels=round(0.3072 * zoom**2, 1),
            crops=[tools[name].crop.size for name in ("anomaly", "defects")],
            median_ms=medians,
            keeping_a_picture_ms=keeping_ms(pictures[0], home.root / "kept.png"),
        )
        shutil.rmtree(folder)


def cost(*arguments):
    """Seconds, and the most megabytes."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "app", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return round(time.perf_counter() - started, 1), usage.ru_maxrss // 1024


def jobs(scratch):
    home = ("--home", scratch / "home")
    varispect("run", "--camera", "simulator", "--recipe", "demo", "--count", 1, *home)
    for times in (1, 10):
        good = scratch / f"good{times}" / "images"
        varispect("simulate", good.parent, "--count", 60 * times, "--seed", 62, "--set", "defect_rate=0")
        until = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=100_000 * times / 5)
        report(
            pictures=60 * times,
            inspect=cost("inspect", good, "--recipe", "demo", *home),
            teach=cost("teach", good, "--recipe", f"r{times}", "--anomaly", "memory", *home),
            rows=100_000 * times,
            export=cost("results", "--until", until.isoformat(), "--csv", scratch / "log.csv", "--home", args.log),
        )


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("study", choices=["frames", "jobs"])
parser.add_argument("--log", type=Path)
args = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    {"frames": frames, "jobs": jobs}[args.study](Path(folder))
