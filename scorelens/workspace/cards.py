"""What a rater sees of a task, and saving their answers. A Card holds nothing that could unblind them."""

import random
import time
from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from scorelens.metrics import InputError
from scorelens.storage.tables import assignments, ratings, submissions
from scorelens.studies.study import Rater, Study

from . import studies
from .assignment import State, admit
from .core import Workspace

MAX_COMMENT = 2000
MAX_SECONDS = 24 * 3600

# For each output id, each dimension's point; None is "cannot judge".
Answers = Mapping[str, Mapping[str, int | None]]


@dataclass(frozen=True)
class CardOutput:
    id: str
    text: str
    contexts: tuple[str, ...]


@dataclass(frozen=True)
class Card:
    source: str | None
    contexts: tuple[str, ...]
    references: tuple[str, ...]
    outputs: tuple[CardOutput, ...]
    answers: Answers
    comment: str


def _latest(connection: sa.Connection, rater: Rater, task: int, output_ids: list[str]) -> tuple[int, Answers, str]:
    """The rater's latest revision of the task, with its answers and comment."""
    mine = (submissions.c.rater_id == rater.id) & (submissions.c.task == task)
    last = connection.execute(submissions.select().where(mine).order_by(submissions.c.revision.desc()).limit(1)).first()
    if last is None:
        return 0, {}, ""
    answers: dict[str, dict[str, int | None]] = {}
    given = (
        (ratings.c.rater_id == rater.id) & (ratings.c.revision == last.revision) & ratings.c.output_id.in_(output_ids)
    )
    for row in connection.execute(ratings.select().where(given)):
        answers.setdefault(row.output_id, {})[row.dimension] = None if row.value is None else int(row.value)
    return last.revision, answers, last.comment


def card(workspace: Workspace, study: Study, rater: Rater, task: int) -> Card:
    design, dataset, planned = (
        study.design,
        studies.texts(workspace, study.id),
        studies.tasks(workspace, study.id)[task],
    )
    assert dataset is not None
    segments = {key: dataset.segment(o.systems[0], dataset.rows[o.item]) for key, o in planned.items()}
    contexts = {
        key: (segment.output.contexts or ()) if design.show_contexts else () for key, segment in segments.items()
    }
    shared = len(set(contexts.values())) == 1
    shown = [
        CardOutput(key, planned[key].check_text or s.candidate.strip(), () if shared else contexts[key])
        for key, s in segments.items()
    ]
    random.Random(f"{rater.id}:{task}").shuffle(shown)
    with workspace.db.read() as connection:
        _, answers, comment = _latest(connection, rater, task, list(planned))
    first = next(iter(segments.values()))
    source, references = (
        first.item.source if design.show_source else None,
        first.references if design.show_reference else (),
    )
    return Card(source, contexts[shown[0].id] if shared else (), references, tuple(shown), answers, comment)


def _validate(study: Study, output_ids: list[str], answers: Answers) -> None:
    points = study.design.points
    complete = (
        isinstance(answers, Mapping)
        and answers.keys() == set(output_ids)
        and all(
            isinstance(given, Mapping)
            and given.keys() == points.keys()
            and all(value is None or (type(value) is int and value in points[name]) for name, value in given.items())
            for given in answers.values()
        )
    )
    if not complete:
        raise InputError("The answers do not fit the questions, which may just have been changed. Check each one.")


def submit(
    workspace: Workspace, rater: Rater, task: int, answers: Answers, comment: str = "", seconds: float | None = None
) -> None:
    """Save a task's answers in one transaction. Sending the same again changes nothing; other answers are a new
    revision."""
    output_ids = list(studies.tasks(workspace, rater.study_id).get(task, ()))
    comment = comment.strip()[:MAX_COMMENT].encode(errors="replace").decode()
    key = {"rater_id": rater.id, "task": task}
    with workspace.db.write() as connection:
        _validate(admit(connection, rater), output_ids, answers)
        revision, before, said = _latest(connection, rater, task, output_ids)
        if (before, said) == (answers, comment):
            return
        revision += 1
        mine = (assignments.c.rater_id == rater.id) & (assignments.c.task == task)
        if not connection.execute(
            assignments.update().where(mine).values(state=State.DONE, revision=revision)
        ).rowcount:
            raise InputError("This card was not assigned to you. Reload the page.")
        spent = seconds if seconds is not None and 0 <= seconds <= MAX_SECONDS else None
        connection.execute(
            submissions.insert(),
            key | {"revision": revision, "created": time.time(), "seconds": spent, "comment": comment},
        )
        rows = [
            {"rater_id": rater.id, "output_id": output, "dimension": dimension, "revision": revision, "value": value}
            for output, given in answers.items()
            for dimension, value in given.items()
        ]
        connection.execute(ratings.insert(), rows)


def skip(workspace: Workspace, rater: Rater, task: int) -> None:
    """Hand an unanswered task to others. The rater can still go back to it."""
    mine = (assignments.c.rater_id == rater.id) & (assignments.c.task == task) & (assignments.c.state == State.OPEN)
    with workspace.db.write() as connection:
        admit(connection, rater)
        connection.execute(assignments.update().where(mine).values(state=State.SKIPPED))
