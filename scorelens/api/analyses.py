"""What is worked out from scores and ratings. Each function scores its `data` first, unless that is Scores."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from scorelens.analysis import verifying
from scorelens.analysis.comparison.comparison import Comparison
from scorelens.analysis.comparison.slices import Slices
from scorelens.analysis.inference.estimate import DEFAULT_SEED, NO_TEST_GIVEN
from scorelens.analysis.rag import diagnosis, flagging
from scorelens.analysis.rag.diagnosis import Diagnosis, Thresholds
from scorelens.analysis.verifying import Verification
from scorelens.metrics import Dataset, InputError, require_known
from scorelens.ratings import Ratings
from scorelens.scoring import Scores
from scorelens.workspace import Workspace

from .keywords import check_keywords, passes_on_to
from .loading import STUDY, Tabular, load, load_ratings, names_stored, study_ratings
from .scoring import Metrics, ScoringOptions, loaded, score, scored, specs_of

if TYPE_CHECKING:
    from scorelens.analysis.judges.correlation import Correlations
    from scorelens.analysis.ratings.agreement import Agreement
    from scorelens.analysis.ratings.summary import RatingSummary


def as_ratings(data: "Ratings | Tabular", workspace: Workspace | None) -> "Ratings":
    return data if isinstance(data, Ratings) else load_ratings(data, workspace=workspace)


@passes_on_to(score)
def compare(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    baseline: str | None = None,
    ratings: "Ratings | Tabular | None" = None,
    test: str = NO_TEST_GIVEN,
    seed: int = DEFAULT_SEED,
    cluster: str | None = None,
    **options: Unpack[ScoringOptions],
) -> Comparison:
    """Test systems against a baseline, or all pairs. Systems that share no items get an unpaired test.

    Without `test`, each kind of data gets the method that suits it. Give "bootstrap" or "randomization" to have that
    one for yes or no too. Items with the same value of the tag `cluster` are resampled together.
    """
    check_keywords(options, compare, score, load)
    rated = None if ratings is None else as_ratings(ratings, options.get("workspace"))
    scores = scored(data, metrics, options, cluster)
    if len(scores.dataset.systems) < 2:
        raise InputError("A comparison needs at least two systems, and this input has one.")
    return Comparison.of(scores, rated, baseline, test, seed)


def verify(scores: Scores, *, sample: int | None = None) -> Verification:
    """Recompute the scores with sacrebleu, rouge-score and bert-score: every output, or a `sample` of about so many."""
    return verifying.verify(scores, sample)


def agreement(
    ratings: "Ratings | Tabular", *, seed: int = DEFAULT_SEED, workspace: Workspace | None = None
) -> "Agreement":
    """Measure how far raters agree on each question."""
    from scorelens.analysis.ratings.agreement import Agreement

    return Agreement.of(as_ratings(ratings, workspace), seed)


def ratings(
    ratings: "Ratings | Tabular",
    *,
    seed: int = DEFAULT_SEED,
    cluster: str | None = None,
    workspace: Workspace | None = None,
) -> "RatingSummary":
    """Summarise each system's ratings: means, pass rates, MQM penalties, labels' rates and a ranking from votes. If
    the ratings come with texts, `cluster` may name one of their tags, as for `compare`."""
    from scorelens.analysis.ratings.summary import RatingSummary

    if names_stored(ratings, STUDY):
        ratings = study_ratings(workspace or Workspace.default(), str(ratings), for_a_summary=True).ratings
    return RatingSummary(as_ratings(ratings, workspace), seed, cluster)


@passes_on_to(score)
def correlate(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular",
    coefficient: str = "spearman",
    seed: int = DEFAULT_SEED,
    cluster: str | None = None,
    **options: Unpack[ScoringOptions],
) -> "Correlations":
    """Measure how well each metric tracks each question's ratings. `coefficient` ranks them and gets intervals."""
    from scorelens.analysis.judges.correlation import Correlations

    check_keywords(options, correlate, score, load)
    rated = as_ratings(ratings, options.get("workspace"))
    return Correlations.of(scored(data, metrics, options, cluster), rated, coefficient, seed)


@passes_on_to(score)
def slices(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    tag: str | None = None,
    **options: Unpack[ScoringOptions],
) -> Slices:
    """Score each system for each value of a tag or, without one, for up to five groups of items by length.

    Items with no reference or source have no length, and form a group of their own.
    """
    check_keywords(options, slices, score, load)
    return Slices.of(scored(data, metrics, options), tag)


def with_stages(dataset: Dataset, metrics: Metrics, workspace: Workspace, plugins: Any = ()) -> list[str]:
    """The metrics named, and those of a diagnosis that need no model."""
    if not diagnosis.is_rag(dataset):
        raise InputError("A diagnosis needs a RAG log: each answer's contexts, or the ids that were retrieved.")
    named = specs_of(workspace, metrics, plugins)
    stages = [spec for spec in diagnosis.stages_beyond(named, dataset) if not spec.metric.is_stored]
    return [spec.name for spec in (*named, *stages)]


def _labels(dataset: Dataset, given: "str | Ratings", workspace: Workspace | None) -> flagging.Labels:
    if isinstance(given, Ratings) or names_stored(given, STUDY) or Path(given).is_file():
        return flagging.rated_labels(dataset, as_ratings(given, workspace))
    if given.endswith(("=0", "=1")):
        return flagging.column_labels(dataset, given[:-2], int(given[-1]))
    return flagging.column_labels(dataset, given)


@passes_on_to(score)
def diagnose(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    thresholds: Mapping[str, float] | None = None,
    fit_to: "str | Ratings | None" = None,
    **options: Unpack[ScoringOptions],
) -> Diagnosis:
    """Sort a RAG system's questions by the first stage that failed.

    Stages that need a model are checked if their metric is named: `context-relevance`, `faithfulness` and
    `answer-relevance`. `thresholds` may set `context`, `faithfulness`, `overlap` and `answer`, on 0-100. Without
    one for faithfulness, answers are ranked and none is called unfaithful. `fit_to` fits it to labels: a column of yes
    or no, as COLUMN or COLUMN=VALUE with the value that means unfaithful; or the ratings of a yes or no question.
    """
    check_keywords(options, diagnose, score, load)
    require_known("threshold", thresholds or {}, [field.name for field in fields(Thresholds)])
    if not isinstance(data, Scores):
        data, options = loaded(data, options)
        metrics = with_stages(
            data, metrics, options.get("workspace") or Workspace.default(), options.get("plugins", ())
        )
    scores = scored(data, metrics, options)
    labels = None if fit_to is None else _labels(scores.dataset, fit_to, options.get("workspace"))
    return diagnosis.diagnose(scores, Thresholds(**(thresholds or {})), labels)
