"""Stores ratings that were made elsewhere as a closed study, unless they are here already."""

import time
from dataclasses import replace
from enum import Enum, auto

import sqlalchemy as sa

from scorelens.metrics import Dataset, Dimension, digest
from scorelens.ratings import Ratings
from scorelens.storage import tables
from scorelens.storage.tables import new_id
from scorelens.studies.design import Design
from scorelens.studies.plan import PlannedOutput
from scorelens.studies.study import Kind, Rater, Study

from . import gathered, studies
from .core import Workspace
from .names import require_name

_IDENTITY = ["output", "rater", "dimension", "value"]


class Outcome(Enum):
    NEW = auto()
    KNOWN = auto()
    RESCALED = auto()


def _design(ratings: Ratings) -> Design:
    lower, kinds = ratings.lower_is_better, ratings.kinds
    rubric = tuple(Dimension(name, "", (), name in lower, kinds.get(name, "scale")) for name in ratings.scales)
    return Design(rubric, guidelines="", raters_per_output=None, scales=tuple(ratings.scales.items()))


def _exported_from(workspace: Workspace, ratings: Ratings, evaluation_id: str | None) -> Study | None:
    """The study that has all these ratings. An export holds its outputs' ids, which are random."""
    owner = sa.select(tables.outputs.c.study_id).filter_by(id=ratings.frame["output"].iloc[0]).scalar_subquery()
    for study in studies.listed(workspace, tables.studies.c.id == owner):
        stored = set(gathered.record(workspace, study)[_IDENTITY].itertuples(index=False))
        if evaluation_id in (None, study.evaluation_id) and set(ratings.frame[_IDENTITY].itertuples(False)) <= stored:
            return study
    return None


def _rescale(workspace: Workspace, study: Study, ratings: Ratings) -> tuple[Study, Outcome]:
    """Only a scale that was stated replaces the stored one, and never that of a study run here."""
    if study.kind is Kind.LIVE:
        return study, Outcome.KNOWN
    stored = gathered.ratings_of(workspace, study).ratings
    scales = {name: ratings.scales[name] if name in ratings.stated else old for name, old in stored.scales.items()}
    lower = (stored.lower_is_better - ratings.stated) | (ratings.lower_is_better & ratings.stated)
    kinds = dict(stored.kinds) | {name: ratings.kinds[name] for name in ratings.stated}
    if (scales, lower, kinds) == (stored.scales, stored.lower_is_better, stored.kinds):
        return study, Outcome.KNOWN
    design = _design(replace(stored, scales=scales, lower_is_better=lower, kinds=kinds))
    studies.set_design(workspace, study.id, design)
    return replace(study, design=design), Outcome.RESCALED


def _store(workspace: Workspace, study: Study, ratings: Ratings, dataset: Dataset | None) -> None:
    credited: dict[str, tuple[str, list[str]]] = {}
    for key, item, system in ratings.frame[["output", "item", "system"]].drop_duplicates().itertuples(index=False):
        credited.setdefault(key, (item, []))[1].append(system)
    planned = [PlannedOutput(task, item, systems) for task, (item, systems) in enumerate(credited.values())]
    given = ratings.once.reindex(columns=[*_IDENTITY, "detail"], fill_value="")
    people = {rater: Rater(new_id(), study.id, rater, study.created) for rater in ratings.raters}
    with workspace.db.write() as connection:
        ids = dict(zip(credited, studies.insert_study(connection, study, dataset, planned), strict=True))
        connection.execute(tables.raters.insert(), [vars(rater) for rater in people.values()])
        rows = [
            {"rater_id": people[rater].id, "output_id": ids[key], "dimension": dimension, "revision": 1}
            | {"value": value, "detail": detail or None}
            for key, rater, dimension, value, detail in given.itertuples(index=False)
        ]
        connection.execute(tables.ratings.insert(), rows)


def import_ratings(
    workspace: Workspace, name: str, ratings: Ratings, dataset: Dataset | None = None, evaluation_id: str | None = None
) -> tuple[Study, Outcome]:
    """The same ratings of the same evaluation are stored once, in any row order."""
    if known := _exported_from(workspace, ratings, evaluation_id):
        return _rescale(workspace, known, ratings)
    if dataset is not None:
        ratings.matched(dataset)  # refuses ratings of other texts
        if ratings.systems == [""]:
            ratings = replace(ratings, frame=ratings.frame.assign(system=dataset.systems[0]))
        rated = set(ratings.frame["item"])
        dataset = dataset.narrow([s for s in dataset.systems if s in ratings.systems])
        dataset = dataset.take([row for key, row in dataset.rows.items() if key in rated])
    content = sorted(ratings.frame.drop(columns="output").itertuples(index=False, name=None))
    origin = f"import:{digest([evaluation_id, content])}"
    if known := studies.by_origin(workspace, origin):
        return _rescale(workspace, known, ratings)
    kind = Kind.SIMULATED if ratings.simulated else Kind.JUDGED if ratings.by_model else Kind.IMPORTED
    study = Study(new_id(), require_name(name), time.time(), kind, evaluation_id, origin, _design(ratings), None, True)
    _store(workspace, study, ratings, dataset)
    return study, Outcome.NEW
