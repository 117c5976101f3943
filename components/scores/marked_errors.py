"""The errors that raters marked, drawn over an output."""

from collections.abc import Iterable

import pandas as pd

from scorelens.metrics import Dataset
from scorelens.ratings import Ratings

from ..shell import text


def _marks(output: str, errors: pd.DataFrame) -> list[text.Mark]:
    """A span whose text has moved, as when reasoning was set apart, is looked for."""
    marks = []
    for error in errors.dropna(subset="start").to_dict("records"):
        start = error["start"] if output[error["start"] : error["end"]] == error["text"] else output.find(error["text"])
        if start >= 0:
            marks.append(text.Mark(start, start + len(error["text"]), error["severity"] in ("major", "critical")))
    return marks


def marked_errors(rated: Iterable[Ratings], dataset: Dataset, system: str, row: int) -> None:
    output, item = dataset.segment(system, row).candidate.strip(), dataset.items[row].id
    for ratings in rated:
        here = ratings.frame[(ratings.frame["item"] == item) & (ratings.frame["system"] == system)]
        for dimension, rater, penalty in here[["dimension", "rater", "value"]].itertuples(index=False):
            if ratings.kind(dimension).summary != "penalty":
                continue
            errors = ratings.errors(dimension)
            errors = errors[(errors["item"] == item) & (errors["system"] == system) & (errors["rater"] == rater)]
            who = f"{rater} (simulated)" if ratings.simulated else rater
            text.marked(f"Errors marked by {who}: penalty {penalty:g}", output, _marks(output, errors))
            text.notes(
                f"{', '.join(filter(None, [e['severity'].capitalize(), e['category']]))}: {e['text'] or '(missing)'}"
                for e in errors.to_dict("records")
            )
