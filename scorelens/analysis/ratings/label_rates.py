"""How often each label applies to each system's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from scorelens.metrics import Label
from scorelens.ratings import Ratings
from scorelens.wording import plural, spoken

from ..inference.estimate import Estimate
from ..inference.measure import Measure

NO_RATES = "No label has a rate yet. Rates need outputs that were drawn at random, so review a random sample."


def _written(estimate: Estimate) -> str:
    span = f" (95% interval: {estimate.span[0]:.0%} to {estimate.span[1]:.0%})" if estimate.span else ""
    return f"{estimate.value:.0%}{span}"


@dataclass(frozen=True)
class LabelRate:
    """`rates` are by system. `outputs` counts all that have the label, in the sample or not, and `unknown` those that
    were labelled only before it existed."""

    label: Label
    rates: dict[str, Estimate]
    outputs: int
    unknown: int

    @property
    def usual_rate(self) -> float:
        return fmean(rate.value or 0 for rate in self.rates.values()) if self.rates else -1

    @property
    def title(self) -> str:
        return f"{self.label.name} (proposed by a model)" if self.label.by_model else self.label.name

    def to_dict(self) -> dict[str, Any]:
        rates = [
            {"system": system, "rate": rate.value, "low": rate.low, "high": rate.high, "n": rate.items}
            for system, rate in self.rates.items()
        ]
        about = {"label": self.label.name, "description": self.label.description, "by_model": self.label.by_model}
        return about | {"outputs": self.outputs, "unknown": self.unknown, "rates": rates}


def label_rates(ratings: Ratings, measures: Sequence[Measure], seed: int) -> list[LabelRate]:
    """The most common label comes first."""
    by_name, listed = {measure.dimension: measure for measure in measures}, []
    for label in ratings.labels:
        measure, name = by_name.get(label.name), label.name
        estimates = zip(measure.systems, measure.estimates(seed), strict=True) if measure else ()
        rates = {system: estimate for system, estimate in estimates if estimate.value is not None}
        given = ratings.frame[(ratings.frame["dimension"] == name) & (ratings.frame["value"] == 1)]
        having = {*given[["item", "system"]].itertuples(index=False, name=None)}
        having |= {(one.item, one.system) for one in ratings.comments if name in one.labels}
        known = {(one.item, one.system) for one in ratings.comments if name not in one.unseen}
        unknown = {(one.item, one.system) for one in ratings.comments} - known
        listed.append(LabelRate(label, rates, len(having), len(unknown)))
    return sorted(listed, key=lambda one: (-one.usual_rate, -one.outputs))


def sentence_on(listed: Sequence[LabelRate]) -> str:
    if not listed or not (first := listed[0]).rates:
        return NO_RATES
    if first.usual_rate == 0:
        return "No output that counts has a label so far."
    by_rate = sorted(first.rates.items(), key=lambda pair: -(pair[1].value or 0))
    if len(by_rate) == 1:
        ((system, rate),) = by_rate
        outputs = f"{plural(rate.items, 'output')} of {system}" if system else plural(rate.items, "output")
        return f'The most common label is "{first.label.name}", on {_written(rate)} of {outputs}.'
    ends = [f"{_written(rate)} for {system}" for system, rate in (by_rate[0], by_rate[-1])]
    rates = spoken(ends) if len(by_rate) == 2 else f"from {ends[0]} down to {ends[1]}"
    return f'The most common label is "{first.label.name}". Its rate is {rates}.'
