"""Saving evaluations, and the list of saved ones."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath

import streamlit as st

from scorelens import inputs
from scorelens.metrics import Dataset, digest
from scorelens.storage import Database, evaluations
from scorelens.storage.evaluations import Evaluation
from scorelens.studies import store
from scorelens.wording import listing, plural

from . import intake, navigation, text
from .preview import preview
from .redraws import dialog
from .workspace import remember


def _suggested_name(sources: Sequence[inputs.Source]) -> str:
    stems = [PurePath(source.name).stem for source in sources]
    shared = ".".join(part for part in stems[0].split(".") if all(part in stem.split(".") for stem in stems))
    return (shared if len(shared) > 3 else "Pasted lines" if sources[0].lines else stems[0])[:200]


def save_form(dataset: Dataset, sources: Sequence[inputs.Source], destination: str, key: str) -> None:
    """The preview, then the button that saves the Dataset and opens it on another page."""
    preview(dataset)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suggestion = _suggested_name(sources)
        name = st.text_input("Name", suggestion, key=f"{key}:name:{digest(suggestion)}", width=360)
        save = st.button("Save and score", type="primary", key=f"{key}:save")
    if save:
        remember("e", saved := evaluations.save(Database.default(), name, dataset))
        st.session_state["intake_round"] = st.session_state.get("intake_round", 0) + 1
        navigation.go(destination, e=saved)


def fresh_key(name: str) -> str:
    """Changes after each save, which empties the form."""
    return f"{name}:{st.session_state.get('intake_round', 0)}"


def new_evaluation(destination: str, lines: bool = True) -> None:
    key = fresh_key("new")
    if sources := intake.gather(key, lines):
        with text.refusals():
            if dataset := intake.read(sources, key):
                save_form(dataset, sources, destination, key)


@dialog("Add a system", width="large")
def _add_system(evaluation: Evaluation) -> None:
    db, key = Database.default(), f"add:{evaluation.id}:{evaluation.revision}"
    st.caption("Outputs join by id, or line by line. The other systems keep their scores.")
    if sources := intake.uploads(intake.FORMATS, key):
        with text.refusals():
            if dataset := intake.read(sources, key, evaluations.load(db, evaluation)):
                preview(dataset)
                if st.button("Add", type="primary"):
                    evaluations.replace_data(db, evaluation, dataset)
                    st.rerun()


@dialog("Rename")
def _rename(evaluation: Evaluation) -> None:
    with st.form("rename", border=False), text.refusals():
        name = st.text_input("New name", evaluation.name)
        if st.form_submit_button("Rename", type="primary"):
            evaluations.rename(Database.default(), evaluation.id, name)
            st.rerun()


@dialog("Delete this evaluation?")
def _delete(evaluation: Evaluation) -> None:
    studies = sum(study.evaluation_id == evaluation.id for study in store.listed(Database.default()))
    text.plain(
        f"{evaluation.name} will be gone for good." + " Its studies keep their texts and ratings." * bool(studies)
    )
    if st.button("Delete for good", type="primary"):
        evaluations.delete(Database.default(), evaluation.id)
        st.rerun()


def saved_evaluations(page_size: int = 10) -> None:
    saved = evaluations.listed(Database.default())
    if not saved:
        st.caption("Nothing is saved yet.")
    page = st.pagination(-(-len(saved) // page_size), key="saved_page") if len(saved) > page_size else 1
    for evaluation in saved[(page - 1) * page_size : page * page_size]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                text.plain(evaluation.name)
                text.note(
                    f"{plural(evaluation.items, 'item')} · {listing(evaluation.systems, 4)} · "
                    f"{datetime.fromtimestamp(evaluation.created):%d %b %Y}"
                )
            if st.button("Open", key=f"open:{evaluation.id}"):
                remember("e", evaluation.id)
                navigation.go("Scores", e=evaluation.id)
            for label, ask in (("Add a system", _add_system), ("Rename", _rename), ("Delete", _delete)):
                if st.button(label, key=f"{label}:{evaluation.id}", type="tertiary"):
                    ask(evaluation)
