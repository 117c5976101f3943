"""The tasks that a rater has met, and the one they get next. The study must be locked."""

import random
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam

from scorelens.storage.tables import assignments
from scorelens.studies.study import Rater, Study

from . import coverage
from .coverage import State

_COUNTED_AHEAD = 50
_RENEW_SECONDS = 60


class Assignment(NamedTuple):
    """`revision` is that of the latest answers, or 0 if there are none."""

    task: int
    position: int
    state: str
    shown: float
    revision: int


@dataclass(frozen=True)
class RaterProgress:
    """`current` is the unanswered task, if there is one. The rater will meet at most `total`."""

    current: Assignment | None
    done: int
    skipped: int
    total: int


_MINE = assignments.c.rater_id == bindparam("rater")
_ALL = sa.select(*(assignments.c[name] for name in Assignment._fields)).where(_MINE)
_BY_TASK = _ALL.where(assignments.c.task == bindparam("number"))
_BY_POSITION = _ALL.where(assignments.c.position == bindparam("number"))
_TALLY = (
    sa.select(assignments.c.state, sa.func.count(), sa.func.max(assignments.c.task))
    .where(_MINE)
    .group_by(assignments.c.state)
)
_CHANGE = assignments.update().where(_MINE, assignments.c.task == bindparam("number"))
_ADD = assignments.insert()


def _first(connection: sa.Connection, query: sa.Executable, rater: Rater, number: int) -> Assignment | None:
    row = connection.execute(query, {"rater": rater.id, "number": number}).first()
    return Assignment(*row) if row else None


def of_task(connection: sa.Connection, rater: Rater, task: int) -> Assignment | None:
    return _first(connection, _BY_TASK, rater, task)


def at_position(connection: sa.Connection, rater: Rater, position: int) -> Assignment | None:
    return _first(connection, _BY_POSITION, rater, position)


def change(connection: sa.Connection, study: Study, rater: Rater, task: int, **values: object) -> None:
    connection.execute(_CHANGE, {"rater": rater.id, "number": task, **values})
    coverage.recount(connection, study, [task])


def _lease(
    connection: sa.Connection, study: Study, rater: Rater, position: int, task_count: int, now: float
) -> Assignment | None:
    """The first wanted task from a random place on. No one begins with an attention check, so a latecomer is never
    handed checks alone."""
    coverage.end_leases(connection, study, now)
    for start in (random.Random(f"{rater.id}:{position}").randrange(task_count), 0):
        for task in coverage.wanted(connection, study, rater.id, 1, start, with_checks=position > 0):
            leased = Assignment(task, position, State.OPEN, now, 0)
            connection.execute(_ADD, {"rater_id": rater.id, "study_id": study.id, **leased._asdict()})
            coverage.recount(connection, study, [task])
            return leased
    return None


def advance(connection: sa.Connection, study: Study, rater: Rater, task_count: int, now: float) -> RaterProgress:
    """Resume the rater's open task or, if there is none, lease them one that is short of raters."""
    tally = connection.execute(_TALLY, {"rater": rater.id}).all()
    counts = {state: count for state, count, _ in tally}
    done, skipped = counts.get(State.DONE, 0), counts.get(State.SKIPPED, 0)
    current = next((of_task(connection, rater, task) for state, _, task in tally if state == State.OPEN), None)
    if current is None:
        current = _lease(connection, study, rater, done + skipped, task_count, now)
    elif now - current.shown > _RENEW_SECONDS:
        change(connection, study, rater, current.task, shown=now)
    total = task_count if current else done + skipped
    if current and study.design.raters_per_output:
        ahead = len(coverage.wanted(connection, study, rater.id, _COUNTED_AHEAD))
        total = done + skipped + 1 + ahead if ahead < _COUNTED_AHEAD else task_count
    return RaterProgress(current, done, skipped, total)
