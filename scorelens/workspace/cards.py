"""What a rater sees of a task. A Card holds nothing that could unblind them."""

import random
from dataclasses import dataclass

import sqlalchemy as sa

from scorelens.studies.study import Rater, Study

from . import answers, studies
from .assignment import Assignment
from .core import Workspace


@dataclass(frozen=True)
class CardOutput:
    id: str
    text: str
    contexts: tuple[str, ...]


@dataclass(frozen=True)
class Card:
    """`answers` and `comment` are what is saved, as `revision`; that is 0 if nothing is."""

    task: int
    position: int
    state: str
    revision: int
    source: str | None
    contexts: tuple[str, ...]
    references: tuple[str, ...]
    outputs: tuple[CardOutput, ...]
    answers: answers.Answers
    comment: str


def card(workspace: Workspace, connection: sa.Connection, study: Study, rater: Rater, met: Assignment) -> Card:
    design, dataset, planned = study.design, studies.texts(workspace, study), studies.tasks(workspace, study)[met.task]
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
    random.Random(f"{rater.id}:{met.task}").shuffle(shown)
    first = next(iter(segments.values()))
    return Card(
        met.task,
        met.position,
        met.state,
        met.revision,
        first.item.source if design.show_source else None,
        contexts[shown[0].id] if shared else (),
        first.references if design.show_reference else (),
        tuple(shown),
        *answers.latest(connection, rater, met, planned),
    )
