"""Systems compared on every metric and dimension at once."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from scorelens.metrics import Dataset, InputError, memoized, require_known
from scorelens.scoring import Scores
from scorelens.wording import listing

from .measure import Measure
from .resampling import DEFAULT_SEED
from .verdict import TESTS, Pair, Verdict, compare_systems

if TYPE_CHECKING:
    import pandas as pd

    from scorelens.ratings import Ratings


@memoized(4)
def matched(dataset: Dataset, ratings: "Ratings") -> "Ratings":
    return ratings.matched(dataset)


@memoized(4)
def _human_measures(dataset: Dataset, ratings: "Ratings") -> list[Measure]:
    found = matched(dataset, ratings)
    return [Measure.of_ratings(found, dimension, dataset.rows, dataset.systems) for dimension in found.dimensions]


def measures(scores: Scores, ratings: "Ratings | None" = None) -> list[Measure]:
    people = _human_measures(scores.dataset, ratings) if ratings else []
    return [*map(Measure.of_results, scores.by_metric), *people]


def disagreement(compared: Sequence[Measure]) -> str | None:
    """A notice, if no one system is the best on every measure."""
    decided = [measure for measure in compared if measure.best]
    if not decided or set.intersection(*(set(measure.best) for measure in decided)):
        return None
    winners: dict[str, list[str]] = {}
    for measure in decided:
        winners.setdefault(" and ".join(measure.best), []).append(measure.label)
    return "The metrics disagree on the winner: " + "; ".join(f"{s} on {listing(m)}" for s, m in winners.items()) + "."


@dataclass(frozen=True, eq=False)
class Comparison:
    scores: Scores
    verdicts: Sequence[Verdict]
    baseline: str | None
    test: str
    seed: int
    ratings: "Ratings | None" = None

    @classmethod
    def of(
        cls,
        scores: Scores,
        ratings: "Ratings | None" = None,
        baseline: str | None = None,
        test: str = "bootstrap",
        seed: int = DEFAULT_SEED,
    ) -> "Comparison":
        require_known("test", [test], TESTS)
        require_known("system", [] if baseline is None else [baseline], scores.dataset.systems)
        if seed < 0:
            raise InputError("The seed cannot be negative.")
        verdicts = [compare_systems(measure, baseline, test, seed) for measure in measures(scores, ratings)]
        return cls(scores, verdicts, baseline, test, seed, ratings and matched(scores.dataset, ratings))

    @property
    def pairs(self) -> list[Pair]:
        return [pair for verdict in self.verdicts for pair in verdict.pairs]

    @property
    def notes(self) -> list[str]:
        about: dict[str, list[str]] = {}
        for verdict in self.verdicts:
            for note in verdict.notes:
                about.setdefault(note, []).append(verdict.measure.label)
        notice = disagreement([verdict.measure for verdict in self.verdicts])
        return [
            *filter(None, [notice]),
            *(f"{listing(labels)}: {note}" for note, labels in about.items()),
            *(self.ratings.all_notes if self.ratings else ()),
        ]

    def to_dict(self) -> dict[str, Any]:
        results = []
        for system in self.scores.dataset.systems:
            for k, verdict in enumerate(self.verdicts):
                measure = verdict.measure
                if system not in measure.systems:
                    continue
                at = measure.systems.index(system)
                n = int((~np.isnan(measure.rows[:, at])).sum())
                found: dict[str, Any] = {
                    "system": system,
                    "metric": measure.name,
                    "score": measure.scores[at],
                    "n": n,
                    "signature": measure.signature,
                    "details": {},
                    "notes": [],
                }
                found |= self.scores.by_metric[k][at].to_dict() if k < len(self.scores.by_metric) else {}
                low, high = verdict.intervals[at] or (None, None)
                results.append(found | {"low": low, "high": high})
        pairs = [
            asdict(p) | {"n": v.n, "resamples": v.resamples, "notes": list(v.notes)}
            for v in self.verdicts
            for p in v.pairs
        ]
        return {
            "results": results,
            "pairs": pairs,
            "test": self.test,
            "seed": self.seed,
            "notes": [*self.scores.dataset.all_notes, *self.notes],
        } | self.scores.dataset.about_sample

    def to_frame(self) -> "pd.DataFrame":
        """A row per metric and pair."""
        import pandas as pd

        return pd.DataFrame(self.to_dict()["pairs"]).assign(**self.scores.dataset.about_sample)
