"""Opening the window."""

import os
import signal
import sys
from contextlib import closing

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from app.errors import StationError
from app.gui.window import StationWindow
from app.home import Home
from app.station.client import running_recipe
from app.station.protocol import RunOrder
from app.store.runs import last_run
from app.store.store import Store
from resources import RESOURCES

_WATCHABLE_RATE = 4.0  # parts a second


def make_window(home: Home, runtime: str, camera: str | None, recipe: str | None, rate: float | None) -> StationWindow:
    """It watches the home's station if that is running. Otherwise it starts where the last run left off."""
    with closing(Store(home.database)) as store:
        last = last_run(store) or {"camera": "", "recipe": ""}
    order = RunOrder(
        camera=camera or last["camera"], recipe=recipe or last["recipe"].partition("@")[0], rate=rate or _WATCHABLE_RATE
    )
    window = StationWindow(home, runtime)
    window.setStyleSheet((RESOURCES / "style.qss").read_text("utf-8"))
    window.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    window.controls.show_order(order)
    if order.camera and order.recipe and running_recipe(home) is None:
        window.link.start(order)
    return window


def open_window(home: Home, runtime: str, camera: str | None, recipe: str | None, rate: float | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise StationError("there is no display for the window: use `varispect run` to inspect without one")
    application = QApplication(["varispect"])
    application.setStyle("Fusion")
    # Python's own handler would wait for Qt to return. The station notices the exit and drains.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = make_window(home, runtime, camera, recipe, rate)
    window.show()
    return application.exec()
