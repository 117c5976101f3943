"""Is B really better than A, and where?"""

import streamlit as st

from components import compare_views, exports, memo, scoring, study_picker, text
from components.metric_picker import display
from components.mirror import choose
from components.workspace import example_buttons, header, workspace
from scorelens.analysis.comparison import disagreement

space = workspace(header("Compare"))
if len(space.dataset.systems) < 2:
    text.callout("A comparison needs two systems. Add one to this evaluation on the Data page, or open an example.")
    example_buttons()
    st.stop()

found = scoring.score(space.dataset, space.specs)
answer, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    metric_slot, baseline_slot = st.container(width=260), st.container(width=260)
    rated = study_picker.ratings_of(space)
    test, seed = compare_views.test_settings()
people = memo.human_measures(rated.ratings, space.dataset) if rated else []
measures = [measure for measure in (*memo.measures(found.scores), *people) if len(measure.systems) > 1]

if measures:
    with metric_slot:
        measure = choose("Compare on", {measure.label: measure for measure in measures}, "compare:metric")
    with baseline_slot:
        baseline = choose(
            "Against", {"All pairs": None} | {system: system for system in measure.systems}, "compare:baseline"
        )
    with st.spinner("Resampling"):
        verdict = memo.weigh(measure, baseline, test, seed)
    with answer:
        if pair := verdict.leading_pair:
            text.lead(verdict.sentence(pair, display().factor(measure.scale)))
        if notice := disagreement(measures):
            text.callout(notice, "warning")
    with space.toolbar:
        exports.export_button(
            space.evaluation.name, found.scores, space.evaluation.systems, rated, baseline, test, seed
        )
    compare_views.ranking(verdict, baseline, space.evaluation.systems)
    results = next((list(results) for results in found.scores.by_metric if memo.measure(results) is measure), [])
    compare_views.head_to_head(space, verdict, results)
scoring.status(found, space.choose_metrics)
