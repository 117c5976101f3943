"""How reliable each system is over repeated trials."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from scorelens.metrics import parse
from scorelens.scoring import Result, Scores, has_passes, over_trials, pass_only_sometimes
from scorelens.wording import plural

from ..scores.metric_picker import display
from ..shell import charts, navigation, text
from ..shell.choices import choose
from . import narrowing
from .output_filters import unsteady_choice
from .view import EvaluationView

_MOST_STEPS = 12
_READINGS = {"pass^": "all K trials pass", "pass@": "at least one of K passes"}


def with_passes(scores: Scores) -> dict[str, Sequence[Result]]:
    """Find the yes/no metrics, by their labels."""
    return {results[0].spec.label: results for results in scores.by_metric if has_passes(results)}


def _steps(result: Result) -> list[int]:
    """List the values of K that nearly all items have enough trials for, so that a curve is about the same items."""
    trials = result.dataset.trials
    most = int(np.quantile(trials.item_sums(result.defined)[trials.one_each(result.defined)], 0.05, method="higher"))
    if most <= _MOST_STEPS:
        return list(range(1, most + 1))
    return sorted({round(k) for k in np.geomspace(1, most, _MOST_STEPS).tolist()})


def reliability(view: EvaluationView, scores: Scores) -> None:
    options = with_passes(scores)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        results = [result for result in choose("Trials pass by", options, "scores:pass") if result.n]
        if not results:
            return
        label = results[0].spec.label
        query = narrowing.query(view.evaluation.id) | unsteady_choice(label)
        navigation.link("Outputs", "Read the items that pass only sometimes", **query)
    unsteady = scores.dataset.trials.count(np.any(list(map(pass_only_sometimes, results)), axis=0))
    text.note(f"Of {plural(scores.dataset.item_count, 'item')}, {unsteady:,} pass in some trials and fail in others.")
    steps = {result.system: _steps(result) for result in results}
    shown = sorted({k for own in steps.values() for k in own})
    for column, (name, reading) in zip(st.columns(2, gap="large"), _READINGS.items(), strict=True):
        series: dict[str, list[float | None]] = {}
        for result in results:
            specs = [parse(f"{name}{k}") for k in shown if k <= steps[result.system][-1]]
            series[result.system] = [(over_trials(result, s).score or 0) * display().factor(s.scale) for s in specs]
        with column:
            chart = charts.lines(series, list(map(str, shown)), view.evaluation.systems, "K", f"{name}K: {reading}")
            charts.show(chart.update_yaxes(rangemode="tozero"), f"scores:{name}", f"{name}K against K")
