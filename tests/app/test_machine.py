import os
import subprocess
import sys

import pytest

from tests.helpers import command, engineer, json_lines, logged, varispect, wait_for

WATCH = """
import socket, sys
open({notes!r}, "a").write("watching\\n")
def note(event, arguments):
    lookup = event.startswith("socket.get") and event != "socket.gethostname"
    used = event in ("socket.connect", "socket.sendto", "socket.bind")
    if lookup or (used and arguments[0].family != socket.AF_UNIX):
        open({notes!r}, "a").write(f"{{event}} {{arguments}}\\n")
        raise OSError("no network")
sys.addaudithook(note)
"""


def test_demo_run_and_inspect_open_no_connection(home, good_parts, tmp_path, monkeypatch):
    """Python's audit hook sees every process that they start, though not what a native library does by itself."""
    notes = tmp_path / "notes"
    (tmp_path / "sitecustomize.py").write_text(WATCH.format(notes=str(notes)))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.delenv("OPENVINO_TELEMETRY_OPTOUT")
    # OpenVINO would report a conversion, so one network is converted again.
    min(home.cache.glob("*/network.bin"), key=lambda path: path.stat().st_size).unlink()
    varispect(home.root, "inspect", good_parts / "000001.png", "--recipe", "demo")
    with subprocess.Popen(command(home.root, "demo")) as window:
        try:
            wait_for(lambda: logged(home))
        finally:
            window.kill()
    wait_for(lambda: not home.station_address.exists())
    varispect(home.root, "run", "--camera", "simulator", "--recipe", "demo", "--count", 2)
    assert set(lines := notes.read_text().splitlines()) == {"watching"} and len(lines) >= 4
    subprocess.run(
        [sys.executable, "-c", "import socket; socket.create_connection(('127.0.0.1', 9))"], capture_output=True
    )
    assert "socket.getaddrinfo" in notes.read_text()


def test_doctor_names_each_fault_with_its_remedy(home, viky, monkeypatch):
    monkeypatch.setenv("GENICAM_GENTL64_PATH", str(viky.parent))
    engineer(home).change_settings(["pictures.keep_free_gb=1e9"])
    home.database.write_text("no database" * 99)
    found = {line["subject"]: line for line in json_lines(home.root, "doctor", status=1)}
    states = {subject: line["state"] for subject, line in found.items() if subject != "runtime"}
    assert states == {"cameras": "ok", "display": "ok", "disk": "fault", "database": "fault", "recipes": "ok"}
    assert "viky.cti#2" in found["cameras"]["text"] and "make room" in found["disk"]["text"]


@pytest.mark.skipif(sys.platform != "linux", reason="it asks GNU's OpenMP")
def test_training_does_not_spin_on_cores_that_a_station_needs(tmp_path):
    variables = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    words = command(tmp_path / "home", "train", tmp_path / "none", "--recipe", "r")
    done = subprocess.run(words, env=variables | {"OMP_DISPLAY_ENV": "verbose"}, capture_output=True, text=True)
    assert "GOMP_SPINCOUNT = '0'" in done.stderr
