"""A select box that keeps its choice between pages."""

from collections.abc import Mapping
from functools import partial
from typing import TypeVar

import streamlit as st

from . import live

T = TypeVar("T")


def set_choice(key: str, name: str) -> None:
    """Make the select box that `choose` draws under this key show that option."""
    st.session_state.setdefault("picks", {})[key] = name


def choose(
    label: str, options: Mapping[str, T], key: str, index: int = 0, width: int = 260, labelled: bool = True
) -> T:
    """The options may still be arriving. It shows the one at `index` until the user picks another."""
    names, picks = list(options), st.session_state.setdefault("picks", {})
    name = picks[key] if picks.get(key) in options else names[min(index, len(names) - 1)]
    st.selectbox(
        label,
        names,
        names.index(name),
        width=width,
        label_visibility="visible" if labelled else "collapsed",
        **live.showing(key, name, partial(set_choice, key)),
    )
    return options[name]
