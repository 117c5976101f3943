"""Who may see stored data. The database holds only hashes of the owner key and of browsers' cookies."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass

import sqlalchemy as sa

from scorelens.metrics import InputError, ScorelensError
from scorelens.storage.tables import preferences, raters, sign_ins, studies

from .core import Workspace

_KEY = "owner_key"
SIGNED_OUT = "This browser is no longer signed in, so that was refused. Reload the page to sign in."


class AccessError(ScorelensError):
    """A sign-in or a rater's link that does not hold, or holds no longer."""


@dataclass(frozen=True)
class Visitor:
    """`browser` is its random name. A `local` one reaches the app directly, and no other computer can."""

    browser: str
    local: bool = False


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _key_hash(workspace: Workspace) -> str | None:
    given = workspace.settings.owner_key
    return hashed(given) if given else workspace.db.preference(_KEY)


def is_shared(workspace: Workspace) -> bool:
    """Whether there is a key or a rater link. Binding to another address makes a key, so it counts too."""
    if _key_hash(workspace):
        return True
    links = sa.exists().where(raters.c.token.is_not(None)) | sa.exists().where(studies.c.join_token.is_not(None))
    with workspace.db.read() as connection:
        return bool(connection.scalar(sa.select(links)))


def ensure_key(workspace: Workspace) -> str | None:
    """Make a key if there is none. It is returned this once, and cannot be read back."""
    if _key_hash(workspace):
        return None
    key = secrets.token_urlsafe(18)
    with workspace.db.write() as connection:
        if connection.scalar(sa.select(preferences.c.name).where(preferences.c.name == _KEY)):
            return None
        connection.execute(preferences.insert().values(name=_KEY, value=hashed(key)))
    return key


def reset_key(workspace: Workspace) -> str:
    """A new key. Every browser is signed out."""
    if workspace.settings.owner_key:
        raise InputError("The key comes from SCORELENS_OWNER_KEY. Change it there, and restart the app.")
    key = secrets.token_urlsafe(18)
    workspace.db.prefer(_KEY, hashed(key))
    return key


def sign_in(workspace: Workspace, browser: str, key: str) -> bool:
    expected = _key_hash(workspace)
    if not expected or not hmac.compare_digest(hashed(key.strip()), expected):
        return False
    sign_out(workspace, browser)
    with workspace.db.write() as connection:
        connection.execute(sign_ins.insert().values(browser=hashed(browser), key=hashed(browser + expected)))
    return True


def sign_out(workspace: Workspace, browser: str) -> None:
    with workspace.db.write() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.browser == hashed(browser)))


def is_signed_in(workspace: Workspace, browser: str) -> bool:
    expected = _key_hash(workspace)
    with workspace.db.read() as connection:
        used = connection.scalar(sa.select(sign_ins.c.key).where(sign_ins.c.browser == hashed(browser)))
    return bool(expected and used == hashed(browser + expected))


def is_owner(workspace: Workspace, visitor: Visitor) -> bool:
    return (visitor.local and not is_shared(workspace)) or is_signed_in(workspace, visitor.browser)


def require_owner(workspace: Workspace, visitor: Visitor) -> None:
    if not is_owner(workspace, visitor):
        raise AccessError(SIGNED_OUT)


def owners_view(workspace: Workspace, visitor: Visitor) -> Workspace:
    """The Workspace, for as long as this visitor is its owner."""
    return workspace.guarded(lambda: require_owner(workspace, visitor))


def begin_sharing(workspace: Workspace, visitor: Visitor) -> str | None:
    """Before the first link is made: a new key, with which the owner's browser is signed in."""
    require_owner(workspace, visitor)
    if key := ensure_key(workspace):
        sign_in(workspace, visitor.browser, key)
    return key
