"""How well one metric tracks people: within items, pooled, or by system."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from scorelens.metrics import Floats, memoized, ratio
from scorelens.scoring.results import finite

from .association import across_columns, weighted
from .measure import Measure

MIN_SYSTEMS = {"item": 2, "pooled": 1, "system": 4}


def _rated_rows(metric: Measure, human: Measure) -> tuple[Floats, Floats, NDArray[np.bool_], list[int]]:
    """The metric's and people's rows [rated item, rated system], and where those are among the metric's."""
    items = np.asarray(~np.isnan(human.rows).all(axis=1))
    columns = [metric.systems.index(system) for system in human.systems]
    return metric.rows[items][:, columns], human.rows[items], items, columns


def _system_scores(metric: Measure, human: Measure, weights: Floats) -> tuple[Floats, Floats]:
    """The metric's and people's [weighting, system], on the outputs that have both."""
    x, y, items, columns = _rated_rows(metric, human)
    both = ~np.isnan(x) & ~np.isnan(y)
    drawn = weights @ both
    ours, theirs = (ratio(weights @ np.where(both, v, 0), drawn, np.nan) for v in (x, y))
    if metric.additive:  # a system's score is its corpus score, which for BLEU is not the mean of its rows
        stats = (np.where(both[:, [k]], metric.stats[column][items], 0) for k, column in enumerate(columns))
        ours = np.where(drawn > 0, np.column_stack([metric.aggregate(weights @ one) for one in stats]), np.nan)
    if ranking := human.ranking:
        strengths = ranking.strengths_under(weights[:, pd.Index(human.item_ids)[items].get_indexer(ranking.item_ids)])
        theirs = pd.DataFrame(strengths, columns=ranking.systems).reindex(columns=human.systems).to_numpy()
    return ours, theirs.round(12)


def correlations_under(metric: Measure, human: Measure, level: str, coefficient: str, weights: Floats) -> Floats:
    """The correlation under each weighting of the rated items."""
    if len(human.systems) < MIN_SYSTEMS[level]:
        return np.full(len(weights), np.nan)
    if level == "system":
        return across_columns(*_system_scores(metric, human, weights), coefficient)
    x, y, _, _ = _rated_rows(metric, human)
    if level == "pooled":
        both = ~np.isnan(x) & ~np.isnan(y)
        return weighted(x[both], y[both], weights[:, np.nonzero(both)[0]], coefficient)
    each = across_columns(x, y, coefficient)
    return ratio(weights @ np.nan_to_num(each), weights @ ~np.isnan(each), np.nan)


def rated_items(human: Measure) -> int:
    return int((~np.isnan(human.rows).all(axis=1)).sum())


def correlation(metric: Measure, human: Measure, level: str, coefficient: str) -> float | None:
    return finite(correlations_under(metric, human, level, coefficient, np.ones((1, rated_items(human))))[0])


@memoized(1)
def _output_pairs(human: Measure) -> pd.DataFrame:
    """How people order each pair of an item's outputs: row, first, second, and the first one's lead."""
    if human.ranking is None:
        first, second = np.triu_indices(len(human.systems), 1)
        leads = human.sign * (human.rows[:, first] - human.rows[:, second])
        row, pair = np.nonzero(~np.isnan(leads))
        return pd.DataFrame({"row": row, "first": first[pair], "second": second[pair], "lead": leads[row, pair]})
    votes = human.ranking.votes
    left, right = (pd.Index(human.systems).get_indexer(pd.Index(votes[side])) for side in ("left", "right"))
    row = pd.Index(human.item_ids).get_indexer(pd.Index(votes["item"]))
    keys = {"row": row, "first": np.minimum(left, right), "second": np.maximum(left, right)}
    leads = (votes["share"].to_numpy() - 0.5) * np.sign(right - left)
    return pd.DataFrame(keys | {"lead": leads}).groupby(list(keys), as_index=False).sum()


def pairwise_accuracy(metric: Measure, human: Measure, level: str) -> float | None:
    """The share of pairs, of one item's outputs or of systems, that the metric orders as people do. Pairs that people
    tie are left out, and one that the metric ties counts half."""
    if level == "pooled":
        return None
    if level == "item":
        pairs, ours = _output_pairs(human), metric.rows[:, [metric.systems.index(s) for s in human.systems]]
        row, first, second = pairs[["row", "first", "second"]].to_numpy(int).T
        our_lead, their_lead = ours[row, first] - ours[row, second], pairs["lead"].to_numpy()
    else:
        ours = _system_scores(metric, human, np.ones((1, rated_items(human))))[0][0]
        theirs = human.sign * np.array(human.scores, float)
        our_lead, their_lead = np.subtract.outer(ours, ours), np.subtract.outer(theirs, theirs)
    decided = (np.abs(their_lead) > 1e-9) & ~np.isnan(our_lead)
    agreeing = np.sign(metric.sign * our_lead[decided].round(9)) * np.sign(their_lead[decided])
    return float(agreeing.mean() + 1) / 2 if decided.any() else None
