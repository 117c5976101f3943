"""Where a difference between two systems comes from."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from scorelens.metrics import Dataset, parse, text
from scorelens.scoring import Result, Run

from .measure import Measure

MAX_SLICES = 20
NGRAM_SAMPLE = 20_000


def bleu_parts(a: Result, b: Result) -> dict[str, float]:
    """BLEU(b) - BLEU(a), shared out over brevity and the n-gram orders; empty if either is 0.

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


def by_length(dataset: Dataset) -> dict[str, list[int]]:
    """Rows in up to five groups of like size, by the words in the reference or, failing that, the source."""
    texts = (next(filter(None, item.references), item.source or "") for item in dataset.items)
    lengths = np.array([len((t if t.isascii() else text.space_characters(t)).split()) for t in texts])
    edges = np.unique(np.quantile(lengths, [0.2, 0.4, 0.6, 0.8], method="lower"))
    bins = np.searchsorted(edges, lengths)
    groups = (np.flatnonzero(bins == k) for k in np.unique(bins))
    return {f"{lengths[rows].min()}–{lengths[rows].max()} words": rows.tolist() for rows in groups}


def by_tag(dataset: Dataset, tag: str) -> dict[str, list[int]]:
    """Rows by the tag's commonest values."""
    groups = defaultdict(list)
    for row, item in enumerate(dataset.items):
        groups[dict(item.tags).get(tag, "(none)")].append(row)
    return dict(sorted(sorted(groups.items(), key=lambda group: -len(group[1]))[:MAX_SLICES]))


def slice_scores(
    measure: Measure, dataset: Dataset, groups: Mapping[str, Sequence[int]], systems: Sequence[str]
) -> dict[str, list[float | None]]:
    """Each system's score on each group, which is named with its number of rows."""
    found: dict[str, list[float | None]] = {}
    for name, members in groups.items():
        rows = [row for row in members if measure.common[row]]
        if rows and measure.additive:
            totals = (measure.stats[measure.systems.index(system)][rows].sum(axis=0) for system in systems)
            found[f"{name} (n={len(rows):,})"] = [float(measure.aggregate(one)) for one in totals]
        elif rows:
            results = Run(dataset.narrow(systems).take(rows), parse(measure.name)).results()
            found[f"{name} (n={len(rows):,})"] = [result.score for result in results]
    return found


def exclusive_ngrams(dataset: Dataset, a: str, b: str, order: int) -> list[list[tuple[str, int]]]:
    """For a and for b: the reference n-grams it most often has where the other lacks them, net of the reverse."""
    lead: Counter[text.Gram] = Counter()
    for row in range(0, len(dataset.items), 1 + len(dataset.items) // NGRAM_SAMPLE):
        wanted: Counter[text.Gram] = Counter()
        for reference in dataset.items[row].references:
            wanted |= Counter(text.ngrams(text.words(reference), order))
        ours, theirs = (
            Counter(text.ngrams(text.words(dataset.segment(s, row).candidate), order)) & wanted for s in (a, b)
        )
        lead.update(ours)
        lead.subtract(theirs)
    return [[(" ".join(gram), count) for gram, count in side.most_common(15)] for side in (+lead, -lead)]


def largest_differences(measure: Measure, a: str, b: str, most: int = 50) -> list[int]:
    """The rows on which the two systems' scores are furthest apart."""
    gaps = np.nan_to_num(np.abs(measure.rows[:, measure.systems.index(b)] - measure.rows[:, measure.systems.index(a)]))
    return [int(row) for row in np.argsort(-gaps, kind="stable")[:most] if gaps[row] > 0]
