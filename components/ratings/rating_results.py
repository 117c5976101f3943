"""What people said: the Results view of the Ratings page."""

from collections.abc import Sequence
from typing import Any

import plotly.colors
import plotly.graph_objects as go
import streamlit as st

from scorelens.analysis.measure import Measure
from scorelens.analysis.verdict import compare_systems
from scorelens.metrics import memoized
from scorelens.ratings import Ratings
from scorelens.reports import figures
from scorelens.reports.grid import Display
from scorelens.reports.rating_grids import means_grid, rating_measures
from scorelens.wording import number, plural

from ..shell import charts, text
from ..shell.choices import choose

_WORST_TO_BEST = [[0, "rgb(196,84,0)"], [0.5, "rgb(200,200,200)"], [1, "rgb(0,98,170)"]]


@memoized(4)
def _measures(ratings: Ratings, normalised: bool) -> list[Measure]:
    return rating_measures(ratings.normalised() if normalised else ratings)


def _answers(ratings: Ratings, dimension: str) -> go.Figure:
    """Diverging stacked bars: each system's share of every answer, centred on the middle of the scale."""
    scale, frame = ratings.scales[dimension], ratings.frame[ratings.frame["dimension"] == dimension]
    shares = (
        frame.groupby("system")["value"]
        .value_counts(normalize=True)
        .unstack(fill_value=0)
        .reindex(columns=list(scale), fill_value=0)
        * 100
    )
    shares = shares.loc[frame.groupby("system")["value"].mean().sort_values(ascending=False).index]
    middle = (scale[0] + scale[-1]) / 2
    start: Any = -sum(shares[point] * (1 if point < middle else 0.5) for point in scale if point <= middle)
    colours = plotly.colors.sample_colorscale(_WORST_TO_BEST, max(len(scale), 2))
    bars = []
    for point, colour in zip(scale, colours, strict=False):
        bar = {
            "type": "bar",
            "orientation": "h",
            "y": list(range(len(shares))),
            "x": shares[point].tolist(),
            "base": list(start),
            "name": f"{point:g}",
        }
        labels = {
            "text": [f"{point:g}" if share >= 6 else "" for share in shares[point]],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
        }
        bars.append(
            bar
            | labels
            | {
                "marker": {"color": colour},
                "hovertext": [f"{point:g}: {share:.0f}%" for share in shares[point]],
                "hoverinfo": "text",
            }
        )
        start = start + shares[point]
    ticks = list(range(-100, 101, 25))
    axes = {
        "yaxis": figures.rows_axis(list(shares.index)),
        "xaxis": {"tickvals": ticks, "ticktext": [f"{abs(t)}%" for t in ticks]},
    }
    title = f"Share of {dimension} ratings below and above the middle"
    return figures.figure(
        bars,
        title,
        "System",
        figures.rows_height(len(shares)) + 20,
        barmode="overlay",
        showlegend=len(scale) < 12,
        **axes,
    )


def _sentence(measure: Measure) -> str:
    verdict = compare_systems(measure)
    best = verdict.order[0]
    score = number(measure.scores[measure.systems.index(best)])
    if pair := verdict.leading_pair:
        return (
            verdict.sentence(pair)
            if pair.p is not None
            else f"{best} has the highest {measure.dimension} so far, {score}; there are too few rows to test the gap."
        )
    return f"The {measure.dimension} is {score}."


def results_view(ratings: Ratings, systems: Sequence[str]) -> None:
    answer = st.container()
    normalised = st.toggle(
        "Normalise each rater",
        key="ratings:normalise",
        help=(
            "Measures each rating in standard deviations from its rater's own mean, which "
            "evens out harsh and lenient raters."
        ),
    )
    measures = _measures(ratings, normalised)
    with answer:
        text.lead(_sentence(measures[-1]))
        text.grid(means_grid(measures))
        spans = " The small figures are 95% intervals, from resampling items." * any(measures[0].intervals())
        text.note(
            f"{plural(len(ratings.once), 'rating')} of {plural(ratings.once['output'].nunique(), 'output')} by "
            f"{plural(len(ratings.raters), 'rater')}. ★ is the best.{spans}"
        )
    by_dimension = {measure.dimension: measure for measure in measures[: len(ratings.dimensions)]}
    measure = choose("A closer look at", by_dimension, "ratings:dimension")
    left, right = st.columns(2, gap="large")
    with left:
        charts.show(
            figures.score_chart(measure, measure.intervals(), systems, Display()),
            "ratings:means",
            "Each system's mean rating",
        )
    with right:
        charts.show(_answers(ratings, measure.dimension), "ratings:answers", "The spread of answers for each system")
    if len(by_dimension) > 1:
        series = {system: [m.scores[k] for m in by_dimension.values()] for k, system in enumerate(measure.systems)}
        title = "Standard deviations from the rater's mean" if normalised else "Mean rating"
        charts.show(
            charts.lines(series, list(by_dimension), systems, "Dimension", title),
            "ratings:profile",
            "Each system's profile across dimensions",
        )
