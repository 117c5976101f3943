"""One HTML file with the tables, verdicts and charts. It loads nothing from the network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import plotly.graph_objects as go
import plotly.offline

from scorelens.analysis.judges.correlation import Correlations
from scorelens.analysis.judges.metric_ranking import LEVELS
from scorelens.analysis.ratings.agreement import Agreement
from scorelens.ratings import Ratings

from . import figures
from .decisions import decision_grid
from .findings import Findings
from .grid import Display, Grid
from .markup import to_html
from .methods import Methods
from .rating_grids import agreement_grid, ranking_of_metrics_grid
from .score_grids import comparison_grid, group_grid, pair_grid

_KEY = (
    "★ beats every other system, and ↓ means lower is better. Small figures, brackets and bars are 95% intervals. In a "
    "chart of differences, a hollow marker is one that could be chance."
)


@dataclass(frozen=True)
class _Section:
    """`markup` is already escaped; everything else is escaped by the template."""

    title: str
    lead: str = ""
    markup: Sequence[str] = ()
    notes: Sequence[str] = ()


def _chart(figure: go.Figure) -> str:
    return str(
        figures.on_white(figure).to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
    )


def _table(title: str, grid: Grid, lead: str = "", notes: Sequence[str] = ()) -> _Section:
    return _Section(title, lead, [to_html(grid)], list(dict.fromkeys([*notes, *grid.footnotes])))


def _on_scores(findings: Findings, display: Display) -> Iterator[_Section]:
    comparison, scores = findings.comparison, findings.comparison.scores
    systems = findings.all_systems or scores.dataset.systems
    notes = [_KEY, *comparison.notes, *scores.dataset.notes, *scores.notes]
    yield _table("Scores", comparison_grid(comparison, display), notes=notes)
    if comparison.groups:
        yield _table(f"By {scores.by}", group_grid(comparison, display))
    for verdict in comparison.verdicts:
        shown = comparison.shown(verdict)
        if any(score is not None for score in shown.scores):
            charts = [figures.score_chart(shown, shown.intervals(comparison.seed), systems, display)]
            if verdict.methods:
                charts.append(figures.forest(verdict, comparison.baseline or verdict.order[0], systems, display))
            lead = comparison.sentence(verdict, display.factor(shown.scale))
            yield _Section(shown.label, lead, list(map(_chart, charts)))
    if comparison.pairs:
        yield _table("Every pair", pair_grid(comparison, display))


def _on_ratings(findings: Findings, ratings: Ratings) -> Iterator[_Section]:
    comparison = findings.comparison
    agreement = Agreement.of(ratings, comparison.seed)
    notes = [f"{one.dimension}: {note}" for one in agreement.dimensions for note in one.notes]
    yield _table("Do the raters agree?", agreement_grid(agreement), notes=[*ratings.all_notes, *notes])
    correlations = findings.correlations or Correlations.of(comparison.scores, ratings, seed=comparison.seed)
    level = findings.level or correlations.usual_level
    for dimension in ratings.dimensions:
        ranking = correlations.ranking(dimension, level)
        markup = []
        if ranking.contenders:
            markup = [_chart(figures.trust_chart(ranking)), to_html(ranking_of_metrics_grid(correlations, ranking))]
        yield _Section(f"Which metric tracks {dimension}, {LEVELS[level]}?", ranking.sentence, markup)


def html_report(findings: Findings, display: Display) -> str:
    sections = []
    if findings.decision is not None:
        sections.append(_table("May it ship?", decision_grid(findings.decision), findings.decision.sentence))
    sections += _on_scores(findings, display)
    if ratings := findings.comparison.ratings:
        sections += _on_ratings(findings, ratings)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    methods = Methods(findings.comparison, findings.design)
    return environment.get_template("report.html").render(
        title=findings.title, sections=sections, methods=methods, plotly=plotly.offline.get_plotlyjs()
    )
