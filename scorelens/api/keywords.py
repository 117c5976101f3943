"""Keywords that are misspelt, or have no effect."""

import difflib
import inspect
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args

from scorelens.metrics import InputError

F = TypeVar("F", bound=Callable[..., Any])


class KeywordError(InputError, TypeError):
    """Python raises TypeError for an unknown keyword, and Scorelens InputError for bad input."""


def warn_unused(names: Iterable[str], reason: str) -> None:
    if names := list(names):
        frame, level = sys._getframe(), 1
        while (
            frame.f_back and frame.f_globals.get("__package__") == __package__
        ):  # so that it points at the caller's line
            frame, level = frame.f_back, level + 1
        warnings.warn(f"{', '.join(names)} has no effect, because {reason}.", UserWarning, stacklevel=level)


def keywords_of(*functions: Callable[..., Any]) -> list[str]:
    """List the parameters that the functions have themselves, without those that they pass on."""
    codes = (function.__code__ for function in functions)
    return [name for code in codes for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]


def passes_on_to(*takers: Callable[..., Any]) -> Callable[[F], F]:
    """Spell out the further keywords in a function's signature, where `help` and notebooks look for them. Editors
    read them from the TypedDict that it unpacks."""

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        *own, further = signature.parameters.values()
        (declared,) = get_args(further.annotation)
        known = {name: one for taker in takers for name, one in inspect.signature(taker).parameters.items()}
        passed = [known[name] for name in declared.__annotations__]
        function.__signature__ = signature.replace(parameters=[*own, *passed, further])  # type: ignore[attr-defined]
        return function

    return decorate


def check_keywords(given: Iterable[str], *takers: Callable[..., Any]) -> None:
    """The first of the `takers` was called, and passes further keywords on to the others."""
    valid = keywords_of(*takers)
    for name in given:
        if name not in valid:
            (nearest,) = difflib.get_close_matches(name, valid, 1, cutoff=0)
            raise KeywordError(f'{takers[0].__name__}() has no argument "{name}". Did you mean "{nearest}"?')
