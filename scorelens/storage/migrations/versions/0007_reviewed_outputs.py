"""A review's own copy of each output."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("outputs", sa.Column("data", sa.LargeBinary))
