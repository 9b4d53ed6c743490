"""The station: frames in, verdicts durably logged, and only then announced."""

import queue
import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeAlias

from filelock import FileLock, Timeout

from acquisition.capture import Capture
from app.cameras import absolute_spec, open_camera
from app.errors import StationError
from app.home import Home
from app.judge import Judge, Result, storable
from app.recipes.library import Library
from app.station.protocol import RunOrder, State, Status
from app.store.store import Row, Store, printable, utc_now
from inference.runtime.engine import Runtime

Judged: TypeAlias = tuple[Result, Row]

_UNLOGGED_MOST = 32
_RATE_WINDOW = 50  # commits


class Station:
    """Other threads only read `status` and `latest`, which are replaced whole, and set `stop`."""

    def __init__(self, home: Home, store: Store, runtime: Runtime) -> None:
        self._home, self._store, self._runtime = home, store, runtime
        self.status = Status(notice=runtime.notice)
        self.latest: Judged | None = None
        self.stop = threading.Event()

    def update(self, **changes: Any) -> None:
        self.status = self.status.model_copy(update=changes)

    def accept(self, order: RunOrder) -> None:
        self.stop, self.latest = threading.Event(), None
        self.status = Status(state=State.LOADING, order=order, notice=self._runtime.notice)

    def run(self, order: RunOrder, announce: Callable[[Row], None] = lambda _: None) -> None:
        """Inspect an accepted order until the camera or the count ends, or `stop` is set."""
        version = Library(self._home).open(order.recipe)
        camera = open_camera(order.camera, loop=order.loop)
        judge = Judge(version, self._runtime)
        run = self._store.begin_run(storable(absolute_spec(order.camera)), order.recipe, judge.runtime_label)
        self.update(
            state=State.RUNNING,
            run=run,
            recipe=str(version),
            runtime=judge.runtime_label,
            simulated=camera.simulated,
        )
        context = {
            "run": run,
            "lot": storable(order.lot),
            "operator": storable(order.operator),
            "recipe": version.name,
            "recipe_version": version.number,
            "simulated": camera.simulated,
        }
        capture = Capture(camera, count=order.count, rate=order.rate, stop=self.stop)
        with self._logging(announce) as log, capture as frames:
            for frame in frames:
                result = judge(frame)
                identity = {"uuid": str(uuid.uuid4()), "part_id": str(frame.id), "time": utc_now()}
                log((result, {**result.record(), **identity, **context}))

    @contextmanager
    def _logging(self, announce: Callable[[Row], None]) -> Iterator[Callable[[Judged], None]]:
        """A thread waits for the disk while the next part is inspected. Whatever has piled up shares a commit."""
        waiting: queue.Queue[Judged | None] = queue.Queue(_UNLOGGED_MOST)
        failures: list[Exception] = []
        commits: deque[tuple[float, int]] = deque(maxlen=_RATE_WINDOW)

        def keep_logging() -> None:
            listening, writable = True, True
            while True:
                taken = [waiting.get(), *(waiting.get() for _ in range(waiting.qsize()))]
                rows: list[Row] = []
                try:
                    if writable and (batch := [judged for judged in taken if judged is not None]):
                        rows = self._commit(batch, commits)
                    for row in rows if listening else ():
                        announce(row)
                except Exception as failure:
                    # If it is only the listener that has gone, the parts in flight are still logged.
                    listening, writable = False, bool(rows)
                    failures.append(failure)
                    self.stop.set()
                if taken[-1] is None:
                    return

        thread = threading.Thread(target=keep_logging, name="log")
        thread.start()
        try:
            yield waiting.put
        finally:
            waiting.put(None)
            thread.join()
        if failures:
            raise failures[0]

    def _commit(self, batch: list[Judged], commits: deque[tuple[float, int]]) -> list[Row]:
        numbers = self._store.append([row for _, row in batch])
        rows = [printable({"sequence": number, **row}) for number, (_, row) in zip(numbers, batch, strict=True)]
        counts = Counter(self.status.counts) + Counter(row["verdict"] for row in rows)
        commits.append((time.perf_counter(), counts.total()))
        (first_time, first_count), (now, count) = commits[0], commits[-1]
        rate = 60 * (count - first_count) / (now - first_time) if now > first_time else 0
        self.latest = (batch[-1][0], rows[-1])
        self.update(counts=dict(counts), sequence=numbers[-1], parts_per_minute=rate)
        return rows


@contextmanager
def open_station(home: Home, runtime: Runtime) -> Iterator[Station]:
    try:
        lock = FileLock(home.station_lock).acquire(timeout=0.5)
    except Timeout:
        raise StationError(
            f"a station is already running in {home.root}: stop it or close its window, or use another --home"
        ) from None
    with lock, closing(Store(home.database)) as store:
        yield Station(home, store, runtime)
