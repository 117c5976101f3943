"""The parts of the Scores page."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from scorelens.analysis.measure import Measure
from scorelens.reports import figures
from scorelens.reports.grid import Grid, score_grid, signatures
from scorelens.scoring import Result, Scores

from . import charts, memo, text
from .metric_picker import display
from .workspace import Workspace, choose

_UNSCALED = frozenset(
    [
        "edits",
        "tokens",
        "claims",
        "supported_claims",
        "brevity_penalty",
        "candidate_length",
        "reference_length",
        "bits_per_byte",
    ]
)


def _sentence(measures: Sequence[Measure]) -> str | None:
    decided = [measure for measure in measures if measure.best]
    for system, wins in Counter(system for measure in decided for system in measure.best).most_common(1):
        share = (
            decided[0].label
            if len(decided) == 1
            else f"all {wins} metrics"
            if wins == len(decided)
            else f"{wins} of {len(decided)} metrics"
        )
        return f"{system} scores best on {share}."
    return None


def table(space: Workspace, scores: Scores) -> None:
    measures = memo.measures(scores)
    if sentence := _sentence(measures):
        text.lead(sentence)
    intervals = [measure.intervals() for measure in measures]
    text.grid(score_grid(scores.dataset.systems, measures, display(), intervals))
    spans = " The small figures are 95% intervals: the range a score could take on other rows like these." * any(
        map(any, intervals)
    )
    text.note(f"{space.extent}. ★ is the best, and ↓ means lower is better.{spans}")


def _details(results: Sequence[Result]) -> None:
    factor = display().factor(results[0].spec.scale)
    rows = []
    for result in results:
        row: dict[str, object] = {"System": result.system, "Rows": f"{result.n:,}"}
        for name, value in result.details.items():
            if name == "precisions" and isinstance(value, list):
                row |= {f"{n}-gram precision": p * factor for n, p in enumerate(value, 1)}
            elif not isinstance(value, list):
                shown = value if value is None or name in _UNSCALED else value * factor
                whole = shown is not None and shown > 99 and name in _UNSCALED
                row[name.replace("_", " ").capitalize()] = (
                    f"{shown:,.0f}" if whole else f"{shown:.3f}" if name == "brevity_penalty" else shown
                )
        rows.append(row)
    header = list(dict.fromkeys(name for row in rows for name in row))
    if len(header) > 2:
        text.grid(
            Grid.plain(header, [[row.get(name) for name in header] for row in rows], digits=2 if factor == 1 else 4)
        )


def closer_look(space: Workspace, scores: Scores) -> None:
    """One metric's chart, distribution and parts."""
    defined = {
        results[0].spec.label: results for results in scores.by_metric if any(r.score is not None for r in results)
    }
    if not defined:
        return
    results = choose("A closer look at", defined, "scores:metric")
    measure, systems = memo.measure(results), space.evaluation.systems
    text.note(results[0].spec.metric.summary)
    left, right = st.columns(2, gap="large")
    with left:
        charts.show(
            figures.score_chart(measure, measure.intervals(), systems, display()), "scores:chart", "Each system's score"
        )
    with right:
        charts.show(
            charts.distribution(measure, systems, display()), "scores:spread", "The spread of each system's row scores"
        )
    _details(results)


def small_print(scores: Scores) -> None:
    if notes := [*scores.dataset.notes, *scores.notes]:
        with st.expander(
            f"Notes on these scores ({len(notes)})",
            icon=":material/info:",
            expanded=len(notes) < 3 and bool(scores.notes),
        ):
            text.notes(notes)
    with st.expander("Signatures: the settings to report with each number"):
        st.code("\n".join(signatures(memo.measures(scores))), language=None, wrap_lines=True)
