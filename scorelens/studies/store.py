"""Creating, finding, changing and deleting studies."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from scorelens.metrics import Dataset, Dimension, InputError
from scorelens.storage import Database, codec
from scorelens.storage.evaluations import Evaluation, require_name
from scorelens.storage.tables import new_id, outputs, raters, ratings, studies

from .design import Design, PlannedOutput, plan


class Kind(StrEnum):
    LIVE = "live"
    IMPORTED = "imported"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Study:
    """`origin` says what an import or a default study was made from, so that it is made only once."""

    id: str
    name: str
    created: float
    kind: Kind
    evaluation_id: str | None
    origin: str | None
    design: Design
    join_token: str | None
    closed: bool

    @property
    def title(self) -> str:
        return f"{self.name} (simulated)" if self.kind is Kind.SIMULATED else self.name


def new_token() -> str:
    return secrets.token_urlsafe(18)


def select_studies(connection: sa.Connection, *conditions: Any, lock: bool = False) -> list[Study]:
    """Newest first. With `lock`, other writers that lock these studies wait for this transaction."""
    query = sa.select(*(c for c in studies.c if c.name != "data")).where(*conditions).order_by(studies.c.created.desc())
    rows = connection.execute(query.with_for_update(key_share=True) if lock else query).mappings()
    return [Study(**{**row, "kind": Kind(row["kind"]), "design": Design.from_json(row["design"])}) for row in rows]


def locked(connection: sa.Connection, study_id: str) -> Study:
    for study in select_studies(connection, studies.c.id == study_id, lock=True):
        return study
    raise InputError("This study has been deleted.")


def listed(db: Database, *conditions: Any) -> list[Study]:
    with db.read() as connection:
        return select_studies(connection, *conditions)


def find(db: Database, study_id: str) -> Study | None:
    return next(iter(listed(db, studies.c.id == study_id)), None)


def by_origin(db: Database, origin: str) -> Study | None:
    return next(iter(listed(db, studies.c.origin == origin)), None)


def by_join_token(db: Database, token: str) -> Study | None:
    return next(iter(listed(db, studies.c.join_token == token)), None) if token.isprintable() else None


def insert_study(
    connection: sa.Connection, study: Study, dataset: Dataset | None, planned: Sequence[PlannedOutput]
) -> list[str]:
    """Returns the outputs' ids."""
    row = vars(study) | {"design": study.design.to_json(), "data": dataset and codec.encode(dataset)}
    connection.execute(studies.insert().values(row))
    rows = [
        {"id": new_id(), "study_id": study.id, "position": k, **output._asdict()} for k, output in enumerate(planned)
    ]
    connection.execute(outputs.insert(), rows)
    return [row["id"] for row in rows]


def create(
    db: Database,
    name: str,
    dataset: Dataset,
    design: Design,
    evaluation_id: str | None = None,
    origin: str | None = None,
) -> Study:
    design.validate()
    study = Study(new_id(), require_name(name), time.time(), Kind.LIVE, evaluation_id, origin, design, None, False)
    planned = plan(dataset, design)
    with db.write() as connection:
        insert_study(connection, study, dataset, planned)
    return study


def default_study(db: Database, evaluation: Evaluation, dataset: Dataset) -> Study:
    """The study for rating an evaluation with no set-up: the standard rubric, and everyone rates everything."""
    origin = f"default:{evaluation.id}:{evaluation.revision}"
    design = Design(raters_per_output=None, show_reference="source" not in dataset.given)
    return by_origin(db, origin) or create(
        db, f"{evaluation.name[:180]}: quick ratings", dataset, design, evaluation.id, origin
    )


@lru_cache(maxsize=8)
def texts(db: Database, study_id: str) -> Dataset | None:
    """The texts as they were when the study was made. Imported ratings may have none."""
    with db.read() as connection:
        data = connection.scalar(sa.select(studies.c.data).where(studies.c.id == study_id))
    return codec.decode(data) if data else None


@lru_cache(maxsize=8)
def tasks(db: Database, study_id: str) -> Mapping[int, Mapping[str, PlannedOutput]]:
    """Each task's outputs, by id."""
    found: dict[int, dict[str, PlannedOutput]] = {}
    with db.read() as connection:
        for row in connection.execute(
            outputs.select().where(outputs.c.study_id == study_id).order_by(outputs.c.position)
        ):
            found.setdefault(row.task, {})[row.id] = PlannedOutput(row.task, row.item, row.systems, row.check_text)
    return found


def count_ratings(connection: sa.Connection, study_id: str) -> int:
    """Revisions included."""
    query = sa.select(sa.func.count()).select_from(ratings.join(raters)).where(raters.c.study_id == study_id)
    return connection.scalar(query) or 0


def revise(db: Database, study_id: str, guidelines: str, rubric: Sequence[Dimension]) -> None:
    with db.write() as connection:
        design = locked(connection, study_id).design
        if tuple(rubric) != design.rubric and count_ratings(connection, study_id):
            raise InputError("Rating has begun, so the rubric can no longer change.")
        design = replace(design, guidelines=guidelines, rubric=tuple(rubric))
        design.validate()
        connection.execute(studies.update().where(studies.c.id == study_id).values(design=design.to_json()))


def _update(db: Database, study_id: str, **values: object) -> None:
    with db.write() as connection:
        connection.execute(studies.update().where(studies.c.id == study_id).values(values))


def set_closed(db: Database, study_id: str, closed: bool) -> None:
    _update(db, study_id, closed=closed)


def set_join_link(db: Database, study_id: str, wanted: bool) -> None:
    """Make a new link for a whole class, or revoke it."""
    _update(db, study_id, join_token=new_token() if wanted else None)


def delete(db: Database, study_id: str) -> None:
    with db.write() as connection:
        connection.execute(studies.delete().where(studies.c.id == study_id))
