"""The one way that users' text reaches a page. Streamlit's labels, captions and alerts read Markdown, so
nothing a user wrote, nor any message that quotes it, goes into those: it goes through here, or a select box."""

import html
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Literal

import streamlit as st

from scorelens.metrics import ScorelensError
from scorelens.reports.grid import Grid
from scorelens.reports.markup import to_html

Tone = Literal["info", "success", "warning", "error"]


@cache
def _styles() -> str:
    sheets = (Path(__file__).with_name("styles.css"), files("scorelens.reports") / "grid.css")
    return f"<style>{''.join(sheet.read_text(encoding='utf-8') for sheet in sheets)}</style>"


def apply_styles() -> None:
    st.html(_styles())


def _paragraph(kind: str, text: str, attributes: str = "") -> str:
    return f'<div class="{kind}" dir="auto" {attributes}>{html.escape(text)}</div>'


def plain(text: str) -> None:
    st.html(_paragraph("sl-text", text))


def lead(text: str) -> None:
    """The sentence that a view opens with."""
    st.html(_paragraph("sl-lead", text))


def note(text: str) -> None:
    st.html(_paragraph("sl-note", text))


def callout(text: str, tone: Tone = "info") -> None:
    st.html(_paragraph(f"sl-callout sl-{tone}", text, f'role="{"alert" if tone == "error" else "status"}"'))


def passage(label: str, text: str) -> None:
    st.html(_paragraph("sl-label", label) + _paragraph("sl-text sl-passage", text or "(empty)", 'tabindex="0"'))


def notes(texts: Iterable[str]) -> None:
    if items := "".join(f"<li>{html.escape(text)}</li>" for text in dict.fromkeys(texts)):
        st.html(f'<ul class="sl-notes">{items}</ul>')


def grid(table: Grid) -> None:
    st.html(to_html(table))
    notes(table.footnotes)


@contextmanager
def refusals() -> Iterator[None]:
    """Show what the user can put right in place, and go on with the page."""
    try:
        yield
    except ScorelensError as error:
        callout(str(error), "error")
