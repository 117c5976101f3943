"""Dialogs that stay open while scores and ratings arrive. In Streamlit, any redraw of the page closes a dialog."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec

import streamlit as st

P = ParamSpec("P")
_OPEN = "dialog_open"


def dialog(title: str, width: Literal["small", "large"] = "small") -> Callable[[Callable[P, None]], Callable[P, None]]:
    def decorate(draw: Callable[P, None]) -> Callable[P, None]:
        @wraps(draw)
        def opened(*args: P.args, **kwargs: P.kwargs) -> None:
            st.session_state[_OPEN] = True
            draw(*args, **kwargs)

        return st.dialog(title, width=width, on_dismiss="rerun")(opened)

    return decorate


def begin_page() -> None:
    st.session_state[_OPEN] = False


def redraw_unless_open() -> None:
    """For a fragment that polls. Closing the dialog redraws the page."""
    if not st.session_state.get(_OPEN):
        st.rerun()
