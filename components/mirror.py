"""Widgets that show a value kept elsewhere, and write to it in their callback."""

import streamlit as st


def key_showing(name: str, value: object) -> str:
    """The key for a widget whose default is `value`. It changes when the value was changed other than by the widget.

    Setting the widget through session state is not safe while a fragment polls: a poll already on its way carries
    the old value, and a widget that the browser draws late starts from its default. Either comes back as an edit.
    """
    generations = st.session_state.setdefault("generations", {})
    if st.session_state.get(f"{name}:{generations.setdefault(name, 0)}", value) != value:
        generations[name] += 1
    return f"{name}:{generations[name]}"
