"""The chart of each kind of result, for notebooks."""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import TypeVar

import pandas as pd
import plotly.graph_objects as go

from scorelens.analysis.comparison.comparison import Comparison
from scorelens.analysis.comparison.slices import Slices
from scorelens.analysis.decisions.decision import Decision
from scorelens.analysis.inference.estimate import Interval
from scorelens.analysis.inference.measure import Measure
from scorelens.analysis.inference.measures import measures
from scorelens.analysis.judges.correlation import Correlations
from scorelens.analysis.judges.human_scores import HumanScores
from scorelens.analysis.judges.panel import Trusts
from scorelens.analysis.rag.diagnosis import Diagnosis
from scorelens.analysis.ratings.agreement import Agreement
from scorelens.analysis.ratings.summary import RatingSummary
from scorelens.metrics import InputError, require_known
from scorelens.scoring import Result, Scores

from . import figures
from .grid import Display

T = TypeVar("T")
Dot = tuple[str, float | None, Interval | None]


def _picked(named: Mapping[str, T], name: str | None) -> T:
    require_known("name", filter(None, [name]), named)
    if not named:
        raise InputError("There is nothing to draw yet.")
    return named[name or next(iter(named))]


def _measure(known: Sequence[Measure], name: str | None) -> Measure:
    return _picked({key: one for one in known for key in (one.dimension or one.name, one.name, one.label)}, name)


def _scores(measure: Measure) -> go.Figure:
    return figures.score_chart(measure, measure.intervals(), measure.systems, Display())


def _dots(dots: Sequence[Dot], title: str) -> go.Figure:
    drawn = [(name, value, span) for name, value, span in dots if value is not None]
    traces = [
        figures.dot(row, value, span, {"color": figures.ACCENT}, name) for row, (name, value, span) in enumerate(drawn)
    ]
    axis = figures.rows_axis([name for name, _, _ in drawn])
    return figures.figure(traces, title, "", figures.rows_height(len(drawn)), yaxis=axis)


def _by_system(frame: pd.DataFrame, group: str, value: str, title: str) -> go.Figure:
    groups, systems = list(frame[group].unique()), list(frame["system"].unique())
    traces = []
    for system in systems:
        own = frame[frame["system"] == system]
        points = {"x": own[value].tolist(), "y": list(map(groups.index, own[group]))}
        look = {"marker": {"size": 12, **figures.marker(system, systems)}, "name": figures.label(system)}
        traces.append({"type": "scatter", "mode": "markers", **points, **look})
    return figures.figure(
        traces, title, "", figures.rows_height(len(groups)), yaxis=figures.rows_axis(groups), showlegend=True
    )


def _span(low: float | None, high: float | None) -> Interval | None:
    return None if low is None or high is None else (low, high)


@singledispatch
def _chart(result: object, name: str | None) -> go.Figure:
    raise NotImplementedError


@_chart.register
def _(result: Scores, name: str | None) -> go.Figure:
    return _scores(_measure(measures(result), name))


@_chart.register
def _(result: Result, name: str | None) -> go.Figure:
    bars = {"type": "histogram", "x": result.rows[result.defined].tolist(), "marker": {"color": figures.ACCENT}}
    return figures.figure([bars], f"{result.spec.label} of each output of {result.system}", "Outputs")


@_chart.register
def _(result: Comparison, name: str | None) -> go.Figure:
    measure = _measure([verdict.measure for verdict in result.verdicts], name)
    verdict = next(verdict for verdict in result.verdicts if verdict.measure is measure)
    return figures.forest(verdict, result.baseline or verdict.order[0], result.scores.dataset.systems, Display())


@_chart.register
def _(result: RatingSummary, name: str | None) -> go.Figure:
    measure = _measure([*result.rankings, *result.measures], name)
    return figures.score_chart(measure, measure.intervals(result.seed), measure.systems, Display())


@_chart.register
def _(result: HumanScores, name: str | None) -> go.Figure:
    return _scores(_measure([one.predicted for one in result.estimations], name))


@_chart.register
def _(result: Correlations, name: str | None) -> go.Figure:
    dimension = _picked({dimension: dimension for dimension in result.ratings.dimensions}, name)
    return figures.trust_chart(result.ranking(dimension, result.usual_level))


@_chart.register
def _(result: Agreement, name: str | None) -> go.Figure:
    return _dots(
        [(one.dimension, one.alpha[one.level], one.interval) for one in result.dimensions], "Krippendorff's alpha"
    )


@_chart.register
def _(result: Decision, name: str | None) -> go.Figure:
    metric = _picked({check.metric: check.metric for check in result.checks}, name)
    checks = [check for check in result.checks if check.metric == metric]
    titles = [" ".join(filter(None, [check.system, check.group, f"({check.rule})"])) for check in checks]
    dots = [(title, check.figure, _span(check.low, check.high)) for title, check in zip(titles, checks, strict=True)]
    return _dots(dots, checks[0].label).update_layout(figures.guide(checks[0].line, "limit"))


@_chart.register
def _(result: Trusts, name: str | None) -> go.Figure:
    return _dots(
        [(one.judgments.judge, one.kappa.value, one.kappa.interval) for one in result.judges], "Kappa with people"
    )


@_chart.register
def _(result: Slices, name: str | None) -> go.Figure:
    frame = result.to_frame()
    metric = _picked({metric: metric for metric in frame["metric"]}, name)
    return _by_system(frame[frame["metric"] == metric], "slice", "score", metric)


@_chart.register
def _(result: Diagnosis, name: str | None) -> go.Figure:
    return _by_system(result.to_frame(), "outcome", "n", "Answers")


def plot(result: object, name: str | None) -> go.Figure:
    return figures.on_white(_chart(result, name))
