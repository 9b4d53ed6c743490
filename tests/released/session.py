"""What a user's scripts and PLC ask of a station. It imports nothing of Varispect, so any release can be asked.

python session.py FIXTURES HOME ANSWERS.json      from the folder of the release that is to answer
"""

import csv
import json
import lzma
import socket
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from pymodbus.client import ModbusTcpClient

TRIGGER, RESULT_ACK, START_CHECK = 1, 2, 16
READY, TRIGGER_ACK, RESULT_VALID, CHECK_READY = 1, 2, 4, 256
READINGS = (
    "results", "results --json", "results --golden --json", "results --verdict review --json", "events",
    "events --json", "events --kind change --json", "recipes", "recipes --json", "hold",
)  # fmt: skip


class Session:
    def __init__(self, fixtures, home):
        self.fixtures, self.home = Path(fixtures), Path(home)
        self._command = [sys.executable, "-m", "app", "--home", str(home)]

    def ask(self, *words):
        """The lines of standard output, each parsed if it is JSON."""
        done = subprocess.run([*self._command, *map(str, words)], capture_output=True, encoding="utf-8", timeout=300)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) if "--json" in words else line for line in done.stdout.splitlines()]

    def records(self):
        answers = {reading: self.ask(*reading.split()) for reading in READINGS}
        self.ask("results", "--csv", self.home / "results.csv")
        with (self.home / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            return answers | {"csv": list(csv.reader(file))}

    def import_typed(self):
        (archive := self.home / "typed.zip").write_bytes(lzma.decompress((self.fixtures / "typed.zip.xz").read_bytes()))
        self.ask("recipes", "import", archive)
        self.ask("recipes", "activate", "typed@1")

    def inspections(self, recipe):
        lines = self.ask("inspect", self.fixtures / "pictures", "--recipe", recipe, "--runtime", "openvino", "--json")
        return list(map(with_file_name, lines))

    def sorting(self, recipe):
        """A golden check on the first two pictures, and then the others as parts. Gives registers, status and rows."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        pictures = self.fixtures / "pictures"
        order = [f"--camera=folder:{pictures}", "--loop", f"--recipe={recipe}", "--lot=L", "--runtime=openvino"]
        run = [*self._command, "run", *order, f"--modbus=127.0.0.1:{port}", "--commissioning", "--json"]
        with subprocess.Popen(run, stdout=subprocess.PIPE) as station, closing(_Plc(port)) as plc:
            try:
                plc.start_check()
                registers, rows = [], []
                for number, _ in enumerate(pictures.iterdir()):  # a pipe on Windows holds less than two rows
                    registers.append(plc.sort(70_000 + number))
                    rows.append(json.loads(station.stdout.readline()))
                (status,) = self.ask("status", "--json")
                self.ask("stop")
                assert station.wait(60) == 0
            finally:
                station.kill()
        status["order"]["camera"] = status["order"]["camera"].replace(str(pictures), "pictures")
        return {"registers": registers, "status": status, "rows": list(map(with_file_name, rows))}


def with_file_name(line):
    return line | {"source": Path(line["source"]).name}


class _Plc:
    def __init__(self, port):
        self._client = ModbusTcpClient("127.0.0.1", port=port, timeout=30)
        self.close = self._client.close

    def start_check(self):
        _wait_for(self._client.connect)
        _wait_for(lambda: self._inputs()[0])  # the heartbeat
        self._client.write_register(0, START_CHECK)
        self._when(CHECK_READY)
        self._client.write_register(0, 0)

    def sort(self, part_id):
        """Input registers 1 to 25, with the result on offer and the station ready for the next part."""
        self._when(READY | CHECK_READY)
        self._client.write_registers(0, [TRIGGER, *divmod(part_id, 2**16)])
        self._when(TRIGGER_ACK)
        self._client.write_register(0, 0)
        self._when(RESULT_VALID)
        self._when(READY | CHECK_READY)
        registers = self._inputs()[1:]
        self._client.write_register(0, RESULT_ACK)
        _wait_for(lambda: not self._inputs()[1] & RESULT_VALID)
        self._client.write_register(0, 0)
        return registers

    def _inputs(self):
        return self._client.read_input_registers(0, count=26).registers

    def _when(self, bits):
        _wait_for(lambda: self._inputs()[1] & bits)


def _wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


if __name__ == "__main__":
    session = Session(*sys.argv[1:3])
    session.ask("restore", session.fixtures.with_name(f"{session.fixtures.name}.zip"))
    records = session.records()
    session.import_typed()
    verdicts = {recipe: session.inspections(recipe) for recipe in ("small", "typed")}
    answers = {"records": records, "inspections": verdicts, "sorting": session.sorting("typed")}
    Path(sys.argv[3]).write_text(json.dumps(answers) + "\n")
