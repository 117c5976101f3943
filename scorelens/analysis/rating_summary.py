"""What people said of each system: means, rates and penalties, and rankings from votes."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scorelens.ratings import Ratings
from scorelens.wording import number, plural

from .measure import Measure
from .power import PEEKING, growth_needed
from .preferences import VoteRanking
from .resampling import DEFAULT_SEED
from .verdict import compare_systems

_HOPELESS = 50  # times the ratings so far


def _measures(ratings: Ratings) -> list[Measure]:
    """Each dimension that is not of votes, then their average if there are several means on one scale."""
    rated = [name for name in ratings.dimensions if not ratings.kind(name).is_about_a_pair]
    scales = {
        (ratings.kind(d).summary, ratings.scales[d][-1], d in ratings.lower_is_better) for d in ratings.dimensions
    }
    is_alike = len(rated) > 1 and len(scales) == 1 and ratings.kind(rated[0]).summary == "mean"
    items = sorted(ratings.frame["item"].unique())
    names: list[str | None] = [*rated, None] if is_alike else [*rated]
    return [Measure.of_ratings(ratings, name, items, ratings.systems) for name in names]


@dataclass(frozen=True, eq=False)
class RatingSummary:
    ratings: Ratings
    seed: int = DEFAULT_SEED

    @cached_property
    def measures(self) -> list[Measure]:
        return _measures(self.ratings)

    @cached_property
    def standardised(self) -> list[Measure]:
        """The means again, with each rating in standard deviations from its rater's own mean."""
        found = _measures(self.ratings.normalised())
        return [measure for measure in found if self.ratings.kind(measure.dimension).summary == "mean"]

    @cached_property
    def rankings(self) -> list[VoteRanking]:
        """One for each dimension of votes."""
        names = (name for name in self.ratings.dimensions if self.ratings.kind(name).is_about_a_pair)
        return [VoteRanking(self.ratings.votes(name), name, self.seed) for name in names]

    def by_category(self, dimension: str) -> pd.DataFrame:
        """The penalty per segment [category, system], largest first. A column adds up to its system's penalty."""
        rated = self.ratings.frame[self.ratings.frame["dimension"] == dimension]
        raters, items = rated.groupby(["item", "system"]).size(), rated.groupby("system")["item"].nunique()
        errors = self.ratings.errors(dimension).join(raters.rename("raters"), on=["item", "system"])
        shares = errors["penalty"] / errors["raters"] / errors["system"].map(items)
        table = shares.groupby([errors["category"].replace("", "(none)"), errors["system"]]).sum().unstack(fill_value=0)
        table = table.reindex(columns=items.index, fill_value=0.0)
        return table.loc[table.sum(axis=1).sort_values(ascending=False, kind="stable").index]

    @property
    def _headline(self) -> VoteRanking | Measure:
        """A ranking or an average of all dimensions if there is one, or else the first dimension."""
        overall = [measure for measure in self.measures if measure.dimension not in self.ratings.dimensions]
        return self.rankings[0] if self.rankings else [*overall, *self.measures][0]

    @property
    def sentence(self) -> str:
        if isinstance(measure := self._headline, VoteRanking):
            return measure.sentence if len(self.rankings) == 1 else f"On {measure.dimension}: {measure.sentence}"
        verdict = compare_systems(measure, seed=self.seed)
        if not verdict.n:
            return f"No item has been rated on {measure.dimension} for every system yet, so they cannot be compared."
        best = verdict.order[0]
        score = number(measure.common_scores[measure.systems.index(best)])
        if (pair := verdict.leading_pair) is None:
            return f"The {measure.dimension} is {score}."
        if pair.p is None:
            rows = f"{plural(verdict.n, 'item')} rated for every system"
            return f"{best} has the best {measure.dimension} so far, {score} on the {rows}: too few to test the gap."
        return verdict.sentence(pair)

    @property
    def growth_needed(self) -> float | None:
        """How many times as many items would settle the leading pair. None if it is settled, or cannot be tested."""
        if isinstance(measure := self._headline, VoteRanking):
            lead = measure.lead
            return growth_needed(lead.gap, lead.standard_error) if lead and lead.span and lead.span[0] <= 0 else None
        verdict = compare_systems(measure, seed=self.seed)
        pair = verdict.leading_pair
        if pair is None or pair.p is None or pair.significant:
            return None
        a, b = (measure.rows[measure.common, measure.systems.index(system)] for system in (pair.a, pair.b))
        return growth_needed((b - a).mean(), (b - a).std(ddof=1) / math.sqrt(len(a)), len(verdict.pairs))

    @property
    def advice(self) -> str:
        """On collecting more, if the leading pair is not settled."""
        if (growth := self.growth_needed) is None:
            return ""
        if growth > _HOPELESS:
            return f"The two are so close that {_HOPELESS} times as many ratings would probably not settle it."
        items = self.ratings.frame["item"].nunique()
        more = max(1, math.ceil(items * (growth - 1)))
        ratings = math.ceil(more * self.ratings.count / items)
        return (
            f"If the gap is as large as it looks, about {plural(more, 'more item')} ({plural(ratings, 'rating')}) "
            f"would settle it four times in five. {PEEKING}"
        )

    @property
    def notes(self) -> list[str]:
        about = {ranking: f"{ranking.dimension}: " if len(self.rankings) > 1 else "" for ranking in self.rankings}
        return [
            *self.ratings.all_notes,
            *(prefix + note for ranking, prefix in about.items() for note in ranking.notes),
        ]

    def _means(self) -> list[dict[str, Any]]:
        standardised = {m.dimension: dict(zip(m.systems, m.scores, strict=True)) for m in self.standardised}
        found = []
        for measure in (m for m in self.measures if m.dimension in self.ratings.dimensions):
            for k, system in enumerate(measure.systems):
                low, high = measure.intervals(self.seed)[k] or (None, None)
                entry = {"system": system, "dimension": measure.dimension, "mean": measure.scores[k]}
                entry |= {"low": low, "high": high, "n": int((~np.isnan(measure.rows[:, k])).sum())}
                found.append(entry | {"standardised": standardised.get(measure.dimension, {}).get(system)})
        return found

    def to_dict(self) -> dict[str, Any]:
        penalties = (d for d in self.ratings.dimensions if self.ratings.kind(d).summary == "penalty")
        categories = [
            {"system": system, "dimension": dimension, "category": category, "penalty": penalty}
            for dimension in penalties
            for category, by_system in self.by_category(dimension).to_dict("index").items()
            for system, penalty in by_system.items()
        ]
        ranking = [entry for found in self.rankings for entry in found.entries()]
        return {"means": self._means(), "ranking": ranking, "categories": categories, "notes": self.notes}

    def to_frame(self) -> pd.DataFrame:
        """A row per system and dimension."""
        document = self.to_dict()
        return pd.DataFrame(document["means"] + document["ranking"])
