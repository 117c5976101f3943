"""Writing a report."""

from pathlib import Path
from typing import Unpack

from scorelens.analysis.comparison.comparison import Comparison
from scorelens.analysis.decisions.decision import Decision
from scorelens.analysis.inference.estimate import DEFAULT_SEED, NO_TEST_GIVEN
from scorelens.metrics import Dataset, InputError
from scorelens.ratings import Ratings
from scorelens.scoring import Scores
from scorelens.workspace import Workspace

from .analyses import as_ratings
from .keywords import check_keywords, passes_on_to
from .loading import STUDY, File, Tabular, load, names_stored, study_ratings
from .scoring import Metrics, ScoringOptions, score, scored

_PAGES = (".html", ".htm")


def check_report_file(file: File) -> Path:
    """Only a report is overwritten, since another file of that name may be the user's input, or their paper."""
    path = Path(file)
    if path.suffix.lower() not in (*_PAGES, ".xlsx", ".zip", ".tex", ".svg", ".pdf"):
        raise InputError(
            "The last argument must be the report's file, ending in .html, .xlsx, .zip, .tex, .svg or "
            f".pdf. {file} has "
            "none of these endings."
        )
    if path.suffix.lower() not in _PAGES and path.exists():
        raise InputError(f"{file} already exists. Name a new file.")
    if not path.parent.is_dir():
        raise InputError(f"{file} cannot be written: its folder does not exist.")
    return path


@passes_on_to(score)
def report(
    data: "Scores | Dataset | Tabular | None",
    file: File,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular | None" = None,
    baseline: str | None = None,
    test: str = NO_TEST_GIVEN,
    seed: int = DEFAULT_SEED,
    title: str | None = None,
    cluster: str | None = None,
    decision: Decision | None = None,
    **options: Unpack[ScoringOptions],
) -> Comparison:
    """Write a comparison to a file, and return it. A `decision`, as `check` returns it, is written with it.

    `.html` is one page with tables, verdicts, charts and methods. `.xlsx` has the scores, pairs and rows. `.zip` has
    the data, with the command that gives the same numbers from it. `.tex` has a methods paragraph and the tables, with
    a `.bib` file beside it. `.svg` and `.pdf` give the first metric's figure, with the other figures beside it.
    """
    from scorelens.reports import bundle, files, paper
    from scorelens.reports.findings import Findings
    from scorelens.reports.grid import Display
    from scorelens.reports.report import html_report

    check_keywords(options, report, score, load)
    path, workspace = check_report_file(file), options.get("workspace") or Workspace.default()
    rated = None if ratings is None else as_ratings(ratings, workspace)
    design = study_ratings(workspace, str(ratings)).design if names_stored(ratings, STUDY) else None
    comparison = Comparison.of(scored(data, metrics, options, cluster), rated, baseline, test, seed)
    findings = Findings(comparison, title or path.stem, decision=decision, design=design)
    match path.suffix.lower():
        case ".xlsx":
            contents = {path: files.workbook(findings)}
        case ".zip":
            contents = {path: bundle.bundle(comparison, decision)}
        case ".tex":
            contents = paper.text_files(findings, path)
        case ".svg" | ".pdf":
            contents = paper.figure_files(findings, path)
        case _:
            contents = {path: html_report(findings, Display()).encode()}
    if taken := next((other for other in contents if other != path and other.exists()), None):
        raise InputError(f"{taken} already exists, and would be written too. Name a new file.")
    try:
        for target, content in contents.items():
            target.write_bytes(content)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None
    return comparison
