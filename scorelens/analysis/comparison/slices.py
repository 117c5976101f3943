"""Scores on parts of an evaluation: by the length of an item, or by a tag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scorelens.metrics import Dataset, memoized, text
from scorelens.plotted import Plotted
from scorelens.scoring import Run, Scores, by_tag
from scorelens.wording import plural

from ..inference.measure import Measure
from ..inference.measures import measures

if TYPE_CHECKING:
    import pandas as pd

NO_LENGTH = "No reference or source"


class Slice(NamedTuple):
    """`n` is the number of its items that every system has a score for; `scores` are on those, by system."""

    name: str
    n: int
    scores: dict[str, float | None]


def _words_in(written: str) -> int:
    spaced = written if written.isascii() else text.space_characters(written)
    return len(spaced.split())


@memoized(1)
def by_length(dataset: Dataset) -> dict[str, list[int]]:
    """Sort the rows into up to five groups of like size, by the words in the reference or, failing that, the source.

    Rows with neither come last, in a group of their own.
    """
    lengths = np.array([_words_in(item.first_reference or item.source or "") for item in dataset.items])
    groups = {}
    if (measured := np.flatnonzero(lengths)).size:
        edges = np.unique(np.quantile(lengths[measured], [0.2, 0.4, 0.6, 0.8], method="lower"))
        bins = np.searchsorted(edges, lengths[measured])
        for k in np.unique(bins):
            rows = measured[bins == k]
            least, most = lengths[rows].min(), lengths[rows].max()
            groups[plural(least, "word") if least == most else f"{least}–{most} words"] = rows.tolist()
    if unmeasured := np.flatnonzero(lengths == 0).tolist():
        groups[NO_LENGTH] = unmeasured
    return groups


def slice_scores(measure: Measure, groups: Mapping[str, Sequence[int]], systems: Sequence[str]) -> list[Slice]:
    """Score each slice on the items that the systems are compared on. A slice with no such item is left out."""
    compared = measure.on_common_items()
    counted = [compared.items_of(system) for system in systems]
    if len(systems) == 2:
        counted = list(compared.items_compared(*systems))
    slices = []
    for name, members in groups.items():
        inside = np.zeros(len(measure.rows), bool)
        inside[list(members)] = True
        if not (rows := np.flatnonzero(inside & np.any(counted, axis=0)).tolist()):
            continue
        if measure.is_testable:
            scores = [compared.value_on(system, inside & items) for system, items in zip(systems, counted, strict=True)]
        else:
            whole = measure.results[0]
            scores = [result.score for result in Run(whole.dataset.narrow(systems).take(rows), whole.spec).results()]
        slices.append(
            Slice(name, measure.count(inside & np.any(counted, axis=0)), dict(zip(systems, scores, strict=True)))
        )
    return slices


@dataclass(frozen=True, eq=False)
class Slices(Plotted):
    """For each of the metrics in `scores`, its slices. Every slice has the settings of the whole, its tokeniser too."""

    scores: Scores
    by_metric: Sequence[Sequence[Slice]]

    @property
    def in_brief(self) -> str:
        return f"scores for {plural(self.to_frame()['slice'].nunique(), 'slice')} of the items"

    @classmethod
    def of(cls, scores: Scores, tag: str | None = None) -> "Slices":
        dataset = scores.dataset
        dataset.require_tag(tag)
        groups = by_length(dataset) if tag is None else by_tag(dataset, tag)
        return cls(scores, [slice_scores(measure, groups, dataset.systems) for measure in measures(scores)])

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON."""
        entries = [
            {"system": system, "metric": spec.name, "slice": one.name, "n": one.n, "score": score}
            for spec, slices in zip(self.scores.specs, self.by_metric, strict=True)
            for one in slices
            for system, score in one.scores.items()
        ]
        return {"slices": entries, "notes": self.scores.dataset.all_notes} | self.scores.dataset.scope

    def to_frame(self) -> "pd.DataFrame":
        """A row per metric, slice and system."""
        import pandas as pd

        return pd.DataFrame(self.to_dict()["slices"]).assign(**self.scores.dataset.scope)
