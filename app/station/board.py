"""What the station shows of itself. Any thread may read it or post to it."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import Any, TypeAlias

from app.judge import Result
from app.station.protocol import State, Status
from app.store.store import Row, event_row

logger = logging.getLogger(__name__)

Judged: TypeAlias = tuple[Result, Row]

_RATE_WINDOW = 50  # commits
_MOST_UNLOGGED_EVENTS = 1000


class Board:
    """`status` and `latest` are replaced whole, so a reader needs no lock."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.events: deque[Row] = deque(maxlen=_MOST_UNLOGGED_EVENTS)  # waiting to be logged
        self.reset(Status())

    def reset(self, status: Status) -> None:
        with self._lock:
            self._obstacles: dict[str, str] = {}
            self._notices: dict[str, str] = {}
            self._commits: deque[tuple[float, int]] = deque(maxlen=_RATE_WINDOW)
            self.latest: Judged | None = None
            self.status = status

    def update(self, **changes: Any) -> None:
        with self._lock:
            ready = changes.get("state", self.status.state) is State.RUNNING and not self._obstacles
            self.status = self.status.model_copy(update={**changes, "ready": ready})

    def obstacle(self, kind: str, cause: str) -> None:
        """The station is not ready until this is called again with no cause."""
        with self._lock:
            if self._post(self._obstacles, kind, cause):
                self.update(fault="; ".join(self._obstacles.values()))
                self.event(kind, f"not ready: {cause}" if cause else f"the {kind} is in order again")

    def notice(self, kind: str, text: str) -> None:
        with self._lock:
            if self._post(self._notices, kind, text):
                self.update(notice="; ".join(self._notices.values()))
                if text:
                    self.event(kind, text)

    def event(self, kind: str, text: str, **detail: Any) -> None:
        logger.warning("%s", text)
        self.events.append(event_row(kind, text, **detail))

    def count(self, judged: Sequence[Judged]) -> None:
        """These are now in the log."""
        added, now = Counter(row["verdict"] for _, row in judged), time.perf_counter()
        with self._lock:
            counts, run_counts = (dict(Counter(old) + added) for old in (self.status.counts, self.status.run_counts))
            self._commits.append((now, sum(counts.values())))
            (first_time, first_count), (_, count) = self._commits[0], self._commits[-1]
            result, row = self.latest = judged[-1]
            self.update(
                counts=counts,
                run_counts=run_counts,
                sequence=row["sequence"],
                parts_per_minute=60 * (count - first_count) / (now - first_time) if now > first_time else 0,
                latency_ms=(now - result.frame.taken_at) * 1000,
            )

    @staticmethod
    def _post(table: dict[str, str], kind: str, text: str) -> bool:
        """Returns whether that is news."""
        old = table.pop(kind, "")
        if text:
            table[kind] = text
        return old != text
