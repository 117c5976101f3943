"""Which tasks are short of raters, so that the next card needs no recount; and studies that can grow."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_FOR_GOOD = 1e18


def upgrade() -> None:
    op.add_column("studies", sa.Column("revision", sa.Integer, nullable=False, server_default="1"))
    op.add_column("assignments", sa.Column("study_id", sa.String(16)))
    op.execute("UPDATE assignments SET study_id = (SELECT study_id FROM raters WHERE id = assignments.rater_id)")
    op.create_index("ix_assignments_task", "assignments", ["study_id", "task"])
    op.create_index("ix_raters_browser", "raters", ["browser", "study_id"])
    op.create_table(
        "tasks",
        sa.Column("study_id", sa.String(16), sa.ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("task", sa.Integer, primary_key=True),
        sa.Column("only_check", sa.Boolean, nullable=False),
        sa.Column("full_until", sa.Double, nullable=False),
        sa.Index("ix_tasks_wanted", "study_id", "full_until", "task"),
    )
    op.execute(
        "INSERT INTO tasks SELECT study_id, task, count(check_text) = count(*), 0 FROM outputs "
        "WHERE study_id IN (SELECT id FROM studies WHERE kind = 'live') GROUP BY study_id, task"
    )
    fill = sa.text(
        "UPDATE tasks SET full_until = :for_good WHERE study_id = :study AND NOT only_check AND task IN ("
        "SELECT task FROM assignments JOIN raters ON id = rater_id WHERE raters.study_id = :study "
        "AND state = 'done' AND NOT excluded GROUP BY task HAVING count(*) >= :target)"
    )
    connection, studies = op.get_bind(), sa.table("studies", sa.column("id"), sa.column("design", sa.JSON))
    for key, design in connection.execute(studies.select()).all():
        if design["raters_per_output"]:
            connection.execute(fill, {"for_good": _FOR_GOOD, "study": key, "target": design["raters_per_output"]})
