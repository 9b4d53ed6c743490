"""Sending the log on to the plant. It reads what is already on disk, so an outage neither slows nor loses anything."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Protocol

from app.core.errors import StationError
from app.core.settings import StationSettings, masked
from app.state.station_state import StationState
from app.state.status import Status
from app.store.outbox import note_sent, unsent
from app.store.store import Row, Store
from resources.messages import Message

_BATCH = 200
_POLL_SECONDS = 0.25
_RETRY_SECONDS = 2
_PARTING_SECONDS = 3


class Sink(Protocol):
    def send(self, rows: Sequence[Row]) -> None:
        """Returns once the other end has them. It may have had some before."""

    def tell(self, status: Status) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class Target:
    name: str  # with no password; how far it has got is kept under this
    connect: Callable[[], Sink]


def targets_of(settings: StationSettings) -> list[Target]:
    def database() -> Sink:
        from app.export.plant_database import PlantDatabase

        return PlantDatabase(settings.plant.database or "", settings.station_name())

    def broker() -> Sink:
        from app.export.mqtt import Broker

        return Broker(settings.plant, settings.station_name())

    urls = ((settings.plant.database, database), (settings.plant.mqtt, broker))
    return [Target(masked(url), connect) for url, connect in urls if url]


def forward_all(store: Store, target: Target, settled: int, *, again: bool) -> int:
    """Returns the number of rows sent."""
    with _told_plainly(target), closing(target.connect()) as sink:
        if again:
            note_sent(store, target.name, 0)
        return sum(iter(lambda: _forward_some(store, target, sink, settled), 0))


@contextmanager
def forwarding(store: Store, targets: Sequence[Target], state: StationState) -> Iterator[None]:
    ending = threading.Event()

    def keep_forwarding(target: Target) -> None:
        kind = target.name.partition(":")[0]
        while True:
            try:
                with _told_plainly(target), closing(target.connect()) as sink:
                    while True:
                        last_round = ending.is_set()
                        sent = _forward_some(store, target, sink, state.status.sequence)
                        sink.tell(state.status)
                        state.notice(kind, "")
                        if last_round and sent < _BATCH:
                            return
                        # Catching up, too, leaves the interpreter to the station for most of the time.
                        ending.wait(_POLL_SECONDS if sent < _BATCH else _POLL_SECONDS / 4)
            except StationError as error:
                if kind not in state.notices():  # the causes change as a server goes down and comes up
                    state.notice(kind, Message("rows_wait", "{cause}; the rows wait here", cause=Message.of(error)))
                if ending.wait(_RETRY_SECONDS):
                    return

    threads = [threading.Thread(target=keep_forwarding, args=(one,), name="forward", daemon=True) for one in targets]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        ending.set()
        deadline = time.monotonic() + _PARTING_SECONDS
        for thread in threads:
            thread.join(deadline - time.monotonic())


def _forward_some(store: Store, target: Target, sink: Sink, settled: int) -> int:
    """A later row than `settled` may still be withdrawn, after the plant has acted on it."""
    if rows := unsent(store, target.name, settled, _BATCH):
        sink.send(rows)
        note_sent(store, target.name, rows[-1]["sequence"])
    return len(rows)


@contextmanager
def _told_plainly(target: Target) -> Iterator[None]:
    """Whatever a client library raises, in one line and with no password."""
    try:
        yield
    except ImportError as error:
        raise StationError(
            Message(
                "library_missing",
                "{target} needs a library: install Varispect with its `postgres` or `mqtt` extra",
                target=target.name,
            )
        ) from error
    except Exception as error:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise StationError(
            Message("target_unusable", "{target} cannot be used ({cause})", target=target.name, cause=masked(cause))
        ) from None
