"""The two lives of a station process: one run in the background, or any number on a window's orders."""

import logging
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable

from app.errors import expected_errors
from app.home import Home
from app.station.loop import open_station
from app.station.protocol import RunOrder, State, Status
from app.station.server import serving
from app.store.store import Row
from inference.runtime.engine import Runtime

logger = logging.getLogger(__name__)


def run_in_background(home: Home, runtime: Runtime, order: RunOrder, announce: Callable[[Row], None]) -> Status:
    with open_station(home, runtime) as station:
        station.accept(order)
        _on_signals(station.stop.set)
        with serving(home, station):
            station.run(order, announce)
        return station.status


def serve_window(home: Home, runtime: Runtime) -> None:
    """Until standard input closes, which it does when the window ends, however it ends."""
    orders: queue.SimpleQueue[RunOrder | None] = queue.SimpleQueue()
    with open_station(home, runtime) as station:

        def start(order: RunOrder) -> None:
            station.accept(order)
            orders.put(order)

        def finish() -> None:
            orders.put(None)
            station.stop.set()

        def finish_with_parent() -> None:
            os.read(sys.stdin.fileno(), 1)
            finish()

        _on_signals(finish)
        with serving(home, station, start):
            threading.Thread(target=finish_with_parent, name="parent", daemon=True).start()
            while (order := orders.get()) is not None:
                fault = ""
                try:
                    station.run(order)
                except expected_errors() as error:
                    fault = str(error)
                except Exception as error:
                    logger.exception("the run failed")
                    fault = f"the run failed: {error!r}"
                station.update(state=State.IDLE, fault=fault)


def _on_signals(finish: Callable[[], None]) -> None:
    """Ctrl-C and SIGTERM let the parts in flight be judged and logged."""
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread, because the handler may have interrupted the holder of a lock that `finish` needs.
        signal.signal(number, lambda *_: threading.Thread(target=finish).start())
