"""Exporting a study's ratings."""

from functools import partial

import streamlit as st

from scorelens.ratings import Ratings
from scorelens.reports.files import comments_frame, ratings_frame, record_frame, to_csv, votes_frame
from scorelens.reports.methods import Methods
from scorelens.studies.results import StudyRatings

from ..scores.exports import download
from ..shell import text
from ..shell.live import dialog


def _votes_csv(ratings: Ratings, dimension: str) -> str:
    return to_csv(votes_frame(ratings, dimension))


def _errors_csv(ratings: Ratings, dimension: str) -> str:
    return to_csv(ratings.errors(dimension))


def _own_forms(ratings: Ratings, key: object) -> None:
    for number, name in enumerate(ratings.dimensions):
        summary, ending = ratings.kind(name).summary, f"-{number + 1}.csv"
        if summary in ("ranking", "penalty"):
            text.note(f"This has a row for each {'vote' if summary == 'ranking' else 'marked error'} on {name}.")
        if summary == "ranking":
            download("Votes", f"votes{ending}", key, partial(_votes_csv, ratings, name))
        elif summary == "penalty":
            download("Errors", f"errors{ending}", key, partial(_errors_csv, ratings, name))


@dialog("Export", width="large")
def _export(rated: StudyRatings) -> None:
    key = [rated.ratings.fingerprint, len(rated.record), len(rated.study.design.history)]
    files, prose = st.tabs(["Files", "Methods"])
    with files:
        if not rated.ratings.frame.empty:
            st.caption("These are the ratings that count, in the form that `scorelens agreement` reads.")
            download("Ratings", "ratings.csv", key, lambda: to_csv(ratings_frame(rated.ratings)))
        if rated.ratings.comments:
            st.caption("This has every note and label, whether or not it counts for a rate.")
            download("Notes and labels", "notes.csv", key, lambda: to_csv(comments_frame(rated.ratings)))
        _own_forms(rated.ratings, key)
        st.caption("The full record adds revisions, comments, times, checks, “cannot judge” and excluded raters.")
        download("Full record", "record.csv", key, lambda: to_csv(record_frame(rated.record, rated.ratings)))
    if rated.ratings.frame.empty:
        return
    with prose:
        methods = Methods(None, rated.design, rated.ratings)
        st.code(methods.paragraph, language=None, wrap_lines=True)
        st.code(methods.bibtex, language=None, height=200)


def export_button(rated: StudyRatings) -> None:
    if st.button("Export", icon=":material/download:"):
        _export(rated)
