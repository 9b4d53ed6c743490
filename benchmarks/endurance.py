"""The background mode under abuse. It uses a small recipe, so that the time goes on the station and not the networks.

python benchmarks/endurance.py kills driver flood free soak
python benchmarks/endurance.py disk --small-disk DIR      DIR is on a file system that may be filled
"""

import argparse
import json
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import psutil
from common import ask_log, report, station, varispect

from acquisition.simulator.camera import SimulatedCamera
from acquisition.simulator.settings import SimulatorSettings

LINE = "simulator:part=blue-5,defect_rate=0.05"
VIKY = f"genicam:{Path(find_spec('genicam').origin).with_name('viky.cti')}"
SMALL = ("--recipe", "small")


def megabytes(process):
    """Of the station and its children."""
    own = psutil.Process(process.pid)
    return round(sum(one.memory_info().rss for one in (own, *own.children())) / 2**20, 1)


def soundness(home, announced):
    logged = dict(ask_log(home, "SELECT uuid, verdict FROM inspections"))
    tallied = Counter(dict(ask_log(home, "SELECT verdict, sum(parts) FROM tallies WHERE label = '' GROUP BY verdict")))
    kept = ask_log(home, "SELECT image FROM inspections JOIN pictures USING (sequence)")
    return {
        "announced": len(announced),
        "logged": len(logged),
        "announced_but_lost": sum(logged.get(uuid) != verdict for uuid, verdict in announced.items()),
        "counts_reconcile": tallied == Counter(logged.values()),
        "pictures_missing": sum(not (home / image).exists() for (image,) in kept),
        "integrity": ask_log(home, "PRAGMA integrity_check")[0][0],
    }


def heard(lines):
    return {part["uuid"]: part["verdict"] for part in (json.loads(line) for line in lines if line.endswith("\n"))}


def kills(home):
    rng, announced = random.Random(0), {}
    for turn in range(100):
        with station(home, "--camera", LINE, *SMALL, *["--lot", "L"] * (turn == 0), stderr=subprocess.DEVNULL) as one:
            # One in five is killed while it starts.
            lines = [one.stdout.readline()] if turn % 5 != 4 else []
            threading.Timer(rng.uniform(0, 0.5 if lines else 2), one.kill).start()
            announced |= heard([*lines, *one.stdout])
    ((gaps,),), ((runs,),) = (
        ask_log(home, f"SELECT count(*) FROM {rows}") for rows in ("events WHERE kind = 'gap'", "runs")
    )
    lots = ask_log(home, "SELECT DISTINCT lot, batch FROM runs")
    report(study="kills", kills=100, runs=runs, gaps_logged=gaps, lots_and_batches=lots, **soundness(home, announced))


def driver(home):
    varispect("recipes", "set", "small", "camera.roi=[0,0,640,480]", "camera.frame_rate=20", "--home", home)
    with station(home, "--camera", VIKY, *SMALL, "--every-frame") as one:
        seconds = {"kill": [], "suspend": []}
        for mishap in [*seconds] * 3:
            for _ in range(20):
                one.stdout.readline()
            child = next(child for child in psutil.Process(one.pid).children() if "spawn_main" in str(child.cmdline()))
            getattr(child, mishap)()
            started, sources = time.perf_counter(), (json.loads(line)["source"] for line in one.stdout)
            next(source for source in sources if source == "camera")
            next(source for source in sources if source != "camera")
            seconds[mishap].append(round(time.perf_counter() - started, 1))
        one.terminate()
        one.communicate()
    ((gaps,),) = ask_log(home, "SELECT count(*) FROM inspections WHERE source = 'camera'")
    report(study="driver", seconds_until_inspecting=seconds, gaps_logged=gaps, exit=one.returncode)


def flood(home, frames=12_000):
    """With the demo recipe, which is far slower than this camera."""
    varispect("recipes", "set", "demo", "camera.roi=[0,0,640,480]", "camera.frame_rate=200", "--home", home)
    memory, numbers, causes = [], [], Counter()
    with station(home, "--camera", VIKY, "--recipe", "demo", "--every-frame", "--count", frames) as one:
        for part in map(json.loads, one.stdout):
            numbers.append(int(part["part_id"]))
            causes[part["reasons"][0][:24]] += 1
            memory += [megabytes(one)] if len(numbers) % 2000 == 1500 else []
    in_order = numbers == list(range(1, frames + 1))
    report(study="flood", frames=frames, outcomes=len(numbers), each_once=in_order, causes=causes, megabytes=memory)


def free(home, parts=300):
    for line in ({}, {"gap": 0, "speed": 90}, {"gap": 0, "speed": 40, "drop_rate": 0.1, "empty_rate": 0.2}):
        camera = f"{LINE},motion=free," + ",".join(f"{name}={value}" for name, value in line.items())
        rows = [
            json.loads(row)
            for row in varispect("run", "--camera", camera, *SMALL, "--count", parts, "--json", "--home", home)[
                0
            ].splitlines()
        ]
        # The line's own count, one frame after the last part was judged: that may be just before the middle.
        truth = SimulatedCamera(SimulatorSettings(part="blue-5", defect_rate=0.05, motion="free", **line))
        truth._frame_id = int(rows[-1]["source"].rpartition("/")[2]) + 1
        report(
            study="free",
            line=line,
            outcomes=len(rows),
            true_count=truth.parts_crossed,
            verdicts=Counter(row["verdict"] for row in rows),
        )


def soak(home, parts=100_000):
    varispect("settings", "pictures.budget_gb=0.2", "--home", home)
    announced, memory, started = {}, [], time.perf_counter()
    with station(home, "--camera", LINE, *SMALL, "--count", parts) as one:
        for line in one.stdout:
            announced |= heard([line])
            memory += [megabytes(one)] if len(announced) % 10_000 == 9000 else []
    on_disk = sum(path.stat().st_size for path in (home / "pictures").rglob("*.png"))
    alarms = ask_log(home, "SELECT text FROM events WHERE kind = 'alarm'")
    figures = {"seconds": round(time.perf_counter() - started), "megabytes": memory, "pictures_gb": on_disk / 1e9}
    report(study="soak", **figures, alarms=alarms, **soundness(home, announced))


def disk(home):
    home = Path(shutil.copytree(home, args.small_disk / "home"))
    varispect("settings", "pictures.keep_free_gb=0", "--home", home)
    lines, filler = [], args.small_disk / "filler"
    with station(home, "--camera", LINE, *SMALL, "--rate", 30, stderr=subprocess.DEVNULL) as one:
        lines.append(one.stdout.readline())
        reader = threading.Thread(target=lambda: [lines.append(line) for line in one.stdout])
        reader.start()
        subprocess.run(["dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True)
        time.sleep(5)
        status, full = varispect("status", "--home", home)[0].strip(), len(lines)
        time.sleep(3)
        during = len(lines) - full
        filler.unlink()
        time.sleep(3)
        one.terminate()
        reader.join()
    figures = {"status": status, "announced_while_full": during, "announced_after": len(lines) - full}
    report(study="disk", **figures, exit=one.returncode, **soundness(home, heard(lines)))


STUDIES = {study.__name__: study for study in (kills, driver, flood, free, soak, disk)}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("studies", nargs="+", choices=STUDIES)
parser.add_argument("--small-disk", type=Path)
args = parser.parse_args()

with tempfile.TemporaryDirectory() as scratch:
    good, taught = Path(scratch, "good"), Path(scratch, "taught")
    varispect("simulate", good, "--count", 200, "--seed", 21, "--set", "part=blue-5,defect_rate=0")
    varispect("teach", good / "images", *SMALL, "--anomaly", "memory", "--resolution", 64, "--home", taught)
    for name in args.studies:
        STUDIES[name](Path(shutil.copytree(taught, Path(scratch, name))))
