"""Is B really better than A, where, and may it ship?"""

import streamlit as st

from components.evaluate import compare_views, group_views
from components.evaluate.decision_view import decision_view
from components.evaluate.rule_editor import edit_rule
from components.evaluate.view import evaluation_view, example_buttons
from components.ratings import study_picker
from components.scores import exports, scoring
from components.scores.metric_picker import display
from components.shell import text
from components.shell.choices import choose
from components.shell.toolbar import header
from scorelens.analysis import comparison
from scorelens.analysis.measure import Measure
from scorelens.analysis.verdict import compare_systems

view = evaluation_view(header("Compare"))
if len(view.dataset.systems) < 2:
    text.callout("A comparison needs two systems. Add one to this evaluation on the Data page, or open an example.")
    example_buttons()
    st.stop()

if rule := view.evaluation.rule:
    decision_view(view, rule)
    st.divider()
with view.toolbar:
    tag = group_views.group_picker(view.dataset)
group_views.warn_of_mixed_languages(view.dataset, tag)
found = scoring.score(view.dataset, view.specs, by=tag)
answer, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    metric_slot, baseline_slot = st.container(width=260), st.container(width=260)
    rated = study_picker.ratings_of(view)
    test, seed = compare_views.test_settings()
ratings = rated.ratings if rated else None
measures = [measure for measure in comparison.measures(found.scores, ratings) if len(measure.systems) > 1]

if measures:
    with metric_slot:
        testable_first = sorted(measures, key=lambda m: not m.additive or m.scale.higher_is_better is None)
        measure = choose("Compare on", {measure.label: measure for measure in testable_first}, "compare:metric")
    with baseline_slot:
        baseline = choose(
            "Against", {"All pairs": None} | {system: system for system in measure.systems}, "compare:baseline"
        )
    with st.spinner("Resampling"):
        verdict = compare_systems(measure, baseline, test, seed)
        grouped = compare_views.of_one_measure(found.scores, verdict, ratings, baseline, test, seed)
    with answer:
        if sentence := grouped.sentence(verdict, display().factor(measure.scale)):
            text.lead(sentence)
        if notice := comparison.disagreement(measures):
            text.callout(notice, "warning")
    with view.toolbar:
        if st.button("Change the rule" if rule else "May it ship?", icon=":material/rule:"):
            edit_rule(view, found.scores.specs, measures, rated.study.id if rated else None)
        exports.export_button(view.evaluation.name, found.scores, view.evaluation.systems, rated, baseline, test, seed)
    if grouped.groups:
        group_views.tests_by_group(grouped)
    compare_views.ranking(verdict, baseline, view.evaluation.systems)
    results = next((list(results) for results in found.scores.by_metric if Measure.of_results(results) is measure), [])
    compare_views.head_to_head(view, verdict, results)
scoring.status(found, view.choose_metrics)
