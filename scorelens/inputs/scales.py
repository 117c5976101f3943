"""The scale of a dimension in a file of ratings: as the user gives it, as an export states it, or as it is used."""

import re
from collections.abc import Collection
from typing import NamedTuple

from scorelens.metrics import InputError

from .table import Cell

MAX_POINTS = 101
_NUMBER = r"-?\d+(?:\.\d+)?"
_STATED = re.compile(rf"'?({_NUMBER}) to ({_NUMBER}), (higher|lower) is better", re.IGNORECASE)


class StatedScale(NamedTuple):
    low: float
    high: float
    lower_is_better: bool


def stated_scale(cell: Cell) -> StatedScale | None:
    """From the words of Ratings.scale_text."""
    found = _STATED.fullmatch(cell.strip()) if isinstance(cell, str) else None
    return StatedScale(float(found[1]), float(found[2]), found[3].lower() == "lower") if found else None


def parse_bounds(text: str) -> tuple[int, int] | None:
    """A scale as typed, such as 1-5; None if nothing was."""
    ends = re.fullmatch(r"\s*(-?\d+)\s*(?:[-–]|to)\s*(-?\d+)\s*", text)
    if text.strip() and not (ends and int(ends[1]) < int(ends[2])):
        raise InputError(f'Give the scale as its lowest and highest point, as in 1-5, not "{text}".')
    return (int(ends[1]), int(ends[2])) if ends else None


def points(name: str, values: Collection[float], bounds: tuple[float, float] | None) -> tuple[float, ...]:
    used = sorted(set(values))
    low, high = map(float, bounds or (used[0], used[-1]))
    if used[0] < low or used[-1] > high:
        raise InputError(f"{name} has ratings from {used[0]:g} to {used[-1]:g}, outside the scale {low:g} to {high:g}.")
    whole = all(value.is_integer() for value in (low, high, *used)) and high - low < MAX_POINTS
    found = tuple(map(float, range(int(low), int(high) + 1))) if whole else tuple(sorted({low, *used, high}))
    if len(found) > MAX_POINTS:
        raise InputError(
            f"{name} has more than the limit of {MAX_POINTS} different ratings on one dimension. Round them."
        )
    return found
