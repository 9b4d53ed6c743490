"""The demo recipes on a line: a PLC over Modbus TCP with faults injected, and the alarms.

python benchmarks/line.py plc [--parts 10000]
python benchmarks/line.py faces [--parts 10000] [--in-turn 3]      two cameras, parts either side up
python benchmarks/line.py cyclic [--parts 10000] [--rate 40]       pipelined, polled every 50 ms, killed half way
python benchmarks/line.py alarms
"""

import argparse
import json
import random
import socket
import subprocess
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import numpy as np
from common import ask_log, camera_options, report, station, varispect

from acquisition.simulator.contents import pocket_contents
from acquisition.simulator.settings import SimulatorSettings
from app.plc.modbus import ModbusPort
from app.plc.pipelined_plc import PipelinedPlc
from app.plc.simulated_plc import Layout, SimulatedPlc


class BrokenPort(ModbusPort):
    """Now and then the connection breaks, before a request arrives or before its answer does."""

    rng, breaks = random.Random(0), 0

    def read(self):
        return self._unreliably(super().read, 0.0005)

    def write(self, address, values):
        self._unreliably(lambda: ModbusPort.write(self, address, values), 0.005)

    def exchange_rings(self, values):
        return self._unreliably(lambda: ModbusPort.exchange_rings(self, values), 0.01)

    def _unreliably(self, request, rate):
        luck = self.rng.random() / rate
        answer = request() if luck > 0.5 else None
        if luck < 1:
            self.close()
            self.breaks += 1
            raise ConnectionError
        return answer


def plc(home):
    sort(home, "demo", {"main": "simulator:seed=31,drop_rate=0.01"})


def faces(home):
    sort(
        home, "demo-two-faces", {view: f"simulator:seed=31,camera={view},drop_rate=0.005" for view in ("top", "bottom")}
    )


def cyclic(home):
    """With a small recipe, since the simulator's drawing takes most of one core at this rate."""
    varispect("settings", "modbus.form=pipelined", "--home", home)
    varispect("simulate", home / "good", "--count", 100, "--seed", 30, "--set", "defect_rate=0")
    varispect("teach", home / "good/images", "--recipe=small", "--anomaly=memory", "--resolution=96", "--home", home)
    sort(home, "small", {"main": "simulator:seed=31"}, PipelinedPlc, restart=True)


def sort(home, recipe, cameras, form=SimulatedPlc, restart=False):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    order = (*camera_options(cameras), "--recipe", recipe, "--modbus", address, "--commissioning")
    port, fallen = BrokenPort(address), []
    simulated = form(port, args.rate, args.parts, Layout(args.in_turn))
    simulated.eject = fallen.append
    (line := threading.Thread(target=simulated.run, args=(threading.Event(),), daemon=True)).start()
    if restart:
        with station(home, *order, stdout=subprocess.DEVNULL) as one:
            while len(fallen) < args.parts // 2 and one.poll() is None:
                time.sleep(0.01)
            one.kill()
    with station(home, *order, stdout=subprocess.DEVNULL) as one:
        line.join()
        one.terminate()
    rows = [json.loads(line) for line in varispect("results", "--json", "--home", home)[0].splitlines()]
    by_id = {int(row["part_id"]): row for row in rows}
    # The simulated line shows its Nth pocket to the Nth part whose first trigger was served.
    pockets, served = {}, Counter()
    for row in rows:
        if not refused_at_first(row):
            served[row["run"]] += 1
            pockets[int(row["part_id"])] = served[row["run"]]
    truth = {part: bool(pocket_contents(SimulatorSettings(seed=31), number).labels) for part, number in pockets.items()}
    answered = [part for part in fallen if part.answered]
    wrong_result = [
        part
        for part in answered
        if by_id[part.id]["sequence"] != part.sequence
        or (by_id[part.id].get("plc", {}).get("bin", part.bin) != part.bin and not part.withdrawn)
    ]
    wrong_picture = [
        view
        for part, number in pockets.items()
        for view in by_id[part]["views"].values()
        if view["source"] not in (f"simulator:31/{number}", f"frame {number}", "trigger")
    ]
    passed = Counter(truth[part.id] for part in fallen if part.bin == 1)
    defective, waits = sum(truth.values()), [1000 * (part.answered - part.triggered) for part in answered]
    in_good_bin = {part.id for part in fallen if part.bin == 1}
    logged_good = {part for part, row in by_id.items() if row["bin"] == "good"}
    steps = np.sort(np.diff([part.triggered for part in fallen]))[: -1 if restart else None]  # less the restart
    report(
        parts=len(fallen),
        parts_per_second=round(len(steps) / steps.sum(), 1),
        rows=len(rows),
        parts_with_no_row=Counter(part.bin for part in fallen if part.id not in by_id),
        logged_good_but_not_in_good_bin=len(logged_good - in_good_bin),
        in_good_bin_but_not_logged_good=[by_id[part]["reasons"][0] for part in in_good_bin - logged_good],
        results=len(answered),
        acknowledged=sum(row.get("plc", {}).get("acknowledged", 0) for row in rows),
        bins=Counter(part.bin for part in fallen),
        bins_by_log=Counter(row["bin"] for row in rows),
        result_on_wrong_part=len(wrong_result),
        results_for_no_part_on_the_conveyor=simulated.strays,
        picture_under_wrong_part=len(wrong_picture),
        defective=defective,
        defective_in_good_bin=passed[True],
        defective_passed_share=round(passed[True] / defective, 4),
        good_passed_share=round(passed[False] / (len(truth) - defective), 4),
        good_failed_by=Counter(
            next(check["name"] for check in by_id[part]["checks"] if check["verdict"] != "pass")
            for part, bad in truth.items()
            if not bad and by_id[part]["verdict"] != "pass"
        ),
        errors=Counter(row["reasons"][0] for row in rows if row["verdict"] == "error"),
        connections_broken=port.breaks,
        ms_p50_p99_max=np.quantile(waits, [0.5, 0.99, 1]).round(1).tolist(),
        alarms=ask_log(home, "SELECT text FROM events WHERE kind = 'alarm'"),
    )


def refused_at_first(row):
    return all(view["source"] == "trigger" for view in row["views"].values())


def alarms(home):
    for trouble in ("light_drift=0.3", "focus_drift=3", "dirt_from=1"):
        own = home / trouble.partition("=")[0]
        varispect("run", "--camera", f"simulator:seed=32,{trouble}", "--recipe", "demo", "--count", 200, "--home", own)
        parts = "SELECT count(*) FROM inspections WHERE inspections.time <= events.time"
        report(
            trouble=trouble, alarms_after_parts=ask_log(own, f"SELECT ({parts}), text FROM events WHERE kind = 'alarm'")
        )


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("study", choices=["plc", "faces", "cyclic", "alarms"])
parser.add_argument("--parts", type=int, default=10_000)
parser.add_argument("--rate", type=float, help="Parts a second. Default: 25, and 40 for cyclic.")
parser.add_argument("--in-turn", type=int, help="Trigger each view by itself, so many parts apart.")
args = parser.parse_args()
args.rate = args.rate or (40 if args.study == "cyclic" else 25)
with tempfile.TemporaryDirectory() as scratch:
    {"plc": plc, "faces": faces, "cyclic": cyclic, "alarms": alarms}[args.study](Path(scratch))
