"""A judge's standing, and estimates of human scores, as grids."""

from collections.abc import Callable, Sequence

from scorelens.analysis.inference.estimate import Estimate
from scorelens.analysis.judges.human_scores import Estimation, HumanScore
from scorelens.analysis.judges.panel import Trusts
from scorelens.analysis.judges.trust import Trust
from scorelens.wording import number

from .grid import Cell, Grid

KAPPA = "Kappa is 1 for perfect agreement and 0 for chance. A near miss counts as partial agreement."


def _cell(found: Estimate, written: Callable[[float | None], str] = number) -> Cell:
    return Cell(written(found.value), detail=" to ".join(map(written, found.span or ())))


def trust_grid(found: Trusts) -> Grid:
    """The raters' own row is on the outputs of the first judge."""
    first = found.judges[0]
    rows = [(f"{one.judgments.judge} and a rater", one.size, one.kappa, one.same) for one in found.judges]
    if first.raters_same is not None:
        rows.append(("One rater and another", first.size_rated_twice, first.raters_kappa, first.raters_same))
    cells = [[Cell(who), Cell(f"{n:,}"), _cell(kappa), Cell(f"{same:.0%}")] for who, n, kappa, same in rows]
    return Grid(["Agreement between", f"{first.noun.capitalize()}s", "Kappa", "Same answer"], cells, [KAPPA])


def confusion_grid(found: Trust) -> Grid:
    table = found.confusion
    rows = [(f"People: {name}", *(f"{count:,}" for count in counts)) for name, *counts in table.itertuples()]
    return Grid.plain([f"{found.judgments.judge}:", *table.columns], rows)


def _score_grid(found: Estimation, scores: Sequence[HumanScore], title: str, footnotes: Sequence[str] = ()) -> Grid:
    rows = [
        [
            Cell(one.system if one.baseline is None else f"{one.system} − {one.baseline}"),
            _cell(one.estimate, found.written),
            _cell(one.alone, found.written),
            Cell(f"{one.estimate.items:,}"),
            Cell(f"{one.estimate.items * one.gain:,.0f}"),
        ]
        for one in scores
    ]
    return Grid(
        [title, f"With {found.metric.label}", "Ratings alone", "Outputs rated", "Equivalent ratings"], rows, footnotes
    )


def estimate_grid(found: Estimation) -> Grid:
    return _score_grid(found, found.systems, found.predicted.human.label)


def difference_grid(found: Estimation) -> Grid:
    note = "Each difference is estimated on its own, and its interval is not widened for the number of pairs."
    return _score_grid(found, found.differences, "Difference", [note])
