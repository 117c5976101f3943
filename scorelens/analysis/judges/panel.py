"""All the judges of one question, side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from scorelens.metrics import Dataset, InputError, memoized
from scorelens.plotted import Plotted
from scorelens.ratings import Ratings
from scorelens.scoring import Result, Scores
from scorelens.wording import plural

from ..inference.clusters import cluster_notes
from ..inference.estimate import DEFAULT_SEED
from ..inference.measures import matched
from . import judgments
from .trust import Trust


@dataclass(frozen=True, eq=False)
class Trusts(Plotted):
    """Judges side by side."""

    judges: Sequence[Trust]

    @property
    def in_brief(self) -> str:
        return " ".join(one.sentence for one in self.judges)

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each judge."""
        rows = [(one.judgments.judge, one.size, one.kappa.value, one.kappa.low, one.kappa.high) for one in self.judges]
        return pd.DataFrame(rows, columns=["judge", "n", "kappa", "low", "high"])

    @property
    def notes(self) -> list[str]:
        notes = []
        for one in self.judges:
            notes += [*one.ratings.all_notes, *one.judgments.notes]
            notes += [*one.texts.scope.values(), *cluster_notes(one.texts, one.cluster)] if one.texts else []
        return list(dict.fromkeys(notes))

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON."""
        return {"judges": [one.to_dict() for one in self.judges], "notes": self.notes}


def _without_examples(people: Ratings, dimension: str, texts: Dataset | None) -> Ratings:
    """A judge was shown some answers, so it is not checked on those items, in any trial or from any system."""
    shown = {item for label in people.labels if label.name == dimension for item in label.example_items}
    if not (shown and texts):
        return people
    rows = [item.id for item in texts.items if item.name in shown]
    note = f"The judge has examples from {plural(len(shown), 'item')}. It is checked only on the others."
    return replace(people, frame=people.frame[~people.frame["item"].isin(rows)], notes=(*people.notes, note))


class Panel:
    """People's ratings on one question, against which judges are set. It remembers each judge's standing."""

    def __init__(
        self,
        ratings: Ratings,
        dimension: str,
        texts: Dataset | None,
        seed: int = DEFAULT_SEED,
        cluster: str | None = None,
    ) -> None:
        self.people = matched(texts, ratings) if texts else ratings.of_people
        self.people = _without_examples(self.people, dimension, texts)
        self._models = ratings.of_models
        self._dimension, self._texts, self._seed, self._cluster = dimension, texts, seed, cluster

    @property
    def has_models(self) -> bool:
        """This says whether a model is among the raters. It is then one of the judges."""
        return self._models is not None

    @memoized(1)
    def to_judge(self) -> Dataset:
        """Return the texts for a judge to score."""
        assert self._texts
        return judgments.to_judge(self.people, self._dimension, self._texts)

    def _standing(self, answered: judgments.Judgments) -> Trust:
        return Trust(answered, self.people, self._dimension, self._texts, self._seed, self._cluster)

    @memoized(8)
    def _of_ratings(self, judged: Ratings, name: str | None) -> list[Trust]:
        known = judged.matched(self._texts) if self._texts else judged
        return list(map(self._standing, judgments.imported(known, name, self.people, self._dimension)))

    @memoized(8)
    def _of_results(self, results: tuple[Result, ...]) -> list[Trust]:
        assert self._texts
        return [self._standing(judgments.scored(results, self.people, self._dimension, self._texts))]

    def trusts(
        self, scores: Scores | None, judged: Sequence[tuple[str, Ratings]] = (), only_those_that_fit: bool = False
    ) -> Trusts:
        """`scores` are of the texts `to_judge`, and `judged` has what models answered elsewhere, by name. A judge of
        other texts, or on another scale, is refused unless `only_those_that_fit` are wanted."""
        sources: list[Callable[[], list[Trust]]] = []
        if self._models and self._dimension in self._models.dimensions:
            sources.append(partial(self._of_ratings, self._models, None))
        sources += [partial(self._of_results, tuple(results)) for results in (scores.by_metric if scores else ())]
        sources += [partial(self._of_ratings, ratings, name) for name, ratings in judged]
        judges = []
        for source in sources:
            try:
                judges += source()
            except InputError:
                if not only_those_that_fit:
                    raise
        return Trusts(judges)
