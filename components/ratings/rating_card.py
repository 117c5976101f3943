"""The rater's card, inside the app. It is the code behind a rater's link."""

import msgspec
import streamlit as st

from scorelens.metrics import Dataset
from scorelens.studies.cards import blank_card
from scorelens.studies.design import Design
from scorelens.studies.plan import plan
from scorelens.studies.study import Rater
from scorelens.workspace.steps import Screen

from ..shell import visitor

_HTML = '<link rel="stylesheet" href="rate/card.css"><div class="rating"></div>'
_card = st.components.v2.component(
    "rating_card",
    html=_HTML,
    js="""
        export default function ({ data, parentElement }) {
          const root = parentElement.querySelector(".rating")
          const mounted = (root.mounted ??= import(new URL("rate/rating.js", location.href)).then(
            ({ mount }) => mount(root, data.query, data.browser),
          ))
          return () => mounted.then((unmount) => unmount())
        }
    """,
)
_preview = st.components.v2.component(
    "rating_preview",
    html=_HTML,
    css=".keys { display: none; }",
    js="""
        export default function ({ data, parentElement }) {
          import(new URL("rate/rating.js", location.href)).then(
            ({ preview }) => preview(parentElement.querySelector(".rating"), data),
          )
        }
    """,
)


def rating_card(rater: Rater) -> None:
    _card(key=f"card:{rater.id}", data={"query": f"?rater={rater.id}", "browser": visitor.tab_name()})


def preview(dataset: Dataset, design: Design) -> None:
    """The first card of the study that this would be. Nothing is stored."""
    planned = plan(dataset, design)
    card = blank_card(design, dataset, {str(k): output for k, output in enumerate(planned) if output.task == 0}, "")
    cards = len({output.task for output in planned})
    screen = Screen(
        design.guidelines, "", "", design.rubric, card, min(cards, (design.goal and design.goal.budget) or cards)
    )
    _preview(key="preview", data=msgspec.to_builtins(screen))
