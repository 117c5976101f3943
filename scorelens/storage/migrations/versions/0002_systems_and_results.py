"""Each system's outputs apart from the items, and the results of costly metrics."""

import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _packed(document: Any) -> bytes:
    return zlib.compress(json.dumps(document).encode(), 3)


def upgrade() -> None:
    with op.batch_alter_table("evaluations") as table:  # first, since SQLite rebuilds it
        table.drop_column("systems")
        table.add_column(sa.Column("about", sa.JSON))
        table.add_column(sa.Column("summaries", sa.JSON))
    owner = sa.ForeignKey("evaluations.id", ondelete="CASCADE")
    systems = op.create_table(
        "systems",
        sa.Column("evaluation_id", sa.String(16), owner, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("added", sa.Double),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "results",
        sa.Column("key", sa.String(32), primary_key=True),
        sa.Column("output", sa.String(32), nullable=False, index=True),
        sa.Column("signature", sa.Text, nullable=False),
        sa.Column("counts", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    evaluations = sa.Table("evaluations", sa.MetaData(), autoload_with=connection)
    for key in connection.scalars(sa.select(evaluations.c.id)).all():
        row = connection.execute(evaluations.select().where(evaluations.c.id == key)).one()
        about = json.loads(zlib.decompress(row.data))
        items, outputs, reasoning = about.pop("items"), about.pop("outputs"), about.pop("reasoning", {})
        for position, (name, columns) in enumerate(outputs.items()):
            system = {
                "evaluation_id": key,
                "position": position,
                "name": name.replace("\0", "\ufffd"),
                "added": row.created if row.revision == 1 else None,
                "data": _packed({"outputs": columns, "reasoning": reasoning.get(name, {})}),
            }
            connection.execute(systems.insert(), system)
        connection.execute(evaluations.update().where(evaluations.c.id == key).values(about=about, data=_packed(items)))
