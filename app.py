"""Scorelens. Start it with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from components.shell.server import BrowserCookie, lifespan, wait_until_prepared


def main() -> None:
    wait_until_prepared()
    from components.shell import live, navigation, text, visitor

    # An emoji, because a Material icon here would be fetched from Google.
    st.set_page_config(page_title="Scorelens", page_icon="🔎", layout="wide")
    text.apply_styles()
    live.begin_page()
    with text.refusals():
        navigation.page_for(visitor.identify()).run()


# With a plain script, a deep link to a freshly started server would run a page without this file.
app = st.App(main, lifespan=lifespan, middleware=[Middleware(BrowserCookie)])
