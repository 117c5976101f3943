"""Choosing a study, and its ratings as of now."""

from dataclasses import dataclass, replace
from functools import lru_cache

import pandas as pd

from scorelens.metrics import Dataset, InputError
from scorelens.ratings import Ratings
from scorelens.storage import Database
from scorelens.studies import results, store
from scorelens.studies.design import Design
from scorelens.studies.importing import import_ratings
from scorelens.teaching.examples import example, simulated_ratings

from ..evaluate.view import EvaluationView, open_example
from ..shell import live
from ..shell.choices import choose
from ..shell.toolbar import pick, remember

REFRESH_SECONDS = 4


@dataclass(frozen=True, eq=False)
class StudyRatings:
    study: store.Study
    revision: object
    record: pd.DataFrame
    ratings: Ratings

    @property
    def design(self) -> Design | None:
        """Known only for a study that was run here."""
        return self.study.design if self.study.kind is store.Kind.LIVE else None


@lru_cache(maxsize=8)
def _rated(db: Database, study: store.Study, revision: object) -> StudyRatings:
    record = results.record(db, study)
    return StudyRatings(study, revision, record, results.counted(study, record))


def rated(study: store.Study) -> StudyRatings:
    return _rated(Database.default(), study, results.revision(Database.default(), study))


def pick_study() -> store.Study | None:
    studies = {study.id: study for study in store.listed(Database.default())}
    chosen = pick("Study", "study", {key: study.title for key, study in studies.items()})
    return studies[chosen] if chosen else None


@lru_cache(maxsize=8)
def _under_present_names(found: StudyRatings, dataset: Dataset) -> StudyRatings:
    texts = store.texts(Database.default(), found.study.id)
    return replace(found, ratings=found.ratings.credited_to(dataset, texts)) if texts else found


def ratings_of(view: EvaluationView) -> StudyRatings | None:
    """The ratings of the evaluation's outputs, with a control if there are any to choose from."""
    found: dict[str, StudyRatings | None] = {}
    for number, study in enumerate(
        s for s in store.listed(Database.default()) if s.evaluation_id == view.evaluation.id
    ):
        try:
            (candidate := _under_present_names(rated(study), view.whole)).ratings.matched(view.dataset)
        except InputError:  # none yet, or none of the rows in view
            continue
        found[study.title if study.title not in found else f"{study.title} ({number + 1})"] = candidate
    return choose("Ratings from", found | {"No study": None}, "compare:study") if found else None


def keep_fresh(shown: StudyRatings) -> None:
    """Redraw the page when ratings arrive."""
    live.watch(REFRESH_SECONDS, lambda: results.revision(Database.default(), shown.study) != shown.revision)


def open_simulated_study() -> None:
    evaluation = open_example("Translation")
    study, _ = import_ratings(
        Database.default(), "Example study", simulated_ratings(), example("Translation"), evaluation
    )
    remember("study", study.id)
