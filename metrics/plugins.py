"""Users' own metrics: the decorator, and running the files and installed packages that use it."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import TypeVar, overload

from .core.dataset import digest
from .core.declaration import PERCENT, Scale
from .core.errors import InputError
from .own.function import Function, declare
from .registry import REGISTRY, register

F = TypeVar("F", bound=Function)
ENTRY_POINTS = "scorelens.metrics"


@overload
def metric(function: F, /) -> F: ...
@overload
def metric(
    *,
    name: str = "",
    label: str = "",
    higher_is_better: bool | None = True,
    percent: bool = False,
    costly: bool = False,
    from_sums: Function | None = None,
) -> Callable[[F], F]: ...
def metric(
    function: F | None = None,
    /,
    *,
    name: str = "",
    label: str = "",
    higher_is_better: bool | None = True,
    percent: bool = False,
    costly: bool = False,
    from_sums: Function | None = None,
) -> F | Callable[[F], F]:
    """Make the decorated function a metric, under its own name or `name`. A system's score is the mean of its rows.

    The function takes any of `candidate`, `reference` (the first), `references`, `source`, `contexts`, `ranking`,
    `relevant`, `logprobs`, `tags` and `numbers`. Other parameters are the metric's options. It returns a number, None
    for n/a, or a pair of that and a reason. `percent` says that it is on 0-100. A `costly` function runs only when it
    is chosen, and its results are stored until its file changes.

    For a corpus metric, the function returns a dict of counts instead of a number. `from_sums` takes those counts by
    name, summed over any rows, and gives their score.
    """

    def decorate(function: F) -> F:
        chosen = name or function.__name__
        if not re.fullmatch(r"[\w-]+", chosen):
            raise InputError(
                f'A metric\'s name can contain only letters, digits, "_" and "-", so it cannot be "{chosen}".'
            )
        scale = Scale(PERCENT.range if percent else "as returned", higher_is_better, percent)
        register(declare(function, chosen, label or chosen, scale, costly, from_sums))
        return function

    return decorate(function) if function else decorate


def load_files(files: Iterable[str | os.PathLike[str]]) -> None:
    """Run each file. As a script could, it can import the modules beside it."""
    for file in files:
        path, before = Path(file).absolute(), set(REGISTRY.values())
        module = ModuleType(f"scorelens_plugin_{digest(str(path))[:8]}")
        module.__file__, sys.modules[module.__name__] = str(path), module
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:  # not imported, since compiled code from just before an edit could stand in for it
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except Exception as error:
            raise InputError(f"The plugin {file} cannot be loaded: {type(error).__name__}: {error}") from error
        if before.issuperset(REGISTRY.values()):
            raise InputError(f"The plugin {file} defines no metric. Put @scorelens.metric above a function.")


def load_installed() -> None:
    """A package that is broken stops none of the other metrics."""
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            entry.load()
        except Exception as error:
            warnings.warn(f"The plugin {entry.name} cannot be loaded: {type(error).__name__}: {error}", stacklevel=1)
