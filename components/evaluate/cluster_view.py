"""Saying that items are resampled in clusters, or offering it."""

import streamlit as st

from scorelens.analysis.inference.clusters import likely_cluster, tag_notes, trial_notes
from scorelens.metrics import Dataset

from ..shell import hints, text
from . import narrowing


def clusters(evaluation_id: str, dataset: Dataset, tag: str | None) -> None:
    for note in trial_notes(dataset):
        text.note(note)
    for note in tag_notes(dataset, tag):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.note(hints.without_flags(note), width="content")
            if not tag:
                choice = (evaluation_id, likely_cluster(dataset))
                st.button("Resample them together", on_click=narrowing.use_clusters, args=choice, size="small")
