"""Which tasks are short of raters. Each task's row says until when it has enough, and is counted again only when
one of its own assignments changes. So finding the next card takes the same work in a study of any size."""

from collections.abc import Iterable
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy import bindparam

from scorelens.storage.tables import assignments, raters, tasks
from scorelens.studies.study import Study

LEASE_SECONDS = 15 * 60
_FOR_GOOD = 1e18


class State(StrEnum):
    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"


# Here and in the other modules that serve a card, statements are built once: building takes longer than running.
_OF_STUDY = tasks.c.study_id == bindparam("study")
_HOLDERS = (
    sa.select(assignments.c.state, assignments.c.shown)
    .join(raters)
    .where(assignments.c.study_id == bindparam("study"), assignments.c.task == bindparam("number"), ~raters.c.excluded)
    .where((assignments.c.state == State.DONE) | ((assignments.c.state == State.OPEN) & ~raters.c.revoked))
)
_SET = tasks.update().where(_OF_STUDY, tasks.c.task == bindparam("number"), ~tasks.c.only_check)
_LAPSE = tasks.update().where(_OF_STUDY, tasks.c.full_until.between(1, bindparam("now"))).values(full_until=0)
_MET = sa.exists().where(assignments.c.rater_id == bindparam("rater"), assignments.c.task == tasks.c.task)
_WANTED = (
    sa.select(tasks.c.task)
    .where(_OF_STUDY, tasks.c.full_until == 0, tasks.c.task >= bindparam("start"), ~_MET)
    .where(~tasks.c.only_check | bindparam("with_checks", type_=sa.Boolean))
    .order_by(tasks.c.task)
    .limit(bindparam("most"))
)


def recount(connection: sa.Connection, study: Study, changed: Iterable[int]) -> None:
    """A finished task counts for good, and an open one until its lease ends. The study must be locked."""
    if not (target := study.design.raters_per_output):
        return
    for task in changed:
        key = {"study": study.id, "number": task}
        holders = connection.execute(_HOLDERS, key)
        ends = sorted(_FOR_GOOD if state == State.DONE else shown + LEASE_SECONDS for state, shown in holders)
        connection.execute(_SET, key | {"full_until": ends[-target] if len(ends) >= target else 0})


def end_leases(connection: sa.Connection, study: Study, now: float) -> None:
    if study.design.raters_per_output:
        connection.execute(_LAPSE, {"study": study.id, "now": now})


def wanted(
    connection: sa.Connection, study: Study, rater_id: str, most: int, start: int = 0, with_checks: bool = True
) -> list[int]:
    """The first tasks from `start` on that are short of raters, and that this rater has not met."""
    given = {"study": study.id, "rater": rater_id, "most": most, "start": start, "with_checks": with_checks}
    return list(connection.scalars(_WANTED, given).all())
