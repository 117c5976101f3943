"""Judges: setting them up, checking them against people, and making people's ratings go further with them."""

import warnings
from pathlib import PurePath
from typing import TYPE_CHECKING, Unpack

from scorelens.analysis.inference.estimate import DEFAULT_SEED
from scorelens.analysis.judges.human_scores import HumanScores, require_enough
from scorelens.metrics import Dataset, Endpoint, Engine, InputError, Spec, flag, parse, require_known
from scorelens.ratings import Ratings
from scorelens.scoring import Scores
from scorelens.workspace import Workspace

from .analyses import as_ratings
from .keywords import check_keywords, passes_on_to
from .loading import STUDY, Tabular, load
from .scoring import Metrics, ScoringOptions, loaded, score, scored, specs_of

if TYPE_CHECKING:
    from scorelens.analysis.judges.panel import Trusts


def judges(
    *,
    add: str | None = None,
    url: str = "",
    model: str = "",
    key: str = "",
    remove: str | None = None,
    workspace: Workspace | None = None,
) -> list[Endpoint]:
    """List the judges, after adding or removing one by name if asked. A metric picks one with `judge:name=NAME`.

    A `key` is kept in this process's memory alone. Other processes read it from SCORELENS_JUDGE_KEY_NAME.
    """
    from scorelens.workspace import judges as stored

    workspace = workspace or Workspace.default()
    if add is not None:
        stored.save(workspace, stored.endpoint(workspace, add, url, model, key))
    if remove is not None:
        in_use = stored.rules_using(workspace, remove)
        stored.remove(workspace, remove)
        if in_use:
            warnings.warn(stored.warning_about(in_use), stacklevel=2)
    return workspace.judges()


def _on_the_question(spec: Spec, ratings: Ratings, dimension: str, question: str = "") -> Spec:
    """A judge that was given no question gets the raters'."""
    from scorelens.studies.judging import judge_of, question_asked

    given = dict(spec.changed)
    if spec.metric.engine is not Engine.ENDPOINT or not given.keys() <= {
        "name",
        "max_tokens",
        "show_reference",
        "show_system_prompt",
    }:
        return spec
    return judge_of(question_asked(ratings, dimension, question), ratings, **given)


def _one_dimension(ratings: Ratings, dimension: str | None) -> str:
    require_known("question", filter(None, [dimension]), ratings.dimensions)
    if dimension is None and len(ratings.dimensions) > 1:
        raise InputError("Choose a question", flag("dimension"), f": {', '.join(ratings.dimensions)}.")
    return dimension or ratings.dimensions[0]


@passes_on_to(score)
def trust(
    data: "Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular",
    judged: "Ratings | Tabular | None" = None,
    dimension: str | None = None,
    question: str = "",
    seed: int = DEFAULT_SEED,
    cluster: str | None = None,
    **options: Unpack[ScoringOptions],
) -> "Trusts":
    """Compare judges with people's ratings on one question, which `dimension` names.

    `judged` holds answers that a model already gave, in any ratings format. `metrics` are judges to ask now, or
    columns of their scores; with neither, the first judge is asked. A judge with no question of its own gets the
    study's, or `question`, and sees only what people rated. A study's ratings need no `data`. A model among
    the raters is a judge too.
    """
    from scorelens.analysis.judges.panel import Panel

    check_keywords(options, trust, score, load)
    workspace = options.get("workspace") or Workspace.default()
    rated = as_ratings(ratings, workspace)
    name, texts = _one_dimension(rated.of_people, dimension), rated.texts
    if data is not None or options.get("candidates") is not None:
        texts, options = loaded(data, options)
    require_known("tag", filter(None, [cluster]), texts.tag_names if texts else ())
    panel = Panel(rated, name, texts, seed, cluster)
    answered = []
    if judged is not None:
        label = PurePath(judged.removeprefix(STUDY)).stem if isinstance(judged, str) else "The judge"
        answered.append((label, as_ratings(judged, workspace)))
    specs = specs_of(workspace, metrics, options.pop("plugins", ()))
    if not (specs or answered or panel.has_models):
        specs = [parse("judge")]
    if specs and texts is None:
        raise InputError(
            "A judge needs the texts that were rated. Give those texts, or the answers that it has already given",
            flag("judged"),
            ".",
        )
    asked = [str(_on_the_question(spec, panel.people, name, question)) for spec in specs]
    return panel.trusts(score(panel.to_judge(), asked, **options) if asked else None, answered)


def with_questions(metrics: Metrics, ratings: Ratings, dimension: str | None, workspace: Workspace) -> list[str]:
    """The metrics for an estimate, where a study's judge gets the study's question."""
    if not (specs := specs_of(workspace, metrics)):
        raise InputError("Name the metric or judge to estimate with (-m). Choose it before you look at the ratings.")
    if all(spec.metric.engine is not Engine.ENDPOINT for spec in specs):
        return [spec.name for spec in specs]
    require_enough(ratings, dimension)  # before any call is paid for
    if not ratings.asked:
        return [spec.name for spec in specs]
    return [_on_the_question(spec, ratings, _one_dimension(ratings, dimension)).name for spec in specs]


@passes_on_to(score)
def estimate(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular",
    dimension: str | None = None,
    cluster: str | None = None,
    **options: Unpack[ScoringOptions],
) -> HumanScores:
    """Estimate each system's mean rating, and each difference, from a metric and a rated random sample."""
    check_keywords(options, estimate, score, load)
    workspace = options.get("workspace") or Workspace.default()
    rated = as_ratings(ratings, workspace)
    if not isinstance(data, Scores):
        specs_of(workspace, (), options.get("plugins", ()))
        metrics = with_questions(metrics, rated, dimension, workspace)
    return HumanScores.of(scored(data, metrics, options, cluster), rated, dimension)
