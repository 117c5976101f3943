"""Finding out who is rating: by a personal link, by the join link, or by name on the owner's own screen."""

from collections.abc import Callable
from typing import NoReturn

import streamlit as st

from scorelens.studies.study import Kind, Rater, Study
from scorelens.workspace import Workspace, evaluations, raters, studies
from scorelens.workspace.assignment import REVOKED
from scorelens.workspace.raters import CLOSED

from ..evaluate.view import nothing_saved, pick_evaluation
from ..shell import text, visitor
from ..shell.choices import choose
from ..shell.toolbar import header, remember


def _turn_away(message: str) -> NoReturn:
    text.callout(message, "warning")
    st.stop()


def _ask_name(start: Callable[[str], object]) -> NoReturn:
    with st.form("rater_name", width=420), text.refusals():
        name = st.text_input("Your name")
        if st.form_submit_button("Start rating", type="primary"):
            start(name)
            st.rerun()
    st.stop()


def linked_rater() -> tuple[Study, Rater]:
    """Neither the study's name nor anything else about it is shown, since a name may give the systems away."""
    workspace = Workspace.default()
    if "r" in st.query_params:
        rater = raters.by_token(workspace, st.query_params["r"])
        study = studies.find(workspace, rater.study_id) if rater else None
    else:
        study = studies.by_join_token(workspace, st.query_params["join"])
        rater = raters.by_browser(workspace, study.id, visitor.browser()) if study else None
    if study is None or (rater and rater.revoked):
        _turn_away(REVOKED)
    if study.closed:
        _turn_away(CLOSED)
    if rater is None:
        st.title("Rate some texts", anchor=False)
        text.plain(study.design.guidelines)
        _ask_name(lambda name: raters.join(workspace, study.id, name, visitor.browser()))
    return study, rater


def named_rater() -> tuple[Study, Rater]:
    workspace, toolbar = Workspace.default(), header("Rate")
    with toolbar:
        evaluation = pick_evaluation()
    if evaluation is None:
        nothing_saved()
    live = [
        s
        for s in studies.listed(workspace)
        if s.evaluation_id == evaluation.id and s.kind is Kind.LIVE and not s.closed
    ]
    chosen = st.query_params.get("rater")
    for study in live:
        for rater in raters.listed(workspace, study.id):
            if rater.id == chosen:
                toolbar.button("Change rater", on_click=st.query_params.pop, args=("rater", None))
                return study, rater

    def start(name: str) -> None:
        study = picked or studies.default_study(workspace, evaluation, evaluations.load(workspace, evaluation))
        st.query_params["rater"] = raters.named(workspace, study.id, name).id
        remember("study", study.id)

    st.write(
        "Rate outputs here, with the system hidden. The same name resumes where it stopped. For a team "
        "or a class, make links on the Studies page."
    )
    own = {f"{study.name} ({study.id[:4]})": study for study in live if not study.origin}
    picked = (
        choose("Study", {"Quick ratings: all outputs, the standard rubric": None} | own, "rate:study", width=420)
        if own
        else None
    )
    _ask_name(start)
