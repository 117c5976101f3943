"""The rater's card, inside the app. It is the code behind a rater's link, and talks to the same endpoint."""

import streamlit as st

from scorelens.studies.study import Rater

from ..shell import visitor

_component = st.components.v2.component(
    "rating_card",
    html='<link rel="stylesheet" href="rate/card.css"><div class="rating"></div>',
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


def rating_card(rater: Rater) -> None:
    _component(key=f"card:{rater.id}", data={"query": f"?rater={rater.id}", "browser": visitor.tab_name()})
