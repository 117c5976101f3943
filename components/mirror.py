"""Widgets that show a value kept elsewhere, and write to it in their callback."""

from collections.abc import Mapping
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def key_showing(name: str, value: object) -> str:
    """The key for a widget whose default is `value`. It changes when the value was changed other than by the widget.

    Setting the widget through session state is not safe while a fragment polls: a poll already on its way carries
    the old value, and a widget that the browser draws late starts from its default. Either comes back as an edit.
    """
    generations = st.session_state.setdefault("generations", {})
    if st.session_state.get(f"{name}:{generations.setdefault(name, 0)}", value) != value:
        generations[name] += 1
    return f"{name}:{generations[name]}"


def set_choice(key: str, name: str) -> None:
    """Make the select box that `choose` draws under this key show that option."""
    st.session_state.setdefault("picks", {})[key] = name


def choose(
    label: str, options: Mapping[str, T], key: str, index: int = 0, width: int = 260, labelled: bool = True
) -> T:
    """A select box over named things, which may still be arriving. It shows the one at `index` until the user
    picks another, and keeps that choice between pages."""
    names, picks = list(options), st.session_state.setdefault("picks", {})
    name = picks[key] if picks.get(key) in options else names[min(index, len(names) - 1)]
    widget = key_showing(key, name)
    st.selectbox(
        label,
        names,
        names.index(name),
        key=widget,
        width=width,
        label_visibility="visible" if labelled else "collapsed",
        on_change=lambda: set_choice(key, st.session_state[widget]),
    )
    return options[name]
