"""One HTML file with the tables, verdicts and charts. It loads nothing from the network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import plotly.graph_objects as go
import plotly.offline

from scorelens.analysis.agreement import Agreement
from scorelens.analysis.comparison import Comparison
from scorelens.analysis.correlation import LEVELS, Correlations

from . import figures
from .grid import Display, comparison_grid
from .markup import to_html
from .methods import Methods
from .rating_grids import agreement_grid

_KEY = (
    "★ is the best, and ↓ means lower is better. Small figures, brackets and bars are 95% intervals. In a chart of "
    "differences, a hollow marker is one that could be chance."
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
        go.Figure(figure.to_dict())
        .update_layout(template="plotly_white")
        .to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
    )


def _sections(comparison: Comparison, systems: Sequence[str], display: Display) -> Iterator[_Section]:
    grid, scores = comparison_grid(comparison, display), comparison.scores
    yield _Section(
        "Scores",
        "",
        [to_html(grid)],
        list(dict.fromkeys([_KEY, *comparison.notes, *scores.dataset.notes, *scores.notes, *grid.footnotes])),
    )
    for verdict in comparison.verdicts:
        if any(score is not None for score in verdict.measure.scores):
            pair = verdict.leading_pair
            charts = [figures.score_chart(verdict.measure, verdict.intervals, systems, display)]
            if pair and pair.p is not None:
                charts.append(figures.forest(verdict, comparison.baseline or verdict.order[0], systems, display))
            lead = comparison.sentence(verdict, display.factor(verdict.measure.scale))
            yield _Section(verdict.measure.label, lead, list(map(_chart, charts)))
    if ratings := comparison.ratings:
        agreement = Agreement.of(ratings, comparison.seed)
        notes = [*ratings.all_notes, *(f"{d.dimension}: {note}" for d in agreement.dimensions for note in d.notes)]
        yield _Section("Do the raters agree?", "", [to_html(agreement_grid(agreement))], notes)
        correlations = Correlations.of(scores, ratings, seed=comparison.seed)
        level = correlations.usual_level
        for dimension in ratings.dimensions:
            ranking = correlations.ranking(dimension, level)
            chart = [_chart(figures.trust_chart(ranking))] if ranking.contenders else []
            yield _Section(f"Which metric tracks {dimension}, {LEVELS[level]}?", ranking.sentence, chart)


def html_report(title: str, comparison: Comparison, methods: Methods, systems: Sequence[str], display: Display) -> str:
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    sections = list(_sections(comparison, systems, display))
    return environment.get_template("report.html").render(
        title=title, sections=sections, methods=methods, plotly=plotly.offline.get_plotlyjs()
    )
