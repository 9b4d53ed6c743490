"""One run: parts in, verdicts durably logged, and only then announced."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from acquisition.assembly import PartAssembler
from acquisition.triggers import Trigger
from app.core.errors import StationError
from app.core.home import Home
from app.core.settings import StationSettings
from app.core.text import storable
from app.core.verdict import summary
from app.export.forwarding import forwarding, targets_of
from app.inspection.inspector import Inspector
from app.plc.connection import PlcConnection, plc_modes
from app.plc.handshake import Handshake
from app.plc.pipelined import Pipelined
from app.plc.signals import Flag
from app.plc.simulated_plc import Layout
from app.quality.golden import GoldenCheck
from app.recipes.recipe_store import RecipeStore
from app.state.station_state import LoggedInspection, StationState
from app.state.status import RunOrder, RunState
from app.station.cameras import absolute_spec
from app.station.changeover import Changeover
from app.station.loop import InspectionLoop
from app.station.protocol import LotChange
from app.station.result_writer import ResultWriter
from app.station.source import Source
from app.store.pictures import PictureKeeper
from app.store.runs import (
    begin_run,
    changeover_ordered,
    end_run,
    follow_run,
    last_part_id,
    lot_to_resume,
    note_changeover,
    run_to_resume,
)
from app.store.store import Row, Store
from inference.runtime.engine import Runtime
from resources.messages import Message

logger = logging.getLogger(__name__)


class Run:
    """One thread calls `execute`. Any may call the other public methods."""

    def __init__(
        self, home: Home, store: Store, runtime: Runtime, state: StationState, order: RunOrder, stop: threading.Event
    ) -> None:
        self._home, self._store, self._runtime = home, store, runtime
        self._state, self._order, self._stop = state, order, stop
        self._changeover = Changeover(state, self._load, self._remember)
        self._begun, self._stepping = threading.Event(), threading.Lock()
        self._changing_lot = threading.Lock()
        self._triggers: PartAssembler | None = None
        self._early_steps = 0
        self._changed_over = False
        self._context: Row = {}  # what each row of the run has
        self.plc: PlcConnection | None = None

    def step(self) -> None:
        """Inspect one part of a stepped run."""
        with self._stepping:
            if self._begun.is_set() and self._triggers is not None:
                self._triggers.trigger(Trigger())
            else:
                self._early_steps += 1

    def begin_check(self, who: str) -> None:
        self._source.expect_samples(self._golden.begin(who))

    def switch(self, recipe: str, who: str = "") -> None:
        """The recipe loads on the caller's thread, and takes over between two parts."""
        old = self._state.status.recipe
        self._changeover.switch(recipe)
        if who:
            self._state.event("change", changeover_ordered(old, recipe), who, quiet=True)

    def change_lot(self, change: LotChange, who: str) -> None:
        """Sorting goes on. Only another lot code needs the recipe loaded again, and so a moment of not being ready."""
        with self._changing_lot:
            state, old, order = self._state, self._context, self._order
            lot, operator = storable(change.lot), storable(change.operator)
            if (new_code := change.lot_code != order.lot_code) and state.status.loading:
                raise StationError(
                    Message("code_while_loading", "a recipe is loading: give the code again in a moment")
                )
            self._order = order.model_copy(update=change.model_dump())
            with ExitStack() as undo:
                undo.callback(setattr, self, "_order", order)
                if new_code:
                    self._changeover.switch(state.status.recipe)
                    undo.callback(self._stop.set)  # or parts with the new code would be logged in the old lot
                begun = follow_run(self._store, old["run"], lot) if lot != old["lot"] else None
                undo.pop_all()
            if begun:
                state.update(run=begun.run, lot=lot, counts=begun.counts, run_counts={})
            state.update(order=self._order)
            self._context = old | {"run": begun.run if begun else old["run"], "lot": lot, "operator": operator}
            self._loop.change_context(self._context, change.lot_code)
            news = (
                (lot != old["lot"], Message("lot_changed", "the lot is now '{lot}'", lot=lot)),
                (new_code, Message("lot_code_changed", "the lot's code is now '{code}'", code=change.lot_code)),
                (
                    operator != old["operator"],
                    Message("operator_changed", "the operator is now '{name}'", name=operator),
                ),
            )
            for said in (said for due, said in news if due):
                state.event("change", said, who, quiet=True)

    def load(self, recipe: str) -> None:
        self._changeover.load(recipe)

    def execute(self, listeners: Sequence[Callable[[LoggedInspection], None]]) -> None:
        order, store, state = self._order, self._store, self._state
        self._settings = settings = StationSettings.of(self._home)
        with ExitStack() as stack:
            stack.callback(self._begun.set)
            if order.resume:
                self._order = order = order.model_copy(update={"lot": lot_to_resume(store, order.lot)})
                state.update(order=order)
            resumed = run_to_resume(store, order.lot, order.recipe) if order.resume else None
            inspector = self._resume(resumed) if resumed else self._load(order.recipe)
            if not resumed and (unused := order.cameras.keys() - inspector.views.keys()):
                no_view = Message(
                    "camera_without_view",
                    "the recipe has no view {view}, so nothing would check that camera's side",
                    view=min(unused),
                )
                raise StationError(no_view)
            self._source = source = Source(order, inspector.version, store, state)
            stack.callback(source.close)
            stack.push(self._end)  # after the PLC has had its last results
            self._golden = GoldenCheck(store, state, settings.golden)
            state.update(views=list(inspector.views))
            source.open()
            self._connect()
            self._loop = loop = InspectionLoop(
                source, self._changeover, self._golden, settings.alarms, state, self._stop, under_plc=bool(self.plc)
            )
            loop.take_on(inspector)
            if self.plc:
                stack.enter_context(self.plc.connected())
            context = self._begin(inspector, resumed)
            stack.enter_context(forwarding(store, targets_of(settings), state))
            keeper = PictureKeeper(self._home, store, settings.pictures)
            exchange = self.plc.exchange if self.plc else None
            with ResultWriter(store, keeper, state, self._stop, exchange, [*listeners, loop.watch]) as writer:
                loop.sort(writer, context, order.count)

    def _resume(self, run: Row) -> Inspector:
        news = Message(
            "resumed", "the run that was cut off had changed over to {recipe}, which goes on", recipe=run["recipe"]
        )
        self._state.event("recipe", news)
        self._changed_over = True
        return self._load(run["recipe"])

    def _connect(self) -> None:
        order, source, settings = self._order, self._source, self._settings.modbus
        modes, last_id = plc_modes(order, source.traits, settings, self._state), last_part_id(self._store)
        pipelined = modes is not None and settings.form == "pipelined"
        if modes is not None or order.stepped:
            self._triggers = PartAssembler(settings.view_seconds, last_id, reported=pipelined)
        source.start(self._triggers)
        if modes is not None and self._triggers is not None:
            habit = next((camera.settings.plc for camera in source.wired), Layout.habit)
            layout = Layout(None, source.wired, habit, first_id=int(last_id or 0) % 2**31 + 1)
            exchange = (Pipelined if pipelined else Handshake)(self._state, self._triggers, self, settings, modes)
            self.plc = PlcConnection(exchange, order, settings, layout)

    def _begin(self, inspector: Inspector, resumed: Row | None) -> Row:
        """Returns what every row of the run has in common."""
        order, simulated = self._order, self._source.traits.simulated
        begun = begin_run(
            self._store,
            order.lot,
            {view: absolute_spec(spec) for view, spec in order.cameras.items()} or absolute_spec(order.camera),
            resumed["began_with"] if resumed else str(inspector.version),
            inspector.runtime_label,
            changed_to=resumed["recipe"] if resumed else None,
            plc=self.plc is not None and Flag.SHADOW not in self.plc.exchange.modes,
        )
        if begun.gap:
            logger.warning("%s", begun.gap)
        logger.info("run %d began: %s on %s", begun.run, inspector.version, " and ".join(self._source.specs.values()))
        self._context = {
            "run": begun.run,
            "lot": begun.lot,
            "operator": storable(order.operator),
            "simulated": simulated,
        }
        if order.golden:
            self.begin_check(order.operator)
        self._state.beat()
        self._state.update(
            state=RunState.RUNNING, run=begun.run, lot=begun.lot, counts=begun.counts, sequence=begun.sequence,
            simulated=simulated,
        )  # fmt: skip
        with self._stepping:
            self._begun.set()
        for _ in range(self._early_steps):
            self.step()
        return self._context

    def _end(self, failure: type[BaseException] | None, *_: object) -> None:
        """It stays open if its last parts could not be logged, or if it failed after a changeover: the next goes on."""
        status, deliveries = self._state.status, self._state.deliveries
        if status.run is not None and not status.interlocked_by("log") and not (failure and self._changed_over):
            end_run(self._store, status.run, [deliveries.popleft() for _ in range(len(deliveries))])
            logger.info("run %d ended: %s", status.run, summary(status.run_counts))

    def _load(self, recipe: str) -> Inspector:
        version = RecipeStore(self._home).open(recipe)
        self._order.cameras_for(version.recipe.views)
        return Inspector(version, self._runtime, lot_code=self._order.lot_code)

    def _remember(self, successor: Inspector) -> None:
        """By name if it is the active version, so that a restart takes whichever is active then."""
        version = successor.version
        active = RecipeStore(self._home).active_number(version.name) == version.number
        if self._begun.wait() and (run := self._state.status.run) is not None:
            note_changeover(self._store, run, version.name if active else str(version))
            self._changed_over = True
