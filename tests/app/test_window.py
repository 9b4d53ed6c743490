import subprocess
import sys

import psutil
import pytest
from PySide6.QtCore import Qt

from app.gui.launch import make_window
from app.station.protocol import State
from tests.helpers import command, json_lines, wait_for

PATIENCE = 60_000


@pytest.fixture
def open_window(qtbot, home):
    def make(camera=None, recipe=None, rate=1000):
        window = make_window(home, "openvino", camera, recipe, rate)
        qtbot.addWidget(window)
        window.show()
        return window

    return make


def listed(window):
    items = map(window.recent.topLevelItem, reversed(range(window.recent.topLevelItemCount())))
    return [(item.text(2), item.text(1)) for item in items]


def test_the_window_replays_the_last_run_with_the_same_verdicts(qtbot, home, mixed_parts, open_window):
    ran = json_lines(home.root, "run", "--camera", f"folder:{mixed_parts / 'images'}", "--recipe", "demo")
    window = open_window()
    qtbot.waitUntil(lambda: window.status.state is State.IDLE and len(listed(window)) == 30, timeout=PATIENCE)
    assert listed(window) == [(f"images/{number:06}.png", line["verdict"]) for number, line in enumerate(ran, start=1)]
    assert ran[-1]["verdict"].upper() in window.verdict.word.text()
    assert window.counts.figures["pass"].text() == str(sum(line["verdict"] == "pass" for line in ran))
    assert len(json_lines(home.root, "results")) == 60
    assert not window.simulated.isVisible()


def test_overlays_are_drawn_and_can_be_switched_off(qtbot, open_window):
    window = open_window("simulator:defect_rate=1", "demo", 0.01)
    qtbot.waitUntil(lambda: "REJECT" in window.verdict.word.text(), timeout=PATIENCE)
    assert window.simulated.isVisible()
    for switch in window.layers.values():
        before = window.picture.grab().toImage()
        switch.click()
        assert window.picture.grab().toImage() != before


def test_a_fault_is_shown_as_plain_text_and_the_operator_can_go_on(qtbot, open_window):
    window = open_window()
    qtbot.keyClicks(window.controls.camera, "folder:<b>nowhere</b>")
    qtbot.mouseClick(window.controls.button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(window.banner.isVisible, timeout=PATIENCE)
    assert "<b>nowhere<" in window.banner.text()
    assert window.banner.textFormat() is Qt.TextFormat.PlainText
    window.controls.camera.setText("simulator")
    window.controls.button.click()
    qtbot.waitUntil(lambda: len(listed(window)) > 3, timeout=PATIENCE)
    assert not window.banner.isVisible()
    window.controls.button.click()
    qtbot.waitUntil(lambda: window.controls.button.text() == "Start", timeout=PATIENCE)


def test_a_dead_station_is_said_so_and_can_be_restarted(qtbot, open_window):
    window = open_window("simulator", "demo", 20)
    qtbot.waitUntil(lambda: len(listed(window)) > 1, timeout=PATIENCE)
    first_run = window.status.run
    window.link._child.kill()
    qtbot.waitUntil(lambda: "stopped unexpectedly" in window.banner.text(), timeout=PATIENCE)
    assert "PASS" not in window.verdict.word.text()
    window.controls.button.click()
    qtbot.waitUntil(lambda: window.status.run == first_run + 1 and len(listed(window)) > 1, timeout=PATIENCE)


def test_the_window_watches_a_background_station_and_leaves_it_running(qtbot, home, open_window):
    arguments = command(home.root, "run", "--camera", "simulator", "--recipe", "demo", "--rate", 20, "--lot", "L7")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as station:
        try:
            station.stdout.readline()
            window = open_window()
            qtbot.waitUntil(lambda: len(listed(window)) > 3, timeout=PATIENCE)
            assert window.controls.lot.text() == "L7"
            window.close()
            seen = window.status.sequence
            wait_for(lambda: int(station.stdout.readline().split()[0]) > seen + 10)
        finally:
            station.terminate()


def test_the_station_does_not_outlive_a_killed_window(home):
    with subprocess.Popen(command(home.root, "demo"), stderr=sys.stderr) as window:
        try:
            wait_for(lambda: json_lines(home.root, "results"))
            children = psutil.Process(window.pid).children(recursive=True)
        finally:
            window.kill()

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert children
    wait_for(lambda: all(map(ended, children)))
