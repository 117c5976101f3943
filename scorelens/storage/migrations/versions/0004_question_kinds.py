"""Answers that are more than a number, and each rater's consent and practice."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("ratings", sa.Column("detail", sa.Text))
    op.add_column("raters", sa.Column("consented", sa.Double))
    op.add_column("raters", sa.Column("practised", sa.Integer, nullable=False, server_default="0"))
