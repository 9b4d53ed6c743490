"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Float, ForeignKey, Integer, Text

revision = "0001"
down_revision = None

_SUMMARISE = """
CREATE TRIGGER summarise AFTER INSERT ON inspections WHEN NEW.sample = '' BEGIN
    INSERT INTO sightings SELECT DISTINCT json_extract(value, '$.label'), NEW.verdict, NEW.sequence
        FROM json_each(NEW.defects);
    INSERT INTO tallies (run, period, verdict, label, parts, "first", "last")
        SELECT NEW.run, strftime('%s', substr(NEW.time, 1, 19)) / 600, NEW.verdict, label, 1, NEW.sequence, NEW.sequence
        FROM (SELECT '' AS label UNION SELECT json_extract(value, '$.label') FROM json_each(NEW.defects)) WHERE true
        ON CONFLICT (run, period, verdict, label) DO UPDATE SET parts = parts + 1, "last" = excluded."last";
END
"""


def _required(kind: Any, *names: str, **options: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, **options) for name in names]


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        *_required(DateTime, "started"),
        Column("ended", DateTime),
        *_required(Integer, "batch"),
        *_required(Text, "lot", "camera", "recipe", "runtime"),
    )
    op.create_table(
        "inspections",
        Column("sequence", Integer, primary_key=True),
        Column("run", Integer, ForeignKey("runs.id"), nullable=False),
        *_required(DateTime, "time"),
        *_required(Text, "verdict", index=True),
        *_required(Text, "lot", "uuid", "part_id", "operator", "source", "bin", "recipe"),
        *_required(Integer, "recipe_version"),
        *_required(Boolean, "simulated"),
        Column("anomaly_score", Float),
        *_required(JSON, "reasons", "model_scores", "defects", "measurements", "timings_ms"),
        Column("image", Text),
        *_required(Text, "sample"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "deliveries",
        *_required(Integer, "sequence", primary_key=True),
        *_required(Text, "step", primary_key=True),
        *_required(DateTime, "time"),
        *_required(Text, "verdict"),
        *_required(Integer, "bin"),
        sqlite_with_rowid=False,
    )
    op.create_table("forwarded", Column("target", Text, primary_key=True), *_required(Integer, "last"))
    op.create_table(
        "tallies",
        *_required(Integer, "run", "period", primary_key=True),
        *_required(Text, "verdict", "label", primary_key=True),
        *_required(Integer, "parts", "first", "last"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sightings",
        *_required(Text, "label", "verdict", primary_key=True),
        *_required(Integer, "sequence", primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "pictures",
        Column("sequence", Integer, primary_key=True),
        *_required(Integer, "bytes"),
        *_required(Text, "kept_as", index=True),
    )
    op.create_table(
        "labels",
        Column("id", Integer, primary_key=True),
        *_required(DateTime, "time"),
        *_required(Text, "who", "recipe", "source", "image", "judgement"),
        Column("sequence", Integer, index=True),
        *_required(JSON, "boxes"),
    )
    op.create_index("ix_labels_recipe_image", "labels", ["recipe", "image"])
    op.create_table("holds", Column("lot", Text, primary_key=True))
    op.create_table(
        "events",
        Column("id", Integer, primary_key=True),
        *_required(DateTime, "time"),
        *_required(Text, "kind", index=True),
        *_required(Text, "who", "text"),
        *_required(JSON, "detail"),
    )
    op.execute(_SUMMARISE)
    for table in ("inspections", "deliveries", "labels", "events"):
        op.execute(
            f"CREATE TRIGGER {table}_are_final BEFORE UPDATE ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{table} are never edited'); END"
        )
