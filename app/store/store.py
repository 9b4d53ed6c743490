"""The connection to the log, and adding to it."""

import json
import math
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock
from pydantic_core import from_json
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Select,
    bindparam,
    create_engine,
    event,
    insert,
    inspect,
    select,
    text,
    update,
)
from sqlalchemy.exc import DBAPIError

from app.core.errors import StationError
from app.core.text import storable
from app.store.schema import REVISION, deliveries, events, inspections, judged_files, pictures
from app.store.views import with_views
from resources.messages import Message

Row: TypeAlias = dict[str, Any]

_INSERT = insert(inspections).returning(inspections.c.sequence)  # built once, so that its cache key is too
_NO_VIEWS: Row = {"checks": None, "views": None}
_WITHDRAW = update(inspections).where(inspections.c.sequence == bindparam("number"))
WITHDRAWN_FIELDS = ("verdict", "bin", "reasons", "checks")
_ADD_EVENTS, _ADD_DELIVERIES, _ADD_PICTURES = insert(events), insert(deliveries), insert(pictures)
_NOTE_FILES = insert(judged_files).prefix_with("OR REPLACE")


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def printable(row: Row) -> Row:
    return {**row, "time": row["time"].isoformat(timespec="microseconds") + "Z"}


def event_row(kind: str, text: Message | str, who: str = "", **detail: Any) -> Row:
    if isinstance(text, Message):
        detail["message"] = text.as_data()
    return {"time": utc_now(), "kind": kind, "who": storable(who), "text": storable(str(text)), "detail": detail}


def unusable_log(path: Path, cause: object) -> StationError:
    return StationError(
        Message(
            "log_unusable",
            "the log {path} cannot be used ({cause}): check the disk and the file",
            path=str(path),
            cause=str(cause),
        )
    )


def newer_log(path: Path) -> StationError:
    return StationError(
        Message("log_newer", "the log {path} is from a newer Varispect: upgrade this station", path=str(path))
    )


def log_engine(url: URL | str, **options: Any) -> Engine:
    return create_engine(url, json_serializer=_as_json, json_deserializer=from_json, **options)


class Store:
    """It may be shared by threads."""

    def __init__(self, path: Path, engine: Engine | None = None) -> None:
        """It makes or upgrades the log, unless it is given an engine that is ready."""
        self.path = path
        self.find_trouble: Callable[[], Message | None] = lambda: None  # a station's is set by `integrity.guarded`
        self._engine = engine or log_engine(URL.create("sqlite", database=str(path)))
        if engine:
            return
        event.listen(self._engine, "connect", _configure)
        with FileLock(path.with_suffix(".lock")), self.reading() as connection:
            known = inspect(connection).has_table("alembic_version")
            if not known or connection.scalar(text("SELECT version_num FROM alembic_version")) != REVISION:
                self._migrate(connection)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self, begin: str = "BEGIN") -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                # sqlite3 would leave CREATE TABLE outside the transaction, and a migration could be left half done.
                connection.exec_driver_sql(begin)
                yield connection
        except DBAPIError as error:
            raise unusable_log(self.path, error.orig) from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """What is written is safely on disk when this ends."""
        self.verify()
        # Before 3.51.3, SQLite can corrupt a WAL that one connection checkpoints while another writes to it. A
        # checkpoint comes at the end of a commit, after SQLite's own lock is gone.
        try:
            turn = FileLock(self.path.with_suffix(".lock")).acquire(timeout=5, poll_interval=0.002)
        except OSError as error:
            raise unusable_log(self.path, error) from error
        with turn, self.reading("BEGIN IMMEDIATE") as connection:
            yield connection
        self.verify()

    def verify(self) -> None:
        """Raises if a guarded log is damaged, deleted or replaced. It takes microseconds."""
        if trouble := self.find_trouble():
            raise StationError(trouble)

    def fetch(self, statement: Select[*tuple[Any, ...]]) -> list[Row]:
        with self.reading() as connection:
            found = connection.execute(statement)
            names = list(found.keys())
            try:
                return [dict(zip(names, row, strict=True)) for row in found.all()]
            except ValueError as error:  # damage within a row, which SQLite does not see
                raise unusable_log(self.path, error) from error

    def parts(self, statement: Select[*tuple[Any, ...]]) -> list[Row]:
        """Rows of `inspections`, of any release, in today's form."""
        return [with_views(row) for row in self.fetch(statement)]

    def append(
        self,
        rows: Sequence[Row],
        kept: Sequence[Row | None] = (),
        happened: Sequence[Row] = (),
        told: Sequence[Row] = (),
        *,
        withdrawn: Sequence[Row] = (),
        files: Sequence[Row] = (),
    ) -> list[int]:
        """Inspections with their pictures, events, deliveries and judged files, all in one. Returns their numbers.

        Each of `withdrawn` is an earlier row as it now stands: its `sequence`, and an error's verdict, bin, reasons
        and checks.
        """
        changes = [{"number": row["sequence"], **{name: row[name] for name in WITHDRAWN_FIELDS}} for row in withdrawn]
        with self.writing() as connection:
            # The first row's fields decide which columns are written for all.
            numbers = sorted(connection.scalars(_INSERT, [_NO_VIEWS | row for row in rows])) if rows else []
            entries = [{**one, "sequence": number} for number, one in zip(numbers, kept, strict=False) if one]
            for statement, values in (
                (_ADD_PICTURES, entries),
                (_ADD_EVENTS, happened),
                (_ADD_DELIVERIES, told),
                (_WITHDRAW, changes),
                (_NOTE_FILES, files),
            ):
                if values:
                    connection.execute(statement, values)
        return numbers

    def note(self, kind: str, text: Message | str, who: str = "", **detail: Any) -> None:
        self.append([], happened=[event_row(kind, text, who, **detail)])

    def events(self, kind: str | None = None, most: int | None = None) -> list[Row]:
        """Newest first."""
        statement = select(events).order_by(events.c.id.desc()).limit(most)
        return self.fetch(statement.where(events.c.kind == kind) if kind else statement)

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "app.store:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise newer_log(self.path) from error


def _as_json(value: object) -> str:
    """A value that SQLite's triggers or PostgreSQL cannot parse would hold up its row, and all later ones."""
    with suppress(ValueError):  # NaN, or bytes of a file's name that are no text
        written = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        if b"\\u0000" not in written.encode():
            return written
    return json.dumps(_made_storable(value), ensure_ascii=False)


def _made_storable(value: object) -> object:
    match value:
        case dict():
            return {_made_storable(name): _made_storable(item) for name, item in value.items()}
        case list() | tuple():
            return [_made_storable(item) for item in value]
        case str():
            return storable(value)
        case float() if not math.isfinite(value):
            return None
    return value


def as_text(stored: bytes) -> str:
    """One spoilt letter, which no check of the log finds, must not hide all later rows."""
    return stored.decode(errors="replace")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level, connection.text_factory = None, as_text
    # The last shrinks the write-ahead log again after a long reader, such as a backup, has let it grow.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", f"journal_size_limit={2**25}"):
        connection.execute(f"PRAGMA {pragma}")
