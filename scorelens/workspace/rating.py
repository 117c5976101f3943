"""One step of a rater's: check the link, save the card in view, and find the next. It is one transaction, and
repeating it changes nothing."""

import time
from typing import Annotated, Literal

import msgspec
import sqlalchemy as sa

from scorelens.metrics import Dimension, InputError
from scorelens.studies.study import Rater, Study

from . import access, answers, assignment, cards, raters, studies
from .admission import Link, admit
from .answers import Answers
from .assignment import Assignment
from .core import Workspace
from .coverage import State

CHANGED_ELSEWHERE = "Other answers to this card were saved in the meantime. Save again to replace them."


class Step(msgspec.Struct, forbid_unknown_fields=True):
    """`task` is the card in view, or the one to show. Any `answers` to it are saved, if what is stored is still the
    `revision` that the rater saw. "next" without answers skips. `name` joins the study."""

    go: Literal["show", "next", "back"] = "show"
    task: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None = None
    answers: Answers | None = None
    comment: str = ""
    seconds: float | None = None
    revision: int = 0
    name: str | None = None


class Screen(msgspec.Struct):
    """With no `rater`, it asks for a name; with no `card`, nothing is left. `saved` says that the step's answers
    are stored. `total` is exact unless `others_share` the work."""

    guidelines: str
    problem: str = ""
    rater: str | None = None
    name: str = ""
    rubric: tuple[Dimension, ...] = ()
    card: cards.Card | None = None
    saved: bool = False
    done: int = 0
    skipped: int = 0
    total: int = 0
    others_share: bool = False


def _leave(
    workspace: Workspace, connection: sa.Connection, study: Study, rater: Rater, met: Assignment, step: Step, now: float
) -> None:
    """Save the card's answers or, if there are none, hand it to others. The rater can still go back to it."""
    if step.answers is None:
        if step.go == "next" and met.state == State.OPEN:
            assignment.change(connection, study, rater, met.task, state=State.SKIPPED)
        return
    output_ids = studies.tasks(workspace, study)[met.task]
    given = answers.checked(study.design, output_ids, step.answers, step.comment)
    if given == answers.latest(connection, rater, met, output_ids):
        return
    if step.revision != met.revision:  # from a second tab, or a request that was held up on its way
        raise InputError(CHANGED_ELSEWHERE)
    answers.add(connection, rater, met, given, step.seconds, now)
    assignment.change(connection, study, rater, met.task, state=State.DONE, revision=met.revision + 1)


def _screen(
    workspace: Workspace, connection: sa.Connection, study: Study, rater: Rater, step: Step, now: float
) -> Screen:
    met = None if step.task is None else assignment.of_task(connection, rater, step.task)
    position, problem = None, ""
    if met:
        try:
            _leave(workspace, connection, study, rater, met, step, now)
            position = max(0, met.position + {"show": 0, "next": 1, "back": -1}[step.go])
        except InputError as error:
            position, problem = met.position, str(error)
    elif step.answers is not None:
        problem = "That card was not assigned to you."
    progress = assignment.advance(connection, study, rater, len(studies.tasks(workspace, study)), now)
    if step.task is None and step.go == "back":
        position = progress.done + progress.skipped - 1
    shown = progress.current
    if position is not None and not (shown and shown.position == position):
        shown = assignment.at_position(connection, rater, position) or shown
    return Screen(
        study.design.guidelines,
        problem,
        rater.id,
        rater.name,
        study.design.rubric,
        cards.card(workspace, connection, study, rater, shown) if shown else None,
        step.answers is not None and not problem,
        progress.done,
        progress.skipped,
        progress.total,
        bool(study.design.raters_per_output),
    )


def take_step(workspace: Workspace, link: Link, step: Step, now: float | None = None) -> Screen:
    """Raises AccessError if the link, or the owner's sign-in, does not hold at this moment."""
    if link.rater_id:
        access.require_owner(workspace, link.visitor)
    with workspace.db.write() as connection:
        study, rater = admit(connection, link)
        if rater is None and step.name is not None:
            try:
                rater = raters.add(connection, study, step.name, browser=access.hashed(link.visitor.browser))
            except InputError as error:
                return Screen(study.design.guidelines, str(error))
        if rater is None:
            return Screen(study.design.guidelines)
        return _screen(workspace, connection, study, rater, step, now or time.time())
