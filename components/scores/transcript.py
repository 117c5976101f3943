"""A conversation on a page. The script that draws it is the one on a rater's card."""

import streamlit as st

from scorelens.metrics import SYSTEM, Turns, digest, is_error
from scorelens.wording import plural

from ..shell import text

_MOST_CHARACTERS = 100_000  # of one turn

_view = st.components.v2.component(
    "conversation",
    html='<link rel="stylesheet" href="rate/conversation.css"><div class="holder"></div>',
    css=".conversation { max-height: var(--height); overflow-y: auto; }",
    js="""
        export default function ({ data, parentElement }) {
          const holder = parentElement.querySelector(".holder")
          holder.reader ??= import(new URL("rate/reader.js", location.href)).then(({ mount }) => mount(holder))
          holder.reader.then((reader) => reader.open(data))
          return () => holder.reader.then((reader) => holder.isConnected || reader.unmount())
        }
    """,
)


def _cut(said: str) -> str:
    more = len(said) - _MOST_CHARACTERS
    return f"{said[:_MOST_CHARACTERS]}\n\n(And {more:,} more characters.)" if more > 0 else said


def transcript(turns: Turns, label: str, key: str, sought: str = "", height: int = 440, is_main: bool = False) -> None:
    """The one that `is_main` follows the arrow keys, and a review can point at its turns."""
    shown = [turn._replace(text=_cut(turn.text), failed=is_error(turn)) for turn in turns]
    data = {"turns": shown, "label": label, "sought": sought, "height": height, "content": digest([shown, sought])}
    spoken = sum(turn.speaker != SYSTEM for turn in turns)
    text.note(f"The conversation has {plural(spoken, 'turn')}." + (" Scroll in it, or use ↑ and ↓." if is_main else ""))
    _view(key=f"{key}:conversation", data=data | {"is_main": is_main})
