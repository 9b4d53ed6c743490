"""Runs and inspections."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Float, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("started", DateTime, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("camera", "recipe", "runtime")),
    )
    op.create_table(
        "inspections",
        Column("sequence", Integer, primary_key=True),
        Column("run", Integer, ForeignKey("runs.id"), nullable=False, index=True),
        Column("time", DateTime, nullable=False, index=True),
        *(Column(name, Text, nullable=False, index=True) for name in ("lot", "verdict")),
        *(Column(name, Text, nullable=False) for name in ("uuid", "part_id", "operator", "source", "bin", "recipe")),
        Column("recipe_version", Integer, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("anomaly_score", Float),
        *(
            Column(name, JSON, nullable=False)
            for name in ("reasons", "model_scores", "defects", "measurements", "timings_ms")
        ),
        sqlite_autoincrement=True,
    )
    op.execute(
        "CREATE TRIGGER inspections_are_final BEFORE UPDATE ON inspections "
        "BEGIN SELECT RAISE(ABORT, 'an inspection is never edited'); END"
    )
