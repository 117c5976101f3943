"""Which tasks are short of raters. Each task's row says until when it has enough, and is counted again only when
one of its own assignments changes. So finding the next card takes the same work in a study of any size."""

from collections.abc import Iterable, Mapping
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
_PLACES = sa.select(tasks.c.places).where(_OF_STUDY, tasks.c.task == bindparam("number"))
_LAPSE = tasks.update().where(_OF_STUDY, tasks.c.full_until.between(1, bindparam("now"))).values(full_until=0)
_LEASED = sa.select(tasks.c.task).where(_OF_STUDY, tasks.c.full_until > 0, tasks.c.full_until < _FOR_GOOD)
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
    if not (usual := study.design.raters_per_output):
        return
    has_own_places = study.design.goal or study.design.twice_every
    for task in changed:
        key = {"study": study.id, "number": task}
        own = connection.scalar(_PLACES, key) if has_own_places else None
        places = usual if own is None else own
        holders = connection.execute(_HOLDERS, key)
        ends = sorted(_FOR_GOOD if state == State.DONE else shown + LEASE_SECONDS for state, shown in holders)
        full_until = 0 if len(ends) < places else ends[-places] if places else _FOR_GOOD
        connection.execute(_SET, key | {"full_until": full_until})


def set_places(connection: sa.Connection, study: Study, places: Mapping[int, int], begun: Iterable[int] = ()) -> None:
    """Change how many raters some tasks should have. Those that raters have `begun` are counted again."""
    rows = [
        {"study": study.id, "number": task, "places": count, "full_until": 0 if count else _FOR_GOOD}
        for task, count in places.items()
    ]
    if rows:
        connection.execute(_SET, rows)
    recount(connection, study, [task for task in begun if task in places])


def places_of(connection: sa.Connection, study: Study) -> dict[int, int | None]:
    query = sa.select(tasks.c.task, tasks.c.places).where(tasks.c.study_id == study.id, ~tasks.c.only_check)
    return dict(connection.execute(query).all())


def holders(connection: sa.Connection, study: Study, now: float, *states: State) -> list[tuple[int, str]]:
    """List the task and the rater of each place that is held in one of these states."""
    is_live = (assignments.c.shown > now - LEASE_SECONDS) & ~raters.c.revoked
    query = sa.select(assignments.c.task, raters.c.id).select_from(assignments.join(raters))
    query = query.where(assignments.c.study_id == study.id, ~raters.c.excluded, assignments.c.state.in_(states))
    return [
        (task, rater) for task, rater in connection.execute(query.where((assignments.c.state == State.DONE) | is_live))
    ]


def leased(connection: sa.Connection, study: Study) -> list[int]:
    """List the tasks whose last place is in a rater's hands."""
    return list(connection.scalars(_LEASED, {"study": study.id}).all())


def end_leases(connection: sa.Connection, study: Study, now: float) -> None:
    if study.design.raters_per_output:
        connection.execute(_LAPSE, {"study": study.id, "now": now})


def wanted(
    connection: sa.Connection, study: Study, rater_id: str, most: int, start: int = 0, with_checks: bool = True
) -> list[int]:
    """The first tasks from `start` on that are short of raters, and that this rater has not met."""
    given = {"study": study.id, "rater": rater_id, "most": most, "start": start, "with_checks": with_checks}
    return list(connection.scalars(_WANTED, given).all())
