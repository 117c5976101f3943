"""Who may see stored data. The database holds only hashes of the owner key and of browsers' cookies."""

import hashlib
import hmac
import ipaddress
import secrets
import socket
from contextlib import suppress

import psutil
import sqlalchemy as sa

from scorelens import settings
from scorelens.storage import Database
from scorelens.storage.tables import preferences, raters, sign_ins, studies

_KEY = "owner_key"


def hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def listens_beyond_loopback() -> bool:
    """Asks the operating system, because a server can be started in ways that no setting shows."""
    sockets = psutil.Process().net_connections("tcp")
    return any(
        found.status == psutil.CONN_LISTEN and not is_loopback(found.laddr[0]) for found in sockets if found.laddr
    )


def network_address() -> str | None:
    """This computer's address on a network that is up, if it has one."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = (
        a.address
        for name, found in psutil.net_if_addrs().items()
        if name in up
        for a in found
        if a.family == socket.AF_INET
    )
    return next((address for address in addresses if not is_loopback(address)), None)


def _key_hash(db: Database) -> str | None:
    given = settings.owner_key()
    return hashed(given) if given else db.preference(_KEY)


def is_shared(db: Database) -> bool:
    """Whether there is a key or a rater link. Binding to another address makes a key, so it counts too."""
    if _key_hash(db):
        return True
    links = sa.exists().where(raters.c.token.is_not(None)) | sa.exists().where(studies.c.join_token.is_not(None))
    with db.read() as connection:
        return bool(connection.scalar(sa.select(links)))


def ensure_key(db: Database) -> str | None:
    """Make a key if there is none. It is returned this once, and cannot be read back."""
    if _key_hash(db):
        return None
    key = secrets.token_urlsafe(18)
    with db.write() as connection:
        if connection.scalar(sa.select(preferences.c.name).where(preferences.c.name == _KEY)):
            return None
        connection.execute(preferences.insert().values(name=_KEY, value=hashed(key)))
    return key


def reset_key(db: Database) -> str:
    """A new key. Every browser is signed out."""
    key = secrets.token_urlsafe(18)
    db.prefer(_KEY, hashed(key))
    return key


def sign_in(db: Database, browser: str, key: str) -> bool:
    expected = _key_hash(db)
    if not expected or not hmac.compare_digest(hashed(key.strip()), expected):
        return False
    sign_out(db, browser)
    with db.write() as connection:
        connection.execute(sign_ins.insert().values(browser=hashed(browser), key=hashed(browser + expected)))
    return True


def sign_out(db: Database, browser: str) -> None:
    with db.write() as connection:
        connection.execute(sign_ins.delete().where(sign_ins.c.browser == hashed(browser)))


def is_signed_in(db: Database, browser: str) -> bool:
    expected = _key_hash(db)
    with db.read() as connection:
        used = connection.scalar(sa.select(sign_ins.c.key).where(sign_ins.c.browser == hashed(browser)))
    return bool(expected and used == hashed(browser + expected))
