"""Do raters agree, and where not, who and what is behind it?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from scorelens.metrics import Message, flag
from scorelens.plotted import Plotted
from scorelens.ratings import Ratings
from scorelens.scoring.results import finite
from scorelens.wording import number, plural

from ..inference.bootstrap import from_resamples
from ..inference.estimate import DEFAULT_SEED, USUAL, Interval
from ..inference.resampling import Units
from . import coefficients

LEVELS: tuple[coefficients.Level, ...] = ("nominal", "ordinal", "interval")
MOST_PAIRS_UNASKED = 20_000
# Krippendorff's thresholds for drawing conclusions, and for tentative ones.
RELIABLE, TENTATIVE = 0.8, 0.667
_STRENGTHS = (
    (RELIABLE, "agree well"),
    (TENTATIVE, "agree fairly well"),
    (0.3, "do not agree reliably"),
    (0.0, "agree little more than chance"),
    (-0.2, "agree no more than chance"),
    (-np.inf, "disagree systematically"),
)


class DimensionAgreement:
    """Each figure is computed when it is first asked for. `level` is the one of alpha that suits the question."""

    def __init__(self, ratings: Ratings, dimension: str, seed: int = DEFAULT_SEED) -> None:
        self.dimension, self.scale, self._seed = dimension, ratings.scales[dimension], seed
        self.kind, table = ratings.kind(dimension), ratings.by_rater(dimension)
        self.level = self.kind.level
        self.raters: list[str] = list(table.columns)
        self._values = table.to_numpy(float)
        self._counts = coefficients.point_counts(self._values, self.scale)
        self._coincidences = coefficients.coincidences(self._counts)
        self._paired = self._counts.sum(axis=1) > 1
        self._items = ratings.units(dimension).groupby("output")["item"].first()[table.index].to_numpy()
        self._equal = coefficients.equally_rated(self._values)
        self._copies = 2 if self.kind.is_about_a_pair else 1  # of each rating, among the units
        self.outputs = int(self._paired.sum()) // self._copies

    @cached_property
    def alpha(self) -> dict[str, float | None]:
        return {level: finite(coefficients.alpha(self._coincidences, self.scale, level)) for level in LEVELS}

    @cached_property
    def interval(self) -> Interval | None:
        """Of alpha at its own level, resampling items with all their outputs."""
        units = Units.of_clusters(self._items[self._paired])
        if units.rows_short or self.alpha[self.level] is None:
            return None
        counts = self._counts[self._paired]
        blocks = units.draws(self._seed)
        resampled = np.concatenate([coefficients.resampled_alpha(counts, b, self.scale, self.level) for b in blocks])
        return from_resamples(self.alpha[self.level], resampled, units.rows, units.count, USUAL.tail).span

    @cached_property
    def exact(self) -> float | None:
        return finite(coefficients.raw_agreement(self._counts, self.scale))

    @cached_property
    def within_one(self) -> float | None:
        return finite(coefficients.raw_agreement(self._counts, self.scale, within=1))

    @cached_property
    def others(self) -> dict[str, float | None]:
        values = {
            "fleiss_kappa": coefficients.fleiss_kappa(coefficients.point_counts(self._equal, self.scale)),
            "gwet_ac1": coefficients.gwet(self._counts, self.scale),
            "gwet_ac2": coefficients.gwet(self._counts, self.scale, quadratic=True),
        }
        return {name: finite(value) for name, value in values.items()}

    @cached_property
    def icc(self) -> dict[str, float | None]:
        return {name: finite(value) for name, value in coefficients.intraclass(self._equal).items()}

    def rater_pairs(self) -> Iterator[dict[str, Any]]:
        """Yield Cohen's kappa for each pair of raters who share at least two outputs."""
        for position, name in enumerate(self.raters):
            theirs = ~np.isnan(self._values[:, position])
            later_raters = self._values[theirs, position + 1 :]
            shared = (~np.isnan(later_raters)).sum(axis=0) // self._copies
            partners = np.flatnonzero(shared > 1)
            kappas = coefficients.cohen_kappas(self._values[theirs, position], later_raters[:, partners], self.scale)
            for partner, (plain, linear, quadratic) in zip(partners.tolist(), kappas.tolist(), strict=True):
                pair = {"a": name, "b": self.raters[position + 1 + partner], "n": int(shared[partner])}
                yield pair | {"kappa": finite(plain), "linear": finite(linear), "quadratic": finite(quadratic)}

    @cached_property
    def cohen(self) -> list[dict[str, Any]]:
        return list(self.rater_pairs())

    @cached_property
    def by_rater(self) -> pd.DataFrame:
        """This has each rater's number of ratings, their mean distance above the other raters of the same outputs,
        and alpha without them."""
        total = np.nansum(self._values, axis=1)
        count = self._counts.sum(axis=1)
        rows = []
        for name, own in zip(self.raters, self._values.T, strict=True):
            shared = ~np.isnan(own) & self._paired
            mean_of_others = (total - own)[shared] / (count[shared] - 1)
            bias = np.mean(own[shared] - mean_of_others) if shared.any() else np.nan
            with_them = self._counts[shared]
            without = with_them - coefficients.point_counts(own[shared, None], self.scale)
            rest = self._coincidences - coefficients.coincidences(with_them) + coefficients.coincidences(without)
            given = int((~np.isnan(own)).sum()) // self._copies
            rows.append((name, given, bias, coefficients.alpha(rest, self.scale, self.level)))
        return pd.DataFrame(rows, columns=["rater", "ratings", "bias", "alpha_without"])

    @property
    def notes(self) -> list[str]:
        alpha, used = self.alpha[self.level], self._counts[self._paired].sum(axis=0)
        if not self.outputs:
            return ["Agreement is n/a: no output has been rated by two people."]
        if alpha is None:
            return [
                f"Alpha is n/a: everyone gave {self.scale[used.argmax()]:g}, so there is no "
                "variation to agree on. Raw agreement is 100%."
            ]
        notes = []
        if alpha < TENTATIVE and used.max() >= 0.8 * used.sum():
            notes.append(
                f"Alpha is low although raw agreement is {self.exact:.0%}: {used.max() / used.sum():.0%} of ratings "
                f"are {self.scale[used.argmax()]:g}, so chance alone would often agree. Gwet's AC1, which allows for "
                f"this, is {number(self.others['gwet_ac1'])}."
            )
        if len(self._equal) < self._paired.sum():
            notes.append(
                f"Fleiss' kappa and ICC use the {plural(len(self._equal) // self._copies, 'output')} with the most "
                "common number of ratings."
            )
        return notes

    @property
    def sentence(self) -> str:
        alpha = self.alpha[self.level]
        if alpha is None:
            return self.notes[0]
        strength = next(words for least, words in _STRENGTHS if alpha >= least)
        span = f" (95% interval: {number(self.interval[0])} to {number(self.interval[1])})" if self.interval else ""
        topic = "" if self.dimension == "rating" else f" on {self.dimension}"
        kappa = f", Fleiss' kappa is {number(self.others['fleiss_kappa'])}" if self.level == "nominal" else ""
        same = (
            "" if self.level == "interval" else f". Two ratings of one output are the same {self.exact:.0%} of the time"
        )
        return f"Raters {strength}{topic}. Krippendorff's alpha is {number(alpha)}{span}{kappa}{same}."

    def figures(self) -> dict[str, Any]:
        """Return the figures that are about all raters together."""
        low, high = self.interval or (None, None)
        head = {
            "dimension": self.dimension,
            "outputs": self.outputs,
            "raters": len(self.raters),
            "alpha": self.alpha,
            "level": self.level,
            "low": low,
            "high": high,
        }
        raw = {"exact_agreement": self.exact, "within_one_agreement": self.within_one}
        return head | raw | self.others | {"icc": self.icc, "notes": self.notes}

    def to_dict(self, all_pairs: bool = False) -> dict[str, Any]:
        """Pairs of raters grow with the square of their number, so a great many are listed only if asked for."""
        pairs = self.cohen if all_pairs else list(islice(self.rater_pairs(), MOST_PAIRS_UNASKED + 1))
        if all_pairs or len(pairs) <= MOST_PAIRS_UNASKED:
            return self.figures() | {"cohen": pairs}
        left_out = Message(
            f"There are over {MOST_PAIRS_UNASKED:,} pairs of raters, so their kappas are listed only if you ask",
            flag("pairs"),
            ".",
        )
        return self.figures() | {"cohen": [], "notes": [*self.notes, left_out]}


@dataclass(frozen=True, eq=False)
class Agreement(Plotted):
    ratings: Ratings
    dimensions: Sequence[DimensionAgreement]

    @property
    def in_brief(self) -> str:
        return " ".join(one.sentence for one in self.dimensions[:1])

    @classmethod
    def of(cls, ratings: Ratings, seed: int = DEFAULT_SEED) -> "Agreement":
        people = ratings.of_people
        return cls(people, [DimensionAgreement(people, dimension, seed) for dimension in people.dimensions])

    def to_dict(self, all_pairs: bool = False) -> dict[str, Any]:
        """Cohen's kappa of each pair of raters is left out past 20,000 pairs, unless you ask for `all_pairs`."""
        dimensions = [dimension.to_dict(all_pairs) for dimension in self.dimensions]
        return {"dimensions": dimensions, "notes": self.ratings.all_notes}

    def to_frame(self) -> pd.DataFrame:
        """A row per dimension."""
        return pd.json_normalize([dimension.figures() for dimension in self.dimensions], sep="_")


def most_disputed(ratings: Ratings, dimension: str, most: int = 10) -> pd.DataFrame:
    """List the outputs whose ratings are furthest apart: item, system, the ratings, and their standard deviation."""
    rated = ratings.once[ratings.once["dimension"] == dimension].groupby("output")
    outputs = rated.agg(item=("item", "first"), system=("system", "first"), spread=("value", "std"))
    disputed = outputs[outputs["spread"] > 0].sort_values(["spread", "item", "system"], ascending=[False, True, True])
    listed = disputed.head(most)
    given = [sorted(rated.get_group(output)["value"]) for output in listed.index]
    return listed.assign(ratings=[", ".join(f"{value:g}" for value in values) for values in given])
