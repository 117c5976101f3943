"""Evaluations, studies, ratings and sign-ins."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _column(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, **{"nullable": False, **options})


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return _column(name, kind, primary_key=True)


def _child_of(table: str, name: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.String(16), sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options)


def upgrade() -> None:
    op.create_table(
        "evaluations",
        _key("id", sa.String(16)),
        _column("name", sa.Text),
        _column("created", sa.Double),
        _column("revision", sa.Integer),
        _column("items", sa.Integer),
        _column("systems", sa.JSON),
        _column("metrics", sa.JSON, nullable=True),
        _column("data", sa.LargeBinary),
    )
    op.create_table(
        "studies",
        _key("id", sa.String(16)),
        _column("name", sa.Text),
        _column("created", sa.Double),
        _column("kind", sa.String(16)),
        _column("evaluation_id", sa.String(16), nullable=True),
        _column("origin", sa.String(64), nullable=True, unique=True),
        _column("design", sa.JSON),
        _column("join_token", sa.String(64), nullable=True, unique=True),
        _column("closed", sa.Boolean),
        _column("data", sa.LargeBinary, nullable=True),
    )
    op.create_table(
        "outputs",
        _key("id", sa.String(16)),
        _child_of("studies", "study_id", index=True),
        _column("position", sa.Integer),
        _column("task", sa.Integer),
        _column("item", sa.Text),
        _column("systems", sa.JSON),
        _column("check_text", sa.Text, nullable=True),
    )
    op.create_table(
        "raters",
        _key("id", sa.String(16)),
        _child_of("studies", "study_id", index=True),
        _column("name", sa.Text),
        _column("created", sa.Double),
        _column("token", sa.String(64), nullable=True, unique=True),
        _column("browser", sa.String(64), nullable=True),
        _column("revoked", sa.Boolean),
        _column("excluded", sa.Boolean),
    )
    op.create_table(
        "assignments",
        _child_of("raters", "rater_id", primary_key=True),
        _key("task", sa.Integer),
        _column("position", sa.Integer),
        _column("state", sa.String(8)),
        _column("shown", sa.Double),
        _column("revision", sa.Integer),
    )
    op.create_table(
        "submissions",
        _child_of("raters", "rater_id", primary_key=True),
        _key("task", sa.Integer),
        _key("revision", sa.Integer),
        _column("created", sa.Double),
        _column("seconds", sa.Double, nullable=True),
        _column("comment", sa.Text),
    )
    op.create_table(
        "ratings",
        _child_of("raters", "rater_id", primary_key=True),
        _child_of("outputs", "output_id", primary_key=True, index=True),
        _key("dimension", sa.Text),
        _key("revision", sa.Integer),
        _column("value", sa.Double, nullable=True),
    )
    op.create_table("preferences", _key("name", sa.String(64)), _column("value", sa.JSON))
    op.create_table("sign_ins", _key("browser", sa.String(64)), _column("key", sa.String(64)))
