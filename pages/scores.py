"""How does each system do on each metric?"""

import streamlit as st

from components.evaluate import score_views
from components.evaluate.view import evaluation_view
from components.scores import exports, scoring
from components.shell.toolbar import header

view = evaluation_view(header("Scores"))
found = scoring.score(view.dataset, view.specs)
with st.container():
    if found.scores.by_metric:
        score_views.table(view, found.scores)
scoring.status(found, view.choose_metrics)

if found.scores.by_metric:
    with view.toolbar:
        exports.export_button(view.evaluation.name, found.scores, view.evaluation.systems)
    score_views.closer_look(view, found.scores)
    score_views.small_print(found.scores)
