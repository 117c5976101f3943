"""How does each system do on each metric?"""

import streamlit as st

from components.evaluate import score_views
from components.evaluate.view import chosen_evaluation, evaluation_view
from components.scores import exports, scoring
from components.shell.toolbar import header

toolbar, notices, answer = header("Scores"), st.container(), st.container()
with notices:
    evaluation = chosen_evaluation(toolbar)
with answer:
    drawn = score_views.last_table(evaluation)
with notices:
    view = evaluation_view(toolbar, evaluation)
found = scoring.score(view.dataset, view.specs)
with answer:
    score_views.present_table(view, found, drawn)
scoring.status(found, view.choose_metrics)

if found.scores.by_metric:
    with view.toolbar:
        exports.export_button(view.evaluation.name, found.scores, view.evaluation.systems)
    score_views.closer_look(view, found.scores)
    score_views.small_print(found.scores)
