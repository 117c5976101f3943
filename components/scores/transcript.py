"""A conversation on a page. The script that draws it is the one on a rater's card."""

import streamlit as st

from scorelens.metrics import Turns, digest, is_error

_MOST_CHARACTERS = 100_000  # of one turn

_view = st.components.v2.component(
    "conversation",
    html='<link rel="stylesheet" href="rate/conversation.css"><div class="holder"></div>',
    css=".conversation { max-height: var(--height); overflow-y: auto; }",
    js="""
        export default function ({ data, parentElement }) {
          const holder = parentElement.querySelector(".holder")
          holder.wanted = data
          import(new URL("rate/conversation.js", location.href)).then(({ conversationView }) => {
            const { turns, label, sought, height, content } = holder.wanted
            if (holder.content === content) return // so that the reader's place and open folds stay
            holder.content = content
            holder.style.setProperty("--height", `${height}px`)
            holder.replaceChildren(conversationView(turns, label, sought))
            const found = holder.querySelector("mark")
            if (found) holder.firstChild.scrollTop += found.getBoundingClientRect().top -
            holder.getBoundingClientRect().top - 80 })
        }
    """,
)


def _cut(text: str) -> str:
    more = len(text) - _MOST_CHARACTERS
    return f"{text[:_MOST_CHARACTERS]}\n\n(And {more:,} more characters.)" if more > 0 else text


def transcript(turns: Turns, label: str, key: str, sought: str = "", height: int = 440) -> None:
    shown = [turn._replace(text=_cut(turn.text), failed=is_error(turn)) for turn in turns]
    data = {"turns": shown, "label": label, "sought": sought, "height": height, "content": digest([shown, sought])}
    _view(key=f"{key}:conversation", data=data)
