"""Items that belong together, such as the sentences of one document, and are therefore resampled together."""

from collections.abc import Iterable

import numpy as np

from scorelens.metrics import Dataset, Message, flag, memoized, names_a_cluster
from scorelens.wording import plural

from .resampling import MIN_UNITS, Labels


def numbered(values: Iterable[object]) -> Labels:
    """Number the values from 0, in order of first appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)


@memoized(4)
def clusters_of(dataset: Dataset, tag: str | None) -> Labels | None:
    """Number each item's cluster. An item that lacks the tag is a cluster of its own, with all its trials."""
    if tag is None:
        return dataset.trials.item_of_row
    return numbered(dict(item.tags).get(tag) or (item.name,) for item in dataset.items)


def _count(dataset: Dataset, tag: str) -> int:
    clusters = clusters_of(dataset, tag)
    assert clusters is not None
    return int(clusters.max()) + 1


@memoized(1)
def likely_cluster(dataset: Dataset) -> str | None:
    """Find a tag that names documents or conversations, some of which have several items."""
    named = filter(names_a_cluster, dataset.tag_names)
    return next((tag for tag in named if 1 < _count(dataset, tag) < dataset.item_count), None)


def trial_notes(dataset: Dataset) -> list[str]:
    if not dataset.trials.are_repeated:
        return []
    return ["Trials of one item resemble each other, so intervals and tests count items, and not trials."]


def cluster_notes(dataset: Dataset, tag: str | None) -> list[str]:
    """Say what is resampled or, if items seem to belong together, what could be."""
    return [*trial_notes(dataset), *tag_notes(dataset, tag)]


def tag_notes(dataset: Dataset, tag: str | None) -> list[str]:
    if tag is not None:
        count = _count(dataset, tag)
        note = f'Items with the same "{tag}" are resampled together, as {plural(count, "cluster")}.'
        return [note if count >= MIN_UNITS else f"{note} An interval or a test needs at least {MIN_UNITS}."]
    if (likely := likely_cluster(dataset)) is None:
        return []
    advice = Message(
        f'Items with the same "{likely}" may resemble each other, which makes these intervals too narrow. They can be '
        "resampled together",
        flag("cluster", likely),
        ".",
    )
    return [advice]
