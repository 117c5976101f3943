"""What a study has gathered: ratings, progress, attention checks, and the full record."""

from dataclasses import dataclass

import pandas as pd
import sqlalchemy as sa

from scorelens.ratings import COLUMNS, Ratings
from scorelens.storage import Database
from scorelens.storage.tables import assignments, outputs, raters, ratings, submissions
from scorelens.wording import listing

from . import store
from .assignment import State, coverage


def record(db: Database, study: store.Study) -> pd.DataFrame:
    """Every rating ever given, a row each, with revisions, checks and excluded raters marked."""
    joined = (
        ratings.join(raters)
        .join(outputs, outputs.c.id == ratings.c.output_id)
        .outerjoin(
            submissions,
            (submissions.c.rater_id == raters.c.id)
            & (submissions.c.task == outputs.c.task)
            & (submissions.c.revision == ratings.c.revision),
        )
    )
    query = sa.select(
        ratings.c.output_id.label("output"),
        raters.c.name.label("rater"),
        raters.c.excluded,
        ratings.c.dimension,
        ratings.c.revision,
        ratings.c.value,
        submissions.c.seconds,
        submissions.c.comment,
    )
    query = (
        query.select_from(joined)
        .where(raters.c.study_id == study.id)
        .order_by(outputs.c.position, raters.c.name, ratings.c.revision)
    )
    planned = {key: output for found in store.tasks(db, study.id).values() for key, output in found.items()}
    with db.read() as connection:
        rows = [
            (planned[r[0]].item, planned[r[0]].systems, planned[r[0]].check_text is not None, *r)
            for r in connection.execute(query)
        ]
    frame = pd.DataFrame(rows, columns=["item", "system", "check", *query.selected_columns.keys()])
    frame = frame.astype({"value": float, "seconds": float, "check": bool, "excluded": bool})
    return frame.assign(latest=~frame.duplicated(["output", "rater", "dimension"], keep="last"))


def counted(study: store.Study, everything: pd.DataFrame) -> Ratings:
    """From the record, the ratings that count: the latest, of real outputs, by raters who are not excluded."""
    kept = everything[
        everything["latest"] & ~everything["check"] & ~everything["excluded"] & everything["value"].notna()
    ]
    excluded = list(everything.loc[everything["excluded"], "rater"].unique())
    notes = (f"Excluded raters, whose ratings are kept but not counted: {listing(excluded)}.",) * bool(excluded)
    frame = kept.explode("system")[list(COLUMNS)].astype({"system": str}).reset_index(drop=True)
    return Ratings(frame, study.design.points, notes, study.kind is store.Kind.SIMULATED)


def attention_results(study: store.Study, everything: pd.DataFrame) -> pd.DataFrame:
    """By rater: checks seen and failed, and the median seconds a card. A check fails if it is rated, on
    average, above the middle of the scale."""
    latest = everything[everything["latest"]]
    middles = {name: (points[0] + points[-1]) / 2 for name, points in study.design.points.items()}
    checks = latest[latest["check"] & latest["value"].notna()]
    failed = (checks["value"] - checks["dimension"].map(middles).astype(float)).groupby(
        [checks["rater"], checks["output"]]
    ).mean() > 0
    seconds = everything[everything["revision"] == 1].groupby("rater")["seconds"].median()
    found = pd.DataFrame(
        {"seconds": seconds, "checks": failed.groupby("rater").size(), "failed": failed.groupby("rater").sum()}
    )
    return found.fillna({"checks": 0, "failed": 0}).astype({"checks": int, "failed": int})


@dataclass(frozen=True)
class StudyProgress:
    """`done` of `wanted` ratings of tasks; `cards` is how many each rater has finished, by rater id."""

    done: int
    wanted: int
    cards: dict[str, int]


def progress(db: Database, study: store.Study) -> StudyProgress:
    real = [task for task, found in store.tasks(db, study.id).items() if not all(o.check_text for o in found.values())]
    finished = (assignments.c.rater_id == raters.c.id) & (assignments.c.state == State.DONE)
    query = sa.select(raters.c.id, raters.c.excluded, sa.func.count(assignments.c.task)).outerjoin(
        assignments, finished
    )
    with db.read() as connection:
        covered = dict(connection.execute(coverage(study.id)).all())
        people = connection.execute(query.where(raters.c.study_id == study.id).group_by(raters.c.id)).all()
    target = study.design.raters_per_output or max(1, sum(not excluded for _, excluded, _ in people))
    return StudyProgress(
        sum(min(covered.get(task, 0), target) for task in real), target * len(real), {key: n for key, _, n in people}
    )


def revision(db: Database, study: store.Study) -> tuple[object, ...]:
    """Changes whenever the results do."""
    with db.read() as connection:
        excluded = connection.scalars(sa.select(raters.c.id).where(raters.c.study_id == study.id, raters.c.excluded))
        return (frozenset(excluded), store.count_ratings(connection, study.id))
