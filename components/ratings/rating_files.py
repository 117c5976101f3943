"""Importing ratings from another tool, and exporting a study's."""

from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st

from scorelens import inputs
from scorelens.inputs.rating_columns import LAYOUTS, guess_layout, guess_ratings
from scorelens.inputs.ratings import WordOrderNeededError, read_ratings
from scorelens.inputs.scales import parse_bounds
from scorelens.metrics import digest
from scorelens.ratings import Ratings
from scorelens.reports.files import ratings_frame, record_frame, to_csv, votes_frame
from scorelens.reports.methods import Methods
from scorelens.studies.results import StudyRatings
from scorelens.wording import listing
from scorelens.workspace import evaluations
from scorelens.workspace.importing import Outcome, import_ratings

from ..intake import forms, reading_options
from ..intake.role_editor import chosen_roles, role_editor
from ..scores.exports import download
from ..shell import hints, text, visitor
from ..shell.live import dialog
from ..shell.toolbar import remember


def _read(source: inputs.Source, key: str) -> Ratings | None:
    with reading_options.panel():
        files = st.container()
        scale = st.text_input("Whole scale", placeholder="As used, or e.g. 1-5", width=300)
    (table,) = reading_options.read_tables([source], inputs.RATING_ROLES, key, files)
    mapped = guess_ratings(table, chosen_roles(table, key))
    if not mapped.columns("detail") or not table.tool:  # those columns are the format's, not the file's
        role_editor([mapped], inputs.RATING_ROLES, key)
    layout = guess_layout(mapped)
    if not mapped.columns("rater"):
        layout = st.radio(
            "The rating columns are",
            list(LAYOUTS),
            list(LAYOUTS).index(layout) if layout else None,
            format_func=LAYOUTS.__getitem__,
            horizontal=True,
        )
    try:
        return read_ratings(mapped, layout, bounds=parse_bounds(scale))
    except WordOrderNeededError as needed:
        order = st.multiselect(
            "These ratings are words. Pick them all, from worst to best",
            needed.words[:50],
            accept_new_options=True,
            filter_mode="prefix",
            select_all=False,
        )
        return read_ratings(mapped, layout, order) if set(order) >= set(needed.words) else None


def _with_chosen_directions(ratings: Ratings, key: str) -> Ratings:
    if not (free := [name for name in ratings.dimensions if not ratings.kind(name).has_fixed_direction]):
        return ratings
    as_read = [name for name in free if name in ratings.lower_is_better]
    chosen = st.multiselect(
        "Lower is better on",
        free,
        as_read,
        placeholder="None: higher is better",
        help="Choose what counts a fault, such as errors. On a yes-or-no question, no is the lower answer.",
        select_all=False,
        key=f"{key}:lower:{digest([free, as_read])}",
        width=400,
    )
    return ratings.with_lower_better_on((ratings.lower_is_better - set(free)) | set(chosen))


def _preview(ratings: Ratings) -> pd.DataFrame:
    if ratings.kind(first := ratings.dimensions[0]).is_about_a_pair:
        return votes_frame(ratings, first).head(50)
    frame = ratings_frame(ratings).head(50)
    return frame[[column for column in frame if column in ("id", "system", "rater", *ratings.dimensions)]]


@dialog("Import ratings", width="large")
def _import() -> None:
    workspace, key = visitor.workspace(), forms.fresh_key("import")
    sources = forms.uploads(
        "A table with id, rater, system if there are several, and a column per dimension; or a column per rater. Or "
        "votes on pairs, MQM errors, or the export of a form, Mechanical Turk or Label Studio",
        f"{key}:file",
        several=False,
    )
    with text.refusals():
        if not sources or (ratings := _read(sources[0], key)) is None:
            return
        text.lead(inputs.ratings_summary(ratings))
        notes_slot = st.container()
        st.dataframe(
            _preview(ratings),
            hide_index=True,
            height=180,
            alt="The first ratings as they were read",
        )
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            ratings = _with_chosen_directions(ratings, key)
            if st.toggle("A model gave these ratings", ratings.by_model, help="To check it against people's ratings."):
                ratings = ratings.as_a_models()
        with notes_slot:
            scales = listing([f"{name} ({ratings.scale_text(name)})" for name in ratings.scales], 8)
            text.notes([f"Scales: {scales}.", *map(hints.for_page, ratings.all_notes)])
        saved = {evaluation.id: evaluation for evaluation in evaluations.listed(workspace)}
        fitting = [e.id for e in saved.values() if set(ratings.systems) & set(e.systems)]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", PurePath(sources[0].name).stem, key=f"import:name:{digest(sources[0].name)}")
            choices = [*fitting, "", *(other for other in saved if other not in fitting)]
            chosen = st.selectbox(
                "They rate the outputs of",
                choices,
                format_func=lambda choice: saved[choice].name if choice else "No saved evaluation",
                help="Needed to see which metric agrees with the ratings.",
            )
            confirmed = st.button("Import", type="primary")
        if confirmed:
            study, outcome = import_ratings(
                workspace, name, ratings, evaluations.load(workspace, saved[chosen]) if chosen else None, chosen or None
            )
            remember("study", study.id)
            if outcome is Outcome.NEW:
                st.rerun()
            changed = (
                "Their scale is now the one given here." if outcome is Outcome.RESCALED else "Nothing was changed."
            )
            text.callout(f"These ratings are already here, as {study.title}. {changed}")


def import_button() -> None:
    if st.button("Import ratings", icon=":material/upload:"):
        forms.start_afresh("import")
        _import()


@dialog("Methods", width="large")
def _methods(rated: StudyRatings) -> None:
    methods = Methods(None, rated.design, rated.ratings)
    st.code(methods.paragraph, language=None, wrap_lines=True)
    st.code(methods.bibtex, language=None, height=200)


def _votes_csv(ratings: Ratings, dimension: str) -> str:
    return to_csv(votes_frame(ratings, dimension))


def _errors_csv(ratings: Ratings, dimension: str) -> str:
    return to_csv(ratings.errors(dimension))


def _own_forms(ratings: Ratings, key: object) -> None:
    for number, name in enumerate(ratings.dimensions):
        summary, ending = ratings.kind(name).summary, f"-{number + 1}.csv"
        if summary in ("ranking", "penalty"):
            text.note(f"{name}, with a row for each {'vote' if summary == 'ranking' else 'marked error'}.")
        if summary == "ranking":
            download("Votes", f"votes{ending}", key, partial(_votes_csv, ratings, name))
        elif summary == "penalty":
            download("Errors", f"errors{ending}", key, partial(_errors_csv, ratings, name))


def ratings_menu(rated: StudyRatings) -> None:
    if st.button("Methods", icon=":material/description:"):
        _methods(rated)
    key = [rated.ratings.fingerprint, len(rated.record)]
    with st.popover("Ratings CSV", icon=":material/download:"):
        st.caption("The ratings that count, in the form that `scorelens agreement` reads.")
        download("Ratings", "ratings.csv", key, lambda: to_csv(ratings_frame(rated.ratings)))
        _own_forms(rated.ratings, key)
        st.caption("Everything: revisions, comments, times, checks, “cannot judge” and excluded raters.")
        download("Full record", "record.csv", key, lambda: to_csv(record_frame(rated.record, rated.ratings)))
