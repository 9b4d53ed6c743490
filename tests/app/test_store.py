import csv
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from app.errors import StationError
from app.store.schema import REVISION, metadata
from app.store.store import Store
from tests.helpers import json_lines, varispect


def test_the_migrations_build_the_schema(tmp_path):
    Store(tmp_path / "log.sqlite").close()
    with create_engine(f"sqlite:///{tmp_path / 'log.sqlite'}").connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, metadata) == []
        assert context.get_current_revision() == REVISION


def test_a_newer_or_damaged_log_is_refused(tmp_path):
    path = tmp_path / "log.sqlite"
    Store(path).close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StationError, match="newer"):
        Store(path)
    (tmp_path / "junk.sqlite").write_text("not a database" * 99)
    with pytest.raises(StationError, match="cannot be used"):
        Store(tmp_path / "junk.sqlite")


def test_rows_are_final_searchable_and_stay_text(home, tmp_path):
    lot = "=1+1'; DROP TABLE inspections; -- 批"
    for name in (lot, "other"):
        varispect(
            home.root,
            "run",
            "--camera",
            "simulator:defect_rate=0.5",
            "--recipe",
            "demo",
            "--count",
            8,
            "--lot",
            name,
        )
    rows = json_lines(home.root, "results", "--lot", lot)
    assert [(row["sequence"], row["simulated"]) for row in rows] == [(number, True) for number in range(1, 9)]
    rejects = json_lines(home.root, "results", "--lot", lot, "--verdict", "REJECT")
    assert rejects == [row for row in rows if row["verdict"] == "reject"] != []
    assert len(json_lines(home.root, "results", "--since", rows[4]["time"])) == 12

    varispect(home.root, "results", "--csv", tmp_path / "log.csv")
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["lot"] for row in csv.DictReader(file)] == ["'" + lot] * 8 + ["other"] * 8
    with (
        closing(sqlite3.connect(home.database)) as connection,
        pytest.raises(sqlite3.IntegrityError, match="never edited"),
    ):
        connection.execute("UPDATE inspections SET verdict = 'pass'")
