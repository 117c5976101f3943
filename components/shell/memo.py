"""What is remembered between clicks. Results and measures are keyed by identity, so no data is hashed."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar

import streamlit as st

from scorelens import inputs
from scorelens.analysis import comparison, verdict
from scorelens.analysis.measure import Measure
from scorelens.metrics import Dataset, available, headlines
from scorelens.scoring import Result, Scores

if TYPE_CHECKING:
    from scorelens.ratings import Ratings

T = TypeVar("T")

_measure = lru_cache(maxsize=64)(Measure.of_results)
compare_systems = lru_cache(maxsize=64)(verdict.compare_systems)
narrowed = lru_cache(maxsize=4)(Dataset.narrow)
health = lru_cache(maxsize=4)(inputs.check_health)
offered_metrics = lru_cache(maxsize=8)(available)
usual_metrics = lru_cache(maxsize=8)(headlines)


def kept(slot: str, key: object, make: Callable[[], T]) -> T:
    """The last value made for this slot in this session, unless `key` has changed: a file is read once, not on
    every click."""
    found = st.session_state.get(f"kept:{slot}")
    if found is None or found[0] != key:
        found = st.session_state[f"kept:{slot}"] = (key, make())
    value: T = found[1]
    return value


def measure(results: Sequence[Result]) -> Measure:
    return _measure(tuple(results))


def measures(scores: Scores) -> list[Measure]:
    return list(map(measure, scores.by_metric))


@lru_cache(maxsize=8)
def human_measures(ratings: "Ratings", dataset: Dataset) -> list[Measure]:
    return comparison.measures(Scores(dataset, []), ratings)
