"""The names that users give to evaluations, studies, systems and raters."""

import itertools
import unicodedata
from collections.abc import Container, Sequence
from typing import Protocol, TypeVar

from scorelens.metrics import InputError
from scorelens.wording import listing


class _Saved(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=_Saved)


def require_name(name: str) -> str:
    if not 0 < len(name.strip()) <= 200:
        raise InputError("Give a name of up to 200 characters.")
    return unicodedata.normalize("NFC", name.strip()).encode(errors="replace").decode()


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself, or the first of "name (2)", "name (3)" and so on that is free."""
    numbered = (f"{name} ({number})" for number in itertools.count(2))
    return next(found for found in itertools.chain([name], numbered) if found not in taken)


def named(kind: str, name: str, saved: Sequence[T]) -> T | None:
    """The one with this id, or else with this name."""
    name = require_name(name)
    found = [one for one in saved if one.id == name] or [one for one in saved if one.name == name]
    if len(found) > 1:
        ids = listing([one.id for one in found])
        raise InputError(f'More than one {kind} is called "{name}". Give its id instead, newest first: {ids}.')
    return found[0] if found else None


def require_named(kind: str, name: str, saved: Sequence[T]) -> T:
    if found := named(kind, name, saved):
        return found
    others = f"Choose from: {listing([one.name for one in saved], 10)}." if saved else "None is saved yet."
    raise InputError(f'There is no {kind} "{name}". {others}')
