"""Each label's rate for each system."""

from urllib.parse import urlencode

import streamlit as st

from scorelens.analysis.ratings.summary import RatingSummary
from scorelens.reports.rating_grids import label_grid
from scorelens.wording import listing

from ..evaluate.output_filters import label_query
from ..shell import computed, text


def label_table(summary: RatingSummary, evaluation_id: str | None) -> None:
    """With an evaluation, each label's name leads to its examples there."""

    def link(name: str) -> str:
        has_examples = evaluation_id and any(name in comment.labels for comment in summary.counted.comments)
        return f"segments?{urlencode({'e': evaluation_id, **label_query(name)})}" if has_examples else ""

    with st.container(key="label_table"):
        text.grid(label_grid(summary, link))
    key = "Under each rate are its 95% interval and the number of items behind it."
    text.note(f"{key} Click a label to read its examples." if evaluation_id else key)
    if late := [f"{one.label.name} ({one.unknown:,})" for one in summary.labels if one.unknown]:
        text.note(
            "Some outputs were labelled before these labels existed, so their rates leave them out: "
            f"{listing(late, 6)}."
        )
    computed.notes(f"{one.title}: {one.label.description}" for one in summary.labels if one.label.description)
    computed.method(
        "A label's rate is the share of outputs that have it, with Wilson's interval. If several people labelled an "
        "output, it counts by the share of them that gave it the label."
    )
