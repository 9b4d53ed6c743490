"""The station: frames in, verdicts durably logged, and only then announced."""

import logging
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from filelock import FileLock, Timeout

from acquisition.camera import Frame
from acquisition.capture import Capture
from acquisition.triggers import Trigger
from app.cameras import absolute_spec
from app.errors import StationError
from app.home import Home
from app.judge import Judge
from app.recipes.library import Library
from app.settings import StationSettings
from app.station.board import Board, Judged
from app.station.journal import Journal
from app.station.protocol import RunOrder, State, Status
from app.station.source import Source
from app.store.pictures import PictureKeeper
from app.store.runs import begin_run, end_run
from app.store.store import Store
from app.text import storable
from inference.runtime.engine import Runtime

logger = logging.getLogger(__name__)


class Station:
    """One thread calls `run`. Others may read the board, set `stop`, put in `triggers` and call `switch`."""

    def __init__(self, home: Home, store: Store, runtime: Runtime) -> None:
        self._home, self._store, self._runtime = home, store, runtime
        self.board = Board()
        self.board.notice("runtime", runtime.notice)
        self.stop = threading.Event()
        self.triggers: queue.SimpleQueue[Trigger] = queue.SimpleQueue()
        self._successors: queue.SimpleQueue[Judge] = queue.SimpleQueue()

    def accept(self, order: RunOrder) -> None:
        self.stop, self.triggers, self._successors = threading.Event(), queue.SimpleQueue(), queue.SimpleQueue()
        self.board.reset(Status(state=State.LOADING, order=order))
        self.board.notice("runtime", self._runtime.notice)

    def switch(self, recipe: str) -> None:
        """The recipe loads on the caller's thread while the old one sorts on. It takes over between two parts."""
        if self.board.status.state is not State.RUNNING:
            raise StationError("the station is not sorting: start it with that recipe")
        self._successors.put(Judge(Library(self._home).open(recipe), self._runtime))

    def run(self, order: RunOrder, listeners: Sequence[Callable[[Judged], None]] = ()) -> None:
        """Inspect an accepted order until the camera or the count ends, or `stop` is set."""
        settings = StationSettings.of(self._home)
        judge = Judge(Library(self._home).open(order.recipe), self._runtime)
        with ExitStack() as stack:
            self._source = self._open_source(order, judge)
            stack.callback(lambda: self._source.close())
            begun = begin_run(
                self._store, order.lot, absolute_spec(order.camera), str(judge.version), judge.runtime_label
            )
            if begun.gap:
                logger.warning("%s", begun.gap)
            simulated = self._source.traits.simulated
            self._context = {
                "run": begun.run,
                "lot": begun.lot,
                "operator": storable(order.operator),
                "simulated": simulated,
            }
            self._show_recipe(judge)
            self.board.update(
                state=State.RUNNING, run=begun.run, lot=begun.lot, counts=begun.counts, simulated=simulated
            )
            logger.info("run %d began: %s on %s", begun.run, judge.version, order.camera)
            keeper = PictureKeeper(self._home, self._store, settings.pictures)
            with Journal(self._store, keeper, self.board, self.stop, listeners) as journal:
                self._sort(order, judge, journal)
            end_run(self._store, begun.run)
            logger.info("run %d ended: %s", begun.run, self.board.status.run_counts)

    def _sort(self, order: RunOrder, judge: Judge, journal: Journal) -> None:
        left = order.count
        while True:
            capture = Capture(
                self._source.feed,
                live=self._source.traits.live,
                count=left,
                stop=lambda: self.stop.is_set() or not self._successors.empty(),
            )
            with capture as frames:
                self._judge_all(frames, judge, journal)
            left = left and left - capture.taken
            ending = capture.exhausted or self.stop.is_set()
            successor = judge if ending else self._successors.get()
            reopen = self._source.must_reopen_for(successor.version)
            start_over = self._source.must_start_over_for(successor.version)
            if ending or reopen or start_over:
                held = self._source.feed.finish()[:left]
                self._judge_all(held, judge, journal)
                left = left and left - len(held)
                if bridged := self._source.frames_bridged():
                    self.board.event("camera", f"{bridged} frames were lost or unusable while parts were followed")
            if ending or left == 0:
                return
            if reopen:
                self.board.obstacle("camera", "the camera is being set for the new recipe")
                self._source.close()
                self._source = self._open_source(order, successor)
                self.board.obstacle("camera", "")
            elif start_over:
                self._source.start_over(successor.version)
            self.board.event("recipe", f"{successor.version} took over from {judge.version}")
            judge = successor
            self._show_recipe(judge)

    def _judge_all(self, frames: Iterable[Frame], judge: Judge, journal: Journal) -> None:
        for frame in frames:
            journal.add(judge(frame), judge.version, self._context, timed=self._source.traits.live)

    def _open_source(self, order: RunOrder, judge: Judge) -> Source:
        triggers = self.triggers if order.stepped else None
        return Source(order, judge.version, self._store, triggers, partial(self.board.obstacle, "camera"))

    def _show_recipe(self, judge: Judge) -> None:
        limits = judge.version.recipe.rules.anomaly
        self.board.update(
            recipe=str(judge.version), runtime=judge.runtime_label, limits=limits and (limits.review, limits.reject)
        )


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
