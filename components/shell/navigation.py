"""The pages, and which of them a guest gets. A page that is not listed cannot be reached."""

from pathlib import Path
from typing import Any

import streamlit as st

from . import server
from .visitor import sign_in_page

_FOLDER = Path(__file__).parents[2] / "pages"
_ICONS = {
    "Playground": "edit_note",
    "Data": "upload_file",
    "Scores": "leaderboard",
    "Segments": "manage_search",
    "Compare": "compare_arrows",
    "RAG": "plagiarism",
    "Studies": "groups",
    "Rate": "rate_review",
    "Ratings": "bar_chart",
    "Learn": "school",
}
_OPEN = ("Playground", "Learn")


def page(title: str) -> Any:
    path = title.lower()
    return st.Page(
        _FOLDER / f"{path}.py",
        title=title,
        icon=f":material/{_ICONS[title]}:",
        url_path=path,
        default=title == "Playground",
    )


def page_for(is_owner: bool) -> Any:
    server.warm_up()
    if is_owner:
        return st.navigation(list(map(page, _ICONS)), position="top")
    # Each owner page's address asks for the key instead, and shows the page once it is given.
    locked = [
        st.Page(
            sign_in_page,
            title="Sign in",
            icon=":material/key:",
            url_path=title.lower(),
            visibility="visible" if title == "Data" else "hidden",
        )
        for title in _ICONS
        if title not in _OPEN
    ]
    return st.navigation([*map(page, _OPEN), *locked], position="top")


def go(title: str, **query: str) -> None:
    st.switch_page(page(title), query_params=query)
