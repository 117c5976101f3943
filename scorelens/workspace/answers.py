"""A rater's answers to one task. Rows are only ever added: other answers are a new revision."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import bindparam

from scorelens.metrics import InputError
from scorelens.storage.tables import ratings, submissions
from scorelens.studies.design import Design
from scorelens.studies.study import Rater

from .assignment import Assignment

MAX_COMMENT = 2000
MAX_SECONDS = 24 * 3600

# For each output id, each dimension's point; None is "cannot judge".
Answers = dict[str, dict[str, int | None]]


class Submission(NamedTuple):
    answers: Answers
    comment: str


_COMMENT = sa.select(submissions.c.comment).filter_by(
    rater_id=bindparam("rater"), task=bindparam("task"), revision=bindparam("revision")
)
_RATINGS = sa.select(ratings.c.output_id, ratings.c.dimension, ratings.c.value).where(
    ratings.c.rater_id == bindparam("rater"),
    ratings.c.revision == bindparam("revision"),
    ratings.c.output_id.in_(bindparam("outputs", expanding=True)),
)
_ADD_SUBMISSION, _ADD_RATINGS = submissions.insert(), ratings.insert()


def checked(design: Design, output_ids: Collection[str], answers: Answers, comment: str) -> Submission:
    """As it would be stored."""
    points = design.points
    complete = answers.keys() == set(output_ids) and all(
        given.keys() == points.keys() and all(value is None or value in points[name] for name, value in given.items())
        for given in answers.values()
    )
    if not complete:
        raise InputError("The answers do not fit the questions, which may just have been changed. Check each one.")
    return Submission(answers, comment.strip()[:MAX_COMMENT].replace("\0", "\ufffd"))


def latest(connection: sa.Connection, rater: Rater, met: Assignment, output_ids: Collection[str]) -> Submission:
    if not met.revision:
        return Submission({}, "")
    key = {"rater": rater.id, "task": met.task, "revision": met.revision}
    answers: Answers = {}
    for output, dimension, value in connection.execute(_RATINGS, key | {"outputs": list(output_ids)}):
        answers.setdefault(output, {})[dimension] = None if value is None else int(value)
    return Submission(answers, connection.execute(_COMMENT, key).scalar_one())


def add(
    connection: sa.Connection, rater: Rater, met: Assignment, given: Submission, seconds: float | None, now: float
) -> None:
    """As the revision after that of `met`."""
    key = {"rater_id": rater.id, "revision": met.revision + 1}
    spent = seconds if seconds is not None and 0 <= seconds <= MAX_SECONDS else None
    connection.execute(
        _ADD_SUBMISSION, key | {"task": met.task, "created": now, "seconds": spent, "comment": given.comment}
    )
    rows = [
        key | {"output_id": output, "dimension": dimension, "value": value}
        for output, values in given.answers.items()
        for dimension, value in values.items()
    ]
    connection.execute(_ADD_RATINGS, rows)
