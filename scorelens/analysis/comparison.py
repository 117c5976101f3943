"""Systems compared on every metric and dimension at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from scorelens.metrics import Dataset, InputError, memoized, require_known
from scorelens.scoring import Scores
from scorelens.wording import listing

from .measure import Measure
from .resampling import DEFAULT_SEED, holm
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
    groups: Mapping[str, "Comparison"] = field(default_factory=dict)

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
        whole = cls(scores, verdicts, baseline, test, seed, ratings and matched(scores.dataset, ratings))
        return replace(whole, groups=whole._of_groups())

    def _of_groups(self) -> dict[str, "Comparison"]:
        """Each metric's p-values are adjusted over all groups together."""
        found, count = {}, len(self.scores.groups)
        for name, scores in self.scores.groups.items():
            is_rated = self.ratings and self.ratings.frame["item"].isin(scores.dataset.rows.keys()).any()
            compared = measures(scores, self.ratings if is_rated else None)
            found[name] = [compare_systems(measure, self.baseline, self.test, self.seed, count) for measure in compared]
        tested = [pair for verdicts in found.values() for v in verdicts for pair in v.pairs if pair.p is not None]
        adjusted: dict[int, Pair] = {}
        for metric in {pair.metric for pair in tested}:
            family = [pair for pair in tested if pair.metric == metric]
            for pair, p in zip(family, holm(np.array([pair.p for pair in family])).tolist(), strict=True):
                adjusted[id(pair)] = replace(pair, p_adjusted=p)
        return {
            name: Comparison(
                self.scores.groups[name],
                [replace(v, pairs=[adjusted.get(id(pair), pair) for pair in v.pairs]) for v in verdicts],
                self.baseline,
                self.test,
                self.seed,
            )
            for name, verdicts in found.items()
        }

    def sentence(self, verdict: Verdict, factor: float = 1) -> str:
        """Of the leading pair overall; and of any system that is ahead of the baseline, or else of the best system,
        where it clearly loses in a group."""
        if (leading := verdict.leading_pair) is None:
            return ""
        sign, systems = verdict.measure.sign, verdict.order
        rivals = [(self.baseline, s) for s in systems] if self.baseline else [(s, systems[0]) for s in systems]
        there = {
            name: v for name, group in self.groups.items() for v in group.verdicts if v.measure.name == leading.metric
        }
        losses = []
        for behind, ahead in rivals:
            if (overall := verdict.pair(behind, ahead)) and sign * (overall.delta or 0) > 0:
                pairs = {name: found.pair(behind, ahead) for name, found in there.items()}
                if lost := [name for name, p in pairs.items() if p and p.significant and sign * (p.delta or 0) < 0]:
                    losses.append(f"{ahead} is clearly worse than {behind} in {listing(lost)}")
        return verdict.sentence(leading, factor) + (f" But {'; '.join(losses[:3])}." if losses else "")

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
        """With groups, "results" and "pairs" are theirs, and those of all items together are under "overall"."""
        whole = self._whole_dict()
        if not self.groups:
            return whole
        parts = {name: group._whole_dict() for name, group in self.groups.items()}
        lists = {
            key: [{"group": name} | entry for name, part in parts.items() for entry in part[key]]
            for key in ("results", "pairs")
        }
        return whole | lists | {"overall": {key: whole[key] for key in lists}} | self.scores.about_groups

    def _whole_dict(self) -> dict[str, Any]:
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
            vars(p) | {"n": v.n, "resamples": v.resamples, "notes": list(v.notes)}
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
