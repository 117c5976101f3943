"""An evaluation's rule for shipping, and each system's labels."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("evaluations", sa.Column("rule", sa.JSON))
    op.add_column("systems", sa.Column("labels", sa.JSON))
