"""Scores on parts of an evaluation: by the length of an item, or by a tag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scorelens.metrics import Dataset, memoized, parse, require_known, text
from scorelens.scoring import Run, Scores, by_tag
from scorelens.scoring.results import finite

from .measure import Measure

if TYPE_CHECKING:
    import pandas as pd

NO_LENGTH = "No reference or source"


class Slice(NamedTuple):
    """`n` is the number of its items that every system has a score for; `scores` are on those, by system."""

    name: str
    n: int
    scores: dict[str, float | None]


@memoized(1)
def by_length(dataset: Dataset) -> dict[str, list[int]]:
    """Rows in up to five groups of like size, by the words in the reference or, failing that, the source.

    Rows with neither come last, in a group of their own.
    """
    texts = (item.first_reference or item.source or "" for item in dataset.items)
    lengths = np.array([len((t if t.isascii() else text.space_characters(t)).split()) for t in texts])
    groups = {}
    if (measured := np.flatnonzero(lengths)).size:
        edges = np.unique(np.quantile(lengths[measured], [0.2, 0.4, 0.6, 0.8], method="lower"))
        bins = np.searchsorted(edges, lengths[measured])
        for k in np.unique(bins):
            rows = measured[bins == k]
            groups[f"{lengths[rows].min()}–{lengths[rows].max()} words"] = rows.tolist()
    if unmeasured := np.flatnonzero(lengths == 0).tolist():
        groups[NO_LENGTH] = unmeasured
    return groups


def slice_scores(
    measure: Measure, dataset: Dataset, groups: Mapping[str, Sequence[int]], systems: Sequence[str]
) -> list[Slice]:
    found = []
    for name, members in groups.items():
        if not (rows := [row for row in members if measure.common[row]]):
            continue
        if measure.additive:
            totals = (measure.stats[measure.systems.index(system)][rows].sum(axis=0) for system in systems)
            scores = [finite(float(measure.aggregate(one))) for one in totals]
        else:
            scores = [result.score for result in Run(dataset.narrow(systems).take(rows), parse(measure.name)).results()]
        found.append(Slice(name, len(rows), dict(zip(systems, scores, strict=True))))
    return found


@dataclass(frozen=True, eq=False)
class Slices:
    """For each of the metrics in `scores`, its slices. Every slice has the settings of the whole, its tokeniser too."""

    scores: Scores
    by_metric: Sequence[Sequence[Slice]]

    @classmethod
    def of(cls, scores: Scores, tag: str | None = None) -> "Slices":
        dataset = scores.dataset
        require_known("tag", [] if tag is None else [tag], dataset.tag_names)
        groups = by_length(dataset) if tag is None else by_tag(dataset, tag)
        measures = map(Measure.of_results, scores.by_metric)
        return cls(scores, [slice_scores(measure, dataset, groups, dataset.systems) for measure in measures])

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON."""
        entries = [
            {"system": system, "metric": spec.name, "slice": one.name, "n": one.n, "score": score}
            for spec, found in zip(self.scores.specs, self.by_metric, strict=True)
            for one in found
            for system, score in one.scores.items()
        ]
        return {"slices": entries, "notes": self.scores.dataset.all_notes} | self.scores.dataset.about_sample

    def to_frame(self) -> "pd.DataFrame":
        """A row per metric, slice and system."""
        import pandas as pd

        return pd.DataFrame(self.to_dict()["slices"]).assign(**self.scores.dataset.about_sample)
