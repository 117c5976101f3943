"""What is worked out from scores and ratings. Each function scores its `data` first, unless that is Scores."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorelens.analysis import diagnosis, flagging
from scorelens.analysis.comparison import Comparison
from scorelens.analysis.diagnosis import Diagnosis, Thresholds
from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.analysis.slices import Slices
from scorelens.metrics import Dataset, InputError, require_known
from scorelens.ratings import Ratings
from scorelens.scoring import Scores
from scorelens.workspace import Workspace

from .keywords import check_keywords
from .loading import STUDY, File, Tabular, load, load_ratings, names_stored, study_ratings
from .scoring import Metrics, loaded, score, scored, specs_of

if TYPE_CHECKING:
    from scorelens.analysis.agreement import Agreement
    from scorelens.analysis.correlation import Correlations
    from scorelens.analysis.rating_summary import RatingSummary


def as_ratings(data: "Ratings | Tabular", workspace: Workspace | None) -> "Ratings":
    return data if isinstance(data, Ratings) else load_ratings(data, workspace=workspace)


def compare(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    baseline: str | None = None,
    ratings: "Ratings | Tabular | None" = None,
    test: str = "bootstrap",
    seed: int = DEFAULT_SEED,
    **options: Any,
) -> Comparison:
    """Paired tests against a baseline, or of all pairs. `test` is "bootstrap" or "randomization"."""
    check_keywords(options, compare, score, load)
    rated = None if ratings is None else as_ratings(ratings, options.get("workspace"))
    scores = scored(data, metrics, options)
    if len(scores.dataset.systems) < 2:
        raise InputError("A comparison needs at least two systems, and this input has one.")
    return Comparison.of(scores, rated, baseline, test, seed)


def agreement(
    ratings: "Ratings | Tabular", *, seed: int = DEFAULT_SEED, workspace: Workspace | None = None
) -> "Agreement":
    """How far raters agree on each dimension."""
    from scorelens.analysis.agreement import Agreement

    return Agreement.of(as_ratings(ratings, workspace), seed)


def ratings(
    ratings: "Ratings | Tabular", *, seed: int = DEFAULT_SEED, workspace: Workspace | None = None
) -> "RatingSummary":
    """What people said of each system: means, pass rates and MQM penalties, and a ranking from votes."""
    from scorelens.analysis.rating_summary import RatingSummary

    return RatingSummary(as_ratings(ratings, workspace), seed)


def correlate(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular",
    coefficient: str = "spearman",
    seed: int = DEFAULT_SEED,
    **options: Any,
) -> "Correlations":
    """How well each metric tracks each dimension. `coefficient` is the one that ranks them and gets intervals."""
    from scorelens.analysis.correlation import Correlations

    check_keywords(options, correlate, score, load)
    rated = as_ratings(ratings, options.get("workspace"))
    return Correlations.of(scored(data, metrics, options), rated, coefficient, seed)


def slices(
    data: "Scores | Dataset | Tabular | None" = None, metrics: Metrics = None, *, tag: str | None = None, **options: Any
) -> Slices:
    """Each system's score for each value of a tag or, without one, for up to five groups of items by length.

    Items with no reference or source have no length, and are a further group.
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


def diagnose(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    thresholds: Mapping[str, float] | None = None,
    fit_to: "str | Ratings | None" = None,
    **options: Any,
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


def check_report_file(file: File) -> Path:
    """Only a report is overwritten, since a workbook or archive of that name may be the user's input."""
    path = Path(file)
    if path.suffix.lower() not in (".html", ".htm", ".xlsx", ".zip"):
        raise InputError(f"The report's file comes last, and ends in .html, .xlsx or .zip, which {file} does not.")
    if path.suffix.lower() in (".xlsx", ".zip") and path.exists():
        raise InputError(f"{file} already exists. Name a new file.")
    if not path.parent.is_dir():
        raise InputError(f"{file} cannot be written: its folder does not exist.")
    return path


def report(
    data: "Scores | Dataset | Tabular | None",
    file: File,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular | None" = None,
    baseline: str | None = None,
    test: str = "bootstrap",
    seed: int = DEFAULT_SEED,
    title: str | None = None,
    **options: Any,
) -> Comparison:
    """Write a comparison to a file, and return it.

    `.html` is one page with tables, verdicts, charts and methods. `.xlsx` has the scores, pairs and rows. `.zip` has
    the data, with the command that gives the same numbers from it.
    """
    from scorelens.reports import bundle, files
    from scorelens.reports.grid import Display
    from scorelens.reports.methods import Methods
    from scorelens.reports.report import html_report

    check_keywords(options, report, score, load)
    path, workspace = check_report_file(file), options.get("workspace") or Workspace.default()
    rated = None if ratings is None else as_ratings(ratings, workspace)
    design = study_ratings(workspace, str(ratings)).design if names_stored(ratings, STUDY) else None
    found = Comparison.of(scored(data, metrics, options), rated, baseline, test, seed)
    if write := {".xlsx": files.workbook, ".zip": bundle.bundle}.get(path.suffix.lower()):
        content = write(found)
    else:
        systems = found.scores.dataset.systems
        content = html_report(title or path.stem, found, Methods(found, design), systems, Display()).encode()
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None
    return found
