"""Redrawing a page when scores or ratings arrive, without closing its dialog or undoing what the user just did."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, ParamSpec

import streamlit as st

P = ParamSpec("P")
_OPEN, _REQUESTED, _POLLED = "dialog_open", "redraw_requested", "redraw_polled"


def dialog(title: str, width: Literal["small", "large"] = "small") -> Callable[[Callable[P, None]], Callable[P, None]]:
    """A dialog that holds redraws back, since in Streamlit a redraw closes it."""

    def decorate(draw: Callable[P, None]) -> Callable[P, None]:
        @wraps(draw)
        def opened(*args: P.args, **kwargs: P.kwargs) -> None:
            st.session_state[_OPEN] = True
            draw(*args, **kwargs)

        return st.dialog(title, width=width, on_dismiss="rerun")(opened)

    return decorate


def begin_page() -> None:
    st.session_state[_OPEN], st.session_state[_POLLED] = False, st.session_state.pop(_REQUESTED, False)


def request() -> None:
    """For a fragment that polls. With a dialog open it does nothing, and closing the dialog redraws the page."""
    if not st.session_state.get(_OPEN):
        st.session_state[_REQUESTED] = True
        st.rerun()


def linked(parameter: str) -> str | None:
    """A parameter of the address; None after a poll, which may have set out before the page last changed it."""
    return None if st.session_state.get(_POLLED) else st.query_params.get(parameter)
