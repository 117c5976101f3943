"""What do these few texts score on every metric, and why? Nothing here is stored."""

import streamlit as st

from components import scene_editor, scene_view, scoring, text
from components.breakdown import breakdown
from components.metric_picker import metric_picker

scene = scene_editor.current_scene()
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    st.title("Playground", anchor=False)
    scene_editor.scenario_picker(scene)
    scene_editor.link_button(scene)

left, right = st.columns([2, 3], gap="large")
with left, st.container(gap="xsmall"):
    scene_editor.point(scene)
    scene_editor.texts(scene)

with right, text.refusals():
    found = None
    specs = scene_view.specs_of(scene)
    with toolbar:
        metric_picker(scene.dataset(), specs, scene_editor.choose_metrics)
    found = scoring.score(scene.dataset(), specs, quick=True)
    scene_editor.change_buttons(scene)
    with st.container():
        if scene.before:
            scene_view.noticed(found.scores, scene.names[scene.focus])
        if "references" not in scene.dataset().given:
            text.callout("Type a reference to see the metrics that compare with one.")
    scene_view.score_table(found.scores, scene.names)
    scoring.status(found, scene_editor.choose_metrics)

if found and found.scores.by_metric:
    breakdown(scene_editor.explained_result(scene, found.scores), 0, "playground")
    if "references" in scene.dataset().given:
        different = st.expander("Why is my number different?", on_change="rerun", key="conventions")
        if different.open:
            with different:
                scene_view.conventions(scene)
scene_editor.update_address()
