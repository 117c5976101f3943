"""Stores ratings that were made elsewhere as a closed study."""

import time

from scorelens.metrics import Dataset, digest
from scorelens.ratings import Ratings
from scorelens.storage import tables
from scorelens.storage.tables import new_id
from scorelens.studies.design import Design, PlannedOutput
from scorelens.studies.study import Kind, Rater, Study

from . import studies
from .core import Workspace
from .names import require_name


def import_ratings(
    workspace: Workspace, name: str, ratings: Ratings, dataset: Dataset | None = None, evaluation_id: str | None = None
) -> tuple[Study, bool]:
    """The study, and whether it is new: the same ratings of the same evaluation are stored once, in any row order."""
    if dataset is not None:
        ratings.matched(dataset)  # refuses ratings of other texts
        if ratings.systems == [""]:
            ratings = Ratings(
                ratings.frame.assign(system=dataset.systems[0]), ratings.scales, ratings.notes, ratings.simulated
            )
        rated = set(ratings.frame["item"])
        dataset = dataset.narrow([s for s in dataset.systems if s in ratings.systems])
        dataset = dataset.take([row for key, row in dataset.rows.items() if key in rated])
    content = sorted(ratings.frame.drop(columns="output").itertuples(index=False, name=None))
    origin = f"import:{digest([evaluation_id, content])}"
    if known := studies.by_origin(workspace, origin):
        return known, False
    kind = Kind.SIMULATED if ratings.simulated else Kind.IMPORTED
    design = Design(rubric=(), guidelines="", raters_per_output=None, scales=tuple(ratings.scales.items()))
    study = Study(new_id(), require_name(name), time.time(), kind, evaluation_id, origin, design, None, True)
    credited: dict[str, tuple[str, list[str]]] = {}
    for key, item, system in ratings.frame[["output", "item", "system"]].drop_duplicates().itertuples(index=False):
        credited.setdefault(key, (item, []))[1].append(system)
    planned = [PlannedOutput(task, item, systems) for task, (item, systems) in enumerate(credited.values())]
    people = {rater: Rater(new_id(), study.id, rater, study.created) for rater in ratings.raters}
    with workspace.db.write() as connection:
        ids = dict(zip(credited, studies.insert_study(connection, study, dataset, planned), strict=True))
        connection.execute(tables.raters.insert(), [vars(rater) for rater in people.values()])
        rows = [
            {"rater_id": people[rater].id, "output_id": ids[key], "dimension": dimension, "revision": 1, "value": value}
            for key, rater, dimension, value in ratings.once[["output", "rater", "dimension", "value"]].itertuples(
                index=False
            )
        ]
        connection.execute(tables.ratings.insert(), rows)
    return study, True
