"""Creating, finding, changing and deleting studies."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import sqlalchemy as sa

from scorelens.metrics import Dataset, Dimension, InputError, memoized
from scorelens.storage import codec
from scorelens.storage.tables import new_id, outputs, raters, ratings, studies
from scorelens.studies.design import Design, PlannedOutput, plan
from scorelens.studies.study import Kind, Study

from .core import Workspace
from .evaluations import Evaluation
from .names import require_name


def new_token() -> str:
    return secrets.token_urlsafe(18)


def select_studies(connection: sa.Connection, *conditions: Any, lock: bool = False) -> list[Study]:
    """Newest first. With `lock`, other writers that lock these studies wait for this transaction."""
    query = sa.select(*(c for c in studies.c if c.name != "data")).where(*conditions).order_by(studies.c.created.desc())
    rows = connection.execute(query.with_for_update(key_share=True) if lock else query).mappings()
    return [
        Study(**{**row, "kind": Kind(row["kind"]), "design": msgspec.convert(row["design"], Design)}) for row in rows
    ]


def locked(connection: sa.Connection, study_id: str) -> Study:
    for study in select_studies(connection, studies.c.id == study_id, lock=True):
        return study
    raise InputError("This study has been deleted.")


def listed(workspace: Workspace, *conditions: Any) -> list[Study]:
    with workspace.db.read() as connection:
        return select_studies(connection, *conditions)


def find(workspace: Workspace, study_id: str) -> Study | None:
    return next(iter(listed(workspace, studies.c.id == study_id)), None)


def by_origin(workspace: Workspace, origin: str) -> Study | None:
    return next(iter(listed(workspace, studies.c.origin == origin)), None)


def by_join_token(workspace: Workspace, token: str) -> Study | None:
    return next(iter(listed(workspace, studies.c.join_token == token)), None) if token.isprintable() else None


def insert_study(
    connection: sa.Connection, study: Study, dataset: Dataset | None, planned: Sequence[PlannedOutput]
) -> list[str]:
    """Returns the outputs' ids."""
    row = vars(study) | {"design": msgspec.to_builtins(study.design), "data": dataset and codec.encode(dataset)}
    connection.execute(studies.insert().values(row))
    rows = [
        {"id": new_id(), "study_id": study.id, "position": k, **output._asdict()} for k, output in enumerate(planned)
    ]
    connection.execute(outputs.insert(), rows)
    return [row["id"] for row in rows]


def create(
    workspace: Workspace,
    name: str,
    dataset: Dataset,
    design: Design,
    evaluation_id: str | None = None,
    origin: str | None = None,
) -> Study:
    design.validate()
    study = Study(new_id(), require_name(name), time.time(), Kind.LIVE, evaluation_id, origin, design, None, False)
    planned = plan(dataset, design)
    with workspace.db.write() as connection:
        insert_study(connection, study, dataset, planned)
    return study


def default_study(workspace: Workspace, evaluation: Evaluation, dataset: Dataset) -> Study:
    """The study for rating an evaluation with no set-up: the standard rubric, and everyone rates everything."""
    origin = f"default:{evaluation.id}:{evaluation.revision}"
    design = Design(raters_per_output=None, show_reference="source" not in dataset.given)
    return by_origin(workspace, origin) or create(
        workspace, f"{evaluation.name[:180]}: quick ratings", dataset, design, evaluation.id, origin
    )


@memoized(8)
def texts(workspace: Workspace, study_id: str) -> Dataset | None:
    """The texts as they were when the study was made. Imported ratings may have none."""
    with workspace.db.read() as connection:
        data = connection.scalar(sa.select(studies.c.data).where(studies.c.id == study_id))
    return codec.decode(data) if data else None


@memoized(8)
def tasks(workspace: Workspace, study_id: str) -> Mapping[int, Mapping[str, PlannedOutput]]:
    """Each task's outputs, by id."""
    found: dict[int, dict[str, PlannedOutput]] = {}
    with workspace.db.read() as connection:
        for row in connection.execute(
            outputs.select().where(outputs.c.study_id == study_id).order_by(outputs.c.position)
        ):
            found.setdefault(row.task, {})[row.id] = PlannedOutput(row.task, row.item, row.systems, row.check_text)
    return found


def _count_ratings(connection: sa.Connection, study_id: str) -> int:
    query = sa.select(sa.func.count()).select_from(ratings.join(raters)).where(raters.c.study_id == study_id)
    return connection.scalar(query) or 0


def count_ratings(workspace: Workspace, study_id: str) -> int:
    """Revisions included."""
    with workspace.db.read() as connection:
        return _count_ratings(connection, study_id)


def revise(workspace: Workspace, study_id: str, guidelines: str, rubric: Sequence[Dimension]) -> None:
    with workspace.db.write() as connection:
        design = locked(connection, study_id).design
        if tuple(rubric) != design.rubric and _count_ratings(connection, study_id):
            raise InputError("Rating has begun, so the rubric can no longer change.")
        design = replace(design, guidelines=guidelines, rubric=tuple(rubric))
        design.validate()
        connection.execute(studies.update().where(studies.c.id == study_id).values(design=msgspec.to_builtins(design)))


def _update(workspace: Workspace, study_id: str, **values: object) -> None:
    with workspace.db.write() as connection:
        connection.execute(studies.update().where(studies.c.id == study_id).values(values))


def set_closed(workspace: Workspace, study_id: str, closed: bool) -> None:
    _update(workspace, study_id, closed=closed)


def set_join_link(workspace: Workspace, study_id: str, wanted: bool) -> None:
    """Make a new link for a whole class, or revoke it."""
    _update(workspace, study_id, join_token=new_token() if wanted else None)


def delete(workspace: Workspace, study_id: str) -> None:
    with workspace.db.write() as connection:
        connection.execute(studies.delete().where(studies.c.id == study_id))
