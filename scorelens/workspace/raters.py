"""The people in a study, and their links."""

import itertools
import time
from typing import Any

import sqlalchemy as sa

from scorelens.metrics import InputError
from scorelens.storage.tables import new_id, raters
from scorelens.studies.study import Rater

from .access import hashed
from .core import Workspace
from .names import require_name
from .studies import locked, new_token

MAX_RATERS = 2000
CLOSED = "This study is closed. Thank you for taking part."


def select_raters(connection: sa.Connection, *conditions: Any) -> list[Rater]:
    query = raters.select().where(*conditions).order_by(raters.c.created, raters.c.name)
    return [Rater(**row) for row in connection.execute(query).mappings()]


def _first(workspace: Workspace, *conditions: Any) -> Rater | None:
    with workspace.db.read() as connection:
        return next(iter(select_raters(connection, *conditions)), None)


def listed(workspace: Workspace, study_id: str) -> list[Rater]:
    with workspace.db.read() as connection:
        return select_raters(connection, raters.c.study_id == study_id)


def by_token(workspace: Workspace, token: str) -> Rater | None:
    return _first(workspace, raters.c.token == token) if token.isprintable() else None


def by_browser(workspace: Workspace, study_id: str, browser: str) -> Rater | None:
    return _first(workspace, raters.c.study_id == study_id, raters.c.browser == hashed(browser))


def _add(workspace: Workspace, study_id: str, name: str, token: str | None = None, browser: str | None = None) -> Rater:
    """Two people who give the same name stay two raters, unless the owner is typing it."""
    name = require_name(name)
    with workspace.db.write() as connection:
        study = locked(connection, study_id)
        present = select_raters(connection, raters.c.study_id == study_id)
        for rater in present:
            if (browser and rater.browser == browser) or (
                not (token or browser) and rater.name.casefold() == name.casefold()
            ):
                return rater
        if study.closed or len(present) >= MAX_RATERS:
            raise InputError(CLOSED if study.closed else f"This study is full: it has {MAX_RATERS:,} raters.")
        taken = {rater.name for rater in present}
        free = next(n for n in itertools.chain([name], (f"{name} ({k})" for k in itertools.count(2))) if n not in taken)
        rater = Rater(new_id(), study_id, free, time.time(), token, browser)
        connection.execute(raters.insert().values(vars(rater)))
    return rater


def invite(workspace: Workspace, study_id: str, name: str) -> Rater:
    """A rater with a personal link."""
    return _add(workspace, study_id, name, token=new_token())


def join(workspace: Workspace, study_id: str, name: str, browser: str) -> Rater:
    """A rater who came by the join link. The same browser is always the same rater."""
    return _add(workspace, study_id, name, browser=hashed(browser))


def named(workspace: Workspace, study_id: str, name: str) -> Rater:
    """The rater of this name, for rating on the owner's own screen."""
    return _add(workspace, study_id, name)


def _update(workspace: Workspace, rater_id: str, **values: bool) -> None:
    with workspace.db.write() as connection:
        connection.execute(raters.update().where(raters.c.id == rater_id).values(values))


def set_revoked(workspace: Workspace, rater_id: str, revoked: bool) -> None:
    """A revoked rater can rate no more; what they rated still counts."""
    _update(workspace, rater_id, revoked=revoked)


def set_excluded(workspace: Workspace, rater_id: str, excluded: bool) -> None:
    """An excluded rater's ratings are kept but not counted, and their tasks go to others."""
    _update(workspace, rater_id, excluded=excluded)
