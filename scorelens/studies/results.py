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
    notes = (f"Excluded raters, whose ratings are kept but not counted: {listing(excluded)}.",) if excluded else ()
    frame = kept.explode("system")[list(COLUMNS)].astype({"system": str}).reset_index(drop=True)
    design, simulated = study.design, study.kind is Kind.SIMULATED
    return Ratings(frame, design.points, notes, simulated, texts=texts, lower_is_better=design.lower_is_better)


def attention_results(study: Study, everything: pd.DataFrame) -> pd.DataFrame:
    """By rater: checks seen and failed, and the median seconds a card. A check fails if, on the dimensions that
    garbling must lower, it is on average in the better half of the scale."""
    design = study.design
    checks = everything[everything["latest"] & everything["check"] & everything["dimension"].isin(design.checked_by)]
    checks = checks[checks["value"].notna()]
    middles = {name: (points[0] + points[-1]) / 2 for name, points in design.points.items()}
    above = checks["value"] - checks["dimension"].map(middles).astype(float)
    better = above.where(~checks["dimension"].isin(design.lower_is_better), -above)
    failed = better.groupby([checks["rater"], checks["output"]]).mean() > 0
    seconds = everything[everything["revision"] == 1].groupby("rater")["seconds"].median()
    found = pd.DataFrame(
        {"seconds": seconds, "checks": failed.groupby("rater").size(), "failed": failed.groupby("rater").sum()}
    )
    return found.fillna({"checks": 0, "failed": 0}).astype({"checks": int, "failed": int})
