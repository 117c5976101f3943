"""How does each system do on each metric?"""

import streamlit as st

from components import exports, score_views, scoring
from components.workspace import header, workspace

space = workspace(header("Scores"))
found = scoring.score(space.dataset, space.specs)
with st.container():
    if found.scores.by_metric:
        score_views.table(space, found.scores)
scoring.status(found, space.choose_metrics)

if found.scores.by_metric:
    with space.toolbar:
        exports.export_button(space.evaluation.name, found.scores, space.evaluation.systems)
    score_views.closer_look(space, found.scores)
    score_views.small_print(found.scores)
