"""A study's settings for raters from a platform such as Prolific."""

import pandas as pd
import streamlit as st

from scorelens.studies.recruiting import PROLIFIC_PARAMETER, Practice, Recruiting
from scorelens.studies.study import Study
from scorelens.workspace import studies

from ..shell import text, visitor


def _practice(study: Study) -> tuple[Practice, ...]:
    outputs = ["Output A", "Output B"] if study.design.has_pairs else ["Output"]
    rows = [(card.source, *card.outputs, card.feedback) for card in study.design.recruiting.practice]
    st.caption("Practice cards come first. Their answers are not stored, and the feedback is shown after each.")
    edited = st.data_editor(
        pd.DataFrame(rows, columns=["Source (optional)", *outputs, "Feedback"], dtype="string"),
        num_rows="dynamic",
        hide_index=True,
        key=f"practice:{study.id}:{len(rows)}",
    )
    filled = (row for row in edited.fillna("").itertuples(index=False) if any(row))
    return tuple(Practice(tuple(texts), feedback, source) for source, *texts, feedback in filled)


def paid_raters(study: Study) -> None:
    now = study.design.recruiting
    with st.form(f"paid:{study.id}", border=False):
        left, right = st.columns(2, gap="large")
        with left:
            parameter = st.text_input(
                "Participant id in the link",
                now.id_parameter,
                placeholder=PROLIFIC_PARAMETER,
                help=f"The name of the link's parameter: {PROLIFIC_PARAMETER} on Prolific. Raters then type no name.",
            )
            with st.container(horizontal=True):
                cards = st.number_input("Cards per rater", 1, value=now.cards_per_rater, placeholder="No limit")
                places = st.number_input("Raters who may join", 1, value=now.max_raters, placeholder="No limit")
            consent = st.text_area("Consent text", now.consent, height=120)
        with right:
            completed = st.text_input("Completion code or link", now.completed)
            with st.container(horizontal=True):
                failed = st.text_input("Code or link after failed checks", now.failed)
                allowed = st.number_input("Failures allowed", 0, value=now.allowed_failures, width=140)
            declined = st.text_input("Code or link without consent", now.declined)
        practice = _practice(study)
        if st.form_submit_button("Save these settings"):
            endings = (completed.strip(), failed.strip(), declined.strip())
            with text.refusals():
                recruiting = Recruiting(parameter.strip(), consent.strip(), practice, cards, places, *endings, allowed)
                studies.set_recruiting(visitor.workspace(), study.id, recruiting)
                st.rerun()
