"""Agreement and correlation as grids."""

from collections.abc import Mapping
from typing import Any

from scorelens.analysis.agreement import Agreement
from scorelens.analysis.measure import Measure
from scorelens.ratings import Ratings

from .grid import Display, Grid, score_grid

_PLAIN = Display()


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.0%}"


def _span(low: float | None, high: float | None) -> str:
    return "n/a" if low is None or high is None else f"{low:z.2f} to {high:z.2f}"


def rating_measures(ratings: Ratings) -> list[Measure]:
    """Each dimension, then their average if there are several on one scale."""
    dimensions: list[str | None] = [*ratings.dimensions]
    scales = {(ratings.scales[d][-1], d in ratings.lower_is_better) for d in ratings.dimensions}
    if len(dimensions) > 1 and len(scales) == 1:
        dimensions.append(None)
    items = sorted(ratings.frame["item"].unique())
    return [Measure.of_ratings(ratings, dimension, items, ratings.systems) for dimension in dimensions]


def means_grid(measures: list[Measure]) -> Grid:
    grid = score_grid(measures[0].systems, [measure.summary(measure.intervals()) for measure in measures], _PLAIN)
    return Grid(["System", *(m.dimension.capitalize() for m in measures)], grid.rows, grid.footnotes)


def agreement_grid(agreement: Agreement) -> Grid:
    rows = [
        (
            d.dimension,
            f"{d.outputs:,}",
            d.alpha["ordinal"],
            _span(*(d.interval or (None, None))),
            _percent(d.exact),
            _percent(d.within_one),
        )
        for d in agreement.dimensions
    ]
    return Grid.plain(
        ["Dimension", "Outputs", "Alpha (ordinal)", "95% interval", "Same rating", "Within one point"], rows
    )


def coefficient_grid(agreement: Agreement) -> Grid:
    names = {"fleiss_kappa": "Fleiss' kappa", "gwet_ac1": "Gwet's AC1", "gwet_ac2": "Gwet's AC2 (quadratic)"}
    columns = [
        {f"Alpha ({level})": value for level, value in d.alpha.items()}
        | {names[n]: v for n, v in d.others.items()}
        | d.icc
        for d in agreement.dimensions
    ]
    rows = [(name, *(column.get(name) for column in columns)) for name in dict.fromkeys(n for c in columns for n in c)]
    return Grid.plain(["Coefficient", *(d.dimension for d in agreement.dimensions)], rows, digits=3)


def correlation_grid(found: Mapping[str, Any]) -> Grid:
    """From Correlations.to_dict()."""
    entries = sorted(
        [*found["correlations"], *found["baseline"]],
        key=lambda e: (e["dimension"], e["level"], -abs(e[found["interval_of"]] or 0)),
    )
    rows = [
        (e["dimension"], e["level"], e["metric"], e["pearson"], e["spearman"], e["kendall"], _span(e["low"], e["high"]))
        for e in entries
    ]
    header = [
        "Dimension",
        "Level",
        "Metric",
        "Pearson",
        "Spearman",
        "Kendall",
        f"95% interval ({found['interval_of'].title()})",
    ]
    return Grid.plain(header, rows, [found["sample"]] if "sample" in found else [], labels=3, digits=3)
