"""Where a difference between two systems comes from."""

import math
from collections import Counter
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from scorelens.metrics import Dataset, Floats, RepeatedTrials, TrialsScorer, memoized, text
from scorelens.scoring import Result

from ..inference.measure import Measure

NGRAM_SAMPLE = 20_000


def bleu_parts(a: Result, b: Result) -> dict[str, float]:
    """Share BLEU(b) - BLEU(a) out over brevity and the n-gram orders. There are no parts if either is 0.

    log BLEU is a sum of these parts, and multiplying by the scores' logarithmic mean makes them add up to the
    difference.
    """
    if not a.score or not b.score:
        return {}
    mean = a.score if math.isclose(a.score, b.score) else (b.score - a.score) / math.log(b.score / a.score)
    ours, theirs = (cast(dict[str, Any], result.details) for result in (a, b))
    parts = {"Brevity": math.log(theirs["brevity_penalty"] / ours["brevity_penalty"])}
    orders = zip(ours["weights"], ours["precisions"], theirs["precisions"], strict=True)
    parts |= {f"{n}-grams": weight * math.log(q / p) for n, (weight, p, q) in enumerate(orders, 1) if weight}
    return {name: mean * part for name, part in parts.items()}


@memoized(8)
def exclusive_ngrams(dataset: Dataset, a: str, b: str, order: int) -> list[list[tuple[str, int]]]:
    """List, for a and then for b, the reference n-grams that it has more often than the other does."""
    lead: Counter[text.Gram] = Counter()
    for row in range(0, len(dataset.items), 1 + len(dataset.items) // NGRAM_SAMPLE):
        wanted: Counter[text.Gram] = Counter()
        for reference in dataset.items[row].references:
            wanted |= Counter(text.ngrams(text.words(reference), order))
        lead.update(Counter(text.ngrams(text.words(dataset.segment(a, row).candidate), order)) & wanted)
        lead.subtract(Counter(text.ngrams(text.words(dataset.segment(b, row).candidate), order)) & wanted)
    return [[(" ".join(gram), count) for gram, count in side.most_common(15)] for side in (+lead, -lead)]


class ItemGap(NamedTuple):
    """Two systems' scores on one item, and the row of each one's output. Of several trials, those are the two that
    show the gap best."""

    score_a: float
    score_b: float
    row_a: int
    row_b: int


def changed_items(measure: Measure, a: str, b: str) -> tuple[NDArray[np.intp], Floats]:
    """Find the first row of each item on which the systems differ, the largest gap first, and b's lead on it."""
    leads = np.nan_to_num(measure.item_scores(b) - measure.item_scores(a))
    order = np.argsort(-np.abs(leads), kind="stable")
    rows = order[np.abs(leads[order]) > 1e-9]
    return rows, leads[rows]


def item_gap(measure: Measure, a: str, b: str, row: int) -> ItemGap:
    trials, ours, theirs = measure.trials, measure.rows_of(a), measure.rows_of(b)
    if not isinstance(trials, RepeatedTrials):
        return ItemGap(float(ours[row]), float(theirs[row]), row, row)
    rows = trials.rows_of_items[trials.item_of_row[row]]
    score_a, score_b = float(np.nanmean(ours[rows])), float(np.nanmean(theirs[rows]))
    if measure.results and isinstance(scorer := measure.results[0].scorer, TrialsScorer):
        ours, theirs = (scorer.passes_in(measure.results[measure.systems.index(s)].counts) for s in (a, b))
    side = 1 if score_b > score_a else -1
    return ItemGap(score_a, score_b, rows[np.nanargmin(side * ours[rows])], rows[np.nanargmax(side * theirs[rows])])
