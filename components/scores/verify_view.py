"""The button that has the reference libraries recompute a page's scores."""

import streamlit as st

from scorelens.analysis.verifying import verify
from scorelens.metrics import verification
from scorelens.scoring import Scores

from ..shell import computed, text

_MOST_OUTPUTS = 300


def offer_to_verify(scores: Scores) -> None:
    def draw() -> None:
        about = f"The libraries recompute up to {_MOST_OUTPUTS} outputs. `scorelens score --verify` takes them all."
        if not st.button("Verify with the reference libraries", help=about):
            return
        with st.spinner("Recomputing"), text.refusals():
            found = verify(scores, _MOST_OUTPUTS)
            text.callout(
                "The libraries agree." if found.agrees else "A library differs.", "success" if found.agrees else "error"
            )
            text.notes(found.sentences)

    if any(verification.library_of(results[0].scorer) for results in scores.by_metric):
        computed.verify_with(draw)
