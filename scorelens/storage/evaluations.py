"""Saved evaluations."""

import time
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import sqlalchemy as sa

from scorelens.metrics import Dataset, InputError

from . import codec
from .database import Database
from .tables import evaluations, new_id


@dataclass(frozen=True)
class Evaluation:
    """`metrics` are the METRIC strings last chosen for it; `revision` counts changes to its data."""

    id: str
    name: str
    created: float
    revision: int
    items: int
    systems: tuple[str, ...]
    metrics: tuple[str, ...] | None


def require_name(name: str) -> str:
    if not 0 < len(name.strip()) <= 200:
        raise InputError("Give a name of up to 200 characters.")
    return unicodedata.normalize("NFC", name.strip())


def _content(dataset: Dataset) -> dict[str, object]:
    return {"items": len(dataset.items), "systems": dataset.systems, "data": codec.encode(dataset)}


def save(db: Database, name: str, dataset: Dataset, metrics: Sequence[str] | None = None) -> str:
    row = {"id": new_id(), "name": require_name(name), "created": time.time(), "revision": 1, "metrics": metrics}
    statement = evaluations.insert().values(row | _content(dataset))
    with db.write() as connection:
        connection.execute(statement)
    return str(row["id"])


def listed(db: Database) -> list[Evaluation]:
    """Newest first."""
    query = sa.select(*(column for column in evaluations.c if column.name != "data")).order_by(
        evaluations.c.created.desc()
    )
    with db.read() as connection:
        rows = connection.execute(query).mappings().all()
    return [
        Evaluation(**{**r, "systems": tuple(r["systems"]), "metrics": r["metrics"] and tuple(r["metrics"])})
        for r in rows
    ]


@lru_cache(maxsize=3)
def _load(db: Database, evaluation_id: str, revision: int) -> Dataset:
    with db.read() as connection:
        data = connection.scalar(sa.select(evaluations.c.data).where(evaluations.c.id == evaluation_id))
    if data is None:
        raise InputError("This evaluation has been deleted.")
    return codec.decode(data)


def load(db: Database, evaluation: Evaluation) -> Dataset:
    return _load(db, evaluation.id, evaluation.revision)


def replace_data(db: Database, evaluation: Evaluation, dataset: Dataset) -> None:
    unchanged = (evaluations.c.id == evaluation.id) & (evaluations.c.revision == evaluation.revision)
    statement = evaluations.update().where(unchanged).values(revision=evaluation.revision + 1, **_content(dataset))
    with db.write() as connection:
        if not connection.execute(statement).rowcount:
            raise InputError("The evaluation was changed elsewhere in the meantime. Look at it, and try again.")


def _update(db: Database, evaluation_id: str, **values: object) -> None:
    with db.write() as connection:
        connection.execute(evaluations.update().where(evaluations.c.id == evaluation_id).values(values))


def rename(db: Database, evaluation_id: str, name: str) -> None:
    _update(db, evaluation_id, name=require_name(name))


def choose_metrics(db: Database, evaluation_id: str, metrics: Sequence[str]) -> None:
    _update(db, evaluation_id, metrics=list(metrics))


def delete(db: Database, evaluation_id: str) -> None:
    """Its studies stay, with their own copies of the texts."""
    with db.write() as connection:
        connection.execute(evaluations.delete().where(evaluations.c.id == evaluation_id))
