"""The tables. A change here needs a migration in migrations/versions, and REVISION set to it."""

from sqlalchemy import JSON, Boolean, Column, DateTime, Float, ForeignKey, Integer, MetaData, Table, Text

REVISION = "0001"

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("started", DateTime, nullable=False),
    Column("camera", Text, nullable=False),
    Column("recipe", Text, nullable=False),
    Column("runtime", Text, nullable=False),
)

inspections = Table(
    "inspections",
    metadata,
    Column("sequence", Integer, primary_key=True),
    Column("uuid", Text, nullable=False),
    Column("run", ForeignKey("runs.id"), nullable=False, index=True),
    Column("part_id", Text, nullable=False),
    Column("time", DateTime, nullable=False, index=True),  # UTC
    Column("lot", Text, nullable=False, index=True),
    Column("operator", Text, nullable=False),
    Column("recipe", Text, nullable=False),
    Column("recipe_version", Integer, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("source", Text, nullable=False),
    Column("verdict", Text, nullable=False, index=True),
    Column("reasons", JSON, nullable=False),
    Column("bin", Text, nullable=False),
    Column("anomaly_score", Float),
    Column("model_scores", JSON, nullable=False),
    Column("defects", JSON, nullable=False),
    Column("measurements", JSON, nullable=False),
    Column("timings_ms", JSON, nullable=False),
    sqlite_autoincrement=True,
)
