"""Which task a rater gets next."""

import random
import time
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from scorelens.metrics import InputError, memoized
from scorelens.storage.tables import assignments, raters
from scorelens.studies.study import Rater, Study

from . import studies
from .core import Workspace
from .raters import CLOSED

LEASE_SECONDS = 15 * 60
REVOKED = "This link is no longer valid. Ask the person who sent it for a new one."


class State(StrEnum):
    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class RaterProgress:
    """Where a rater is: the tasks they have met, in order, and how many more there are for them."""

    study: Study
    met: list[tuple[int, State]]
    ahead: int

    @property
    def current(self) -> int | None:
        """The position of the unanswered task, if there is one."""
        return next((k for k, (_, state) in enumerate(self.met) if state == State.OPEN), None)

    def count(self, state: State) -> int:
        return sum(found == state for _, found in self.met)


def admit(connection: sa.Connection, rater: Rater) -> Study:
    """Lock the study for this transaction, and check that the rater may still work in it."""
    study = studies.locked(connection, rater.study_id)
    if connection.scalar(sa.select(raters.c.revoked).where(raters.c.id == rater.id)) is not False:
        raise InputError(REVOKED)
    if study.closed:
        raise InputError(CLOSED)
    return study


@memoized(256)
def _order(workspace: Workspace, study_id: str, rater_id: str) -> list[tuple[int, bool]]:
    """Every task in this rater's own order, and whether it is only an attention check."""
    order = [
        (task, all(o.check_text for o in found.values())) for task, found in studies.tasks(workspace, study_id).items()
    ]
    random.Random(rater_id).shuffle(order)
    return order


def coverage(study_id: str, leased_since: float | None = None) -> sa.Select[int, int]:
    """Per task, the raters who count: those who did it and, with `leased_since`, those at work on it."""
    counts = assignments.c.state == State.DONE
    if leased_since is not None:
        counts |= (assignments.c.state == State.OPEN) & (assignments.c.shown > leased_since) & ~raters.c.revoked
    query = sa.select(assignments.c.task, sa.func.count()).join(raters).group_by(assignments.c.task)
    return query.where(raters.c.study_id == study_id, ~raters.c.excluded, counts)


def advance(workspace: Workspace, rater: Rater, now: float | None = None) -> RaterProgress:
    """Resume the rater's open task or, if there is none, lease them the next one that is short of raters."""
    now = now or time.time()
    order, mine = _order(workspace, rater.study_id, rater.id), assignments.c.rater_id == rater.id
    with workspace.db.write() as connection:
        study = admit(connection, rater)
        rows = connection.execute(assignments.select().where(mine).order_by(assignments.c.position)).all()
        met = [(row.task, State(row.state)) for row in rows]
        closed = {task for task, _ in met}
        if target := study.design.raters_per_output:
            full = coverage(study.id, now - LEASE_SECONDS).having(sa.func.count() >= target)
            checks = {task for task, check in order if check}
            closed |= set(connection.scalars(full)) - checks
        waiting = [(task, check) for task, check in order if task not in closed]
        if not met and all(check for _, check in waiting):
            waiting = []  # a latecomer is not handed attention checks alone
        if (held := next((row for row in rows if row.state == State.OPEN), None)) is not None:
            if now - held.shown > 60:
                connection.execute(assignments.update().where(mine, assignments.c.task == held.task).values(shown=now))
        elif waiting:
            task, _ = waiting.pop(0)
            row = {
                "rater_id": rater.id,
                "task": task,
                "position": len(met),
                "state": State.OPEN,
                "shown": now,
                "revision": 0,
            }
            connection.execute(assignments.insert(), row)
            met.append((task, State.OPEN))
    return RaterProgress(study, met, len(waiting))
