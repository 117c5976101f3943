"""The fold at the foot of every page, "How this was computed". Any part of the page can put its methods, signatures
and minor notes there, so that they do not stand between the reader and the answer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import streamlit as st

from . import hints, text

TITLE = "How this was computed"
_KEY = "computed:contents"


@dataclass
class _Contents:
    methods: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    verify: Callable[[], None] | None = None
    drawings: list[Callable[[], None]] = field(default_factory=list)


def _contents() -> _Contents:
    contents: _Contents = st.session_state.setdefault(_KEY, _Contents())
    return contents


def begin() -> None:
    st.session_state[_KEY] = _Contents()


def method(paragraph: str) -> None:
    _contents().methods.append(paragraph)


def notes(texts: Iterable[str]) -> None:
    _contents().notes.extend(map(hints.without_flags, texts))


def signatures(lines: Iterable[str]) -> None:
    _contents().signatures.extend(lines)


def verify_with(draw: Callable[[], None]) -> None:
    """Add the button that checks the signatures' claim."""
    _contents().verify = draw


def drawing(draw: Callable[[], None]) -> None:
    """Add formulas or a table."""
    _contents().drawings.append(draw)


def fold() -> None:
    """A page that computed nothing has none."""
    contents = st.session_state.pop(_KEY, _Contents())
    if contents == _Contents():
        return
    # The label never changes, since Streamlit would shut the fold again.
    with st.container(key="computed"), st.expander(TITLE, icon=":material/functions:", key="computed:fold"):
        for paragraph in dict.fromkeys(contents.methods):
            text.plain(paragraph)
        for draw in contents.drawings:
            draw()
        text.notes(contents.notes)
        if contents.signatures:
            text.note("A signature holds every setting. Report it beside the number.")
            st.code("\n".join(dict.fromkeys(contents.signatures)), language=None, wrap_lines=True)
        if contents.verify:
            contents.verify()
