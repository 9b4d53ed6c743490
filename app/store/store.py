"""Writing and reading the log."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, func, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from app.errors import StationError
from app.store.schema import REVISION, inspections, runs

Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Query:
    lot: str | None = None
    verdict: str | None = None
    since: datetime | None = None  # local time, unless it has a zone
    run: int | None = None
    after: int = 0  # a sequence number


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def printable(row: Row) -> Row:
    return {**row, "time": row["time"].isoformat(timespec="microseconds") + "Z"}


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        as_json = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
        self._engine = create_engine(URL.create("sqlite", database=str(path)), json_serializer=as_json)
        event.listen(self._engine, "connect", _configure)
        # sqlite3 would leave CREATE TABLE outside the transaction, and a migration could be left half done.
        event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        with FileLock(path.with_suffix(".lock")), self._transaction() as connection:
            known = inspect(connection).has_table("alembic_version")
            if not known or connection.scalar(text("SELECT version_num FROM alembic_version")) != REVISION:
                self._migrate(connection)

    def close(self) -> None:
        self._engine.dispose()

    def begin_run(self, camera: str, recipe: str, runtime: str) -> int:
        values = {"started": utc_now(), "camera": camera, "recipe": recipe, "runtime": runtime}
        with self._transaction() as connection:
            return int(connection.execute(insert(runs).returning(runs.c.id), values).scalar_one())

    def last_run(self) -> Row | None:
        with self._transaction() as connection:
            row = connection.execute(select(runs).order_by(runs.c.id.desc()).limit(1)).mappings().first()
        return None if row is None else dict(row)

    def append(self, rows: Sequence[Row]) -> list[int]:
        """Returns their sequence numbers, once they are safely on disk."""
        with self._transaction() as connection:
            numbers = connection.scalars(insert(inspections).returning(inspections.c.sequence), rows)
            return sorted(numbers)

    def rows(self, query: Query) -> Iterator[Row]:
        """In order of sequence, and streamed, so that any number fit in memory."""
        column = inspections.c
        statement = select(inspections).where(column.sequence > query.after).order_by(column.sequence)
        for name, value in (("lot", query.lot), ("verdict", query.verdict), ("run", query.run)):
            if value is not None:
                statement = statement.where(column[name] == value)
        if query.since is not None:
            statement = statement.where(column.time >= query.since.astimezone(UTC).replace(tzinfo=None))
        with self._transaction() as connection:
            yield from map(dict, connection.execute(statement.execution_options(yield_per=1000)).mappings())

    def tally(self, run: int) -> tuple[dict[str, int], int]:
        """A run's count of each verdict, and its last sequence number."""
        column = inspections.c
        statement = select(column.verdict, func.count(), func.max(column.sequence)).where(column.run == run)
        with self._transaction() as connection:
            groups = connection.execute(statement.group_by(column.verdict)).all()
        return {verdict: count for verdict, count, _ in groups}, max((last for _, _, last in groups), default=0)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise StationError(
                f"the log {self._path} cannot be used ({error.orig}): check the disk and the file"
            ) from error

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "app.store:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError as error:
            raise StationError(f"the log {self._path} is from a newer Varispect: upgrade this station") from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
