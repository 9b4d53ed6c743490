"""Parts a second through the background mode, folder review and the window, start-up included and apart.

python benchmarks/interfaces.py [--counts 100 1000]
"""

import argparse
import json
import tempfile
import time
from datetime import datetime
from pathlib import Path

from common import varispect
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from app.gui.launch import make_window
from app.home import Home
from app.station.protocol import State

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--counts", type=int, nargs="+", default=[100, 1000])
args = parser.parse_args()
application = QApplication([])


def through_window(home, camera, count):
    started = time.perf_counter()
    window = make_window(Home.at(home), "auto", camera, "demo", 1000)
    window.show()
    timer = QTimer(interval=20)
    timer.timeout.connect(lambda: window.status.run and window.status.state is State.IDLE and application.exit())
    timer.start()
    application.exec()
    seconds = time.perf_counter() - started
    assert sum(window.status.counts.values()) == count
    window.close()
    return seconds


def steady_rate(home, count):
    rows = varispect("results", "--json", "--home", home)[0].splitlines()[-count:]
    first, last = (datetime.fromisoformat(json.loads(rows[place])["time"]) for place in (0, -1))
    return round((count - 1) / (last - first).total_seconds(), 1)


with tempfile.TemporaryDirectory() as scratch:
    home = Path(scratch, "home")
    recipe = ("--recipe", "demo", "--json", "--home", home)
    for start in ("first start", "later start"):
        print(json.dumps({start: round(varispect("run", "--camera", "simulator", "--count", 1, *recipe)[1], 2)}))
    for count in args.counts:
        folder = Path(scratch, str(count))
        varispect("simulate", folder, "--count", count, "--seed", 77)
        camera = f"folder:{folder / 'images'}"
        line = {"parts": count, "run_s": round(varispect("run", "--camera", camera, *recipe)[1], 2)}
        line["run_rate"] = steady_rate(home, count)
        line["inspect_s"] = round(varispect("inspect", folder / "images", *recipe)[1], 2)
        line["window_s"] = round(through_window(home, camera, count), 2)
        line["window_rate"] = steady_rate(home, count)
        print(json.dumps(line), flush=True)
