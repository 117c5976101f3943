"""Who is at this browser: the owner, a rater with a link, or a guest."""

import secrets
from enum import Enum, auto
from functools import cache
from urllib.parse import urlsplit

import streamlit as st

from scorelens import network
from scorelens.metrics import Dataset, Engine, Spec, hub
from scorelens.workspace import Workspace, access, sharing

from . import server, text

GUEST_CHARACTERS = 2000
_FORWARDING = ("x-forwarded-for", "x-forwarded-host", "forwarded", "x-real-ip")


class Role(Enum):
    OWNER = auto()
    RATER = auto()
    GUEST = auto()


def browser() -> str:
    """This browser's cookie or, if it refuses cookies, a name that lasts as long as the tab."""
    return server.valid_cookie(st.context.cookies.get(server.COOKIE)) or str(
        st.session_state.setdefault("browser", secrets.token_urlsafe(32))
    )


@cache
def bound_beyond_loopback() -> bool:
    if found := network.listens_beyond_loopback():
        server.require_key()
    return found


def _works_alone() -> bool:
    headers = st.context.headers
    direct = network.is_loopback(urlsplit(f"//{headers.get('host', '')}").hostname or "") and not any(
        h in headers for h in _FORWARDING
    )
    return not bound_beyond_loopback() and direct and not access.is_shared(Workspace.default())


def identify() -> Role:
    if "r" in st.query_params or "join" in st.query_params:
        role = Role.RATER
    else:
        role = Role.OWNER if _works_alone() or access.is_signed_in(Workspace.default(), browser()) else Role.GUEST
    st.session_state["role"] = role
    return role


def is_owner() -> bool:
    return st.session_state.get("role") is Role.OWNER


def guest_models() -> list[str]:
    return sharing.guest_models(Workspace.default())


def may_run(spec: Spec, dataset: Dataset) -> bool:
    """A guest gets only the models that the owner has enabled, and never a download, the judge or a plugin."""
    if is_owner() or spec.metric.engine is Engine.COUNTING:
        return True
    enabled = guest_models()
    return spec.metric.engine is Engine.MODEL and all(m in enabled and hub.folder(m) for m in spec.models(dataset))


def become_shared() -> None:
    """Called before a link is made, so that the browser that makes the first one stays signed in."""
    if key := access.ensure_key(Workspace.default()):
        access.sign_in(Workspace.default(), browser(), key)
        st.session_state["new_key"] = key


def sign_in_page() -> None:
    st.title("Sign in")
    st.write("Stored evaluations and studies need the owner key. Playground and Learn are open to everyone.")
    with st.form("sign_in", width=480):
        key = st.text_input("Owner key", type="password")
        if st.form_submit_button("Sign in", type="primary"):
            if access.sign_in(Workspace.default(), browser(), key):
                st.rerun()
            text.callout("That is not the owner key.", "error")
    st.caption("No key? On the computer that runs Scorelens, `scorelens reset-key` prints a new one.")
