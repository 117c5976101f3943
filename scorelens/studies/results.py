"""From the record of every rating given: those that count, and the attention checks."""

from dataclasses import dataclass

import pandas as pd

from scorelens.metrics import Dataset
from scorelens.ratings import COLUMNS, Ratings
from scorelens.wording import listing

from .design import Design
from .study import Kind, Study


@dataclass(frozen=True, eq=False)
class StudyRatings:
    """`revision` changes when the ratings do."""

    study: Study
    revision: object
    record: pd.DataFrame
    ratings: Ratings

    @property
    def design(self) -> Design | None:
        """Known only for a study that was run here."""
        return self.study.design if self.study.kind is Kind.LIVE else None


def counted(study: Study, everything: pd.DataFrame, texts: Dataset | None) -> Ratings:
    """From the record, the ratings that count: the latest, of real outputs, by raters who are not excluded."""
    kept = everything[
        everything["latest"] & ~everything["check"] & ~everything["excluded"] & everything["value"].notna()
    ]
    excluded = list(everything.loc[everything["excluded"], "rater"].unique())
    notes = (f"Excluded raters, whose ratings are kept but not counted: {listing(excluded)}.",) * bool(excluded)
    frame = kept.explode("system")[list(COLUMNS)].astype({"system": str}).reset_index(drop=True)
    return Ratings(frame, study.design.points, notes, study.kind is Kind.SIMULATED, texts=texts)


def attention_results(study: Study, everything: pd.DataFrame) -> pd.DataFrame:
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
