"""Did retrieval find it, and did the answer stay faithful?"""

import streamlit as st

from components import exports, rag_views, score_views, scoring, text
from components.workspace import example_buttons, header, workspace
from scorelens.storage import Database, evaluations

toolbar = header("RAG")
space = workspace(toolbar) if evaluations.listed(Database.default()) else None
if space is None or not rag_views.is_rag(space.dataset):
    text.callout(
        "Load a log of retrieval-augmented generation (RAG) to see whether retrieval or generation is at fault."
    )
    rag_views.load_log()
    example_buttons(["RAG"])
    st.stop()

found = scoring.score(space.dataset, rag_views.specs(space))
with st.container():
    diagnosis = rag_views.fault_summary(found.scores) if found.scores.by_metric else None
scoring.status(found, space.choose_metrics)

if diagnosis:
    with toolbar:
        exports.export_button(space.evaluation.name, found.scores, space.evaluation.systems)
    judged = {"ranking", "relevant"} <= space.dataset.given
    questions, scores, *curves = st.tabs(
        ["Questions", "Scores", *["Curves over K"] * judged], on_change="rerun", key=f"rag:views:{judged}"
    )
    if questions.open:
        with questions:
            rag_views.questions(found.scores, diagnosis)
    if scores.open:
        with scores:
            score_views.table(space, found.scores)
            score_views.small_print(found.scores)
    if curves and curves[0].open:
        with curves[0]:
            rag_views.curves(space)

with st.expander("Load another log"):
    rag_views.load_log()
