"""What a form has read, kept between clicks."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def kept(slot: str, key: object, make: Callable[[], T]) -> T:
    """The last value made for this slot in this session, unless `key` has changed: a file is read once, not on
    every click."""
    found = st.session_state.get(f"kept:{slot}")
    if found is None or found[0] != key:
        found = st.session_state[f"kept:{slot}"] = (key, make())
    value: T = found[1]
    return value
