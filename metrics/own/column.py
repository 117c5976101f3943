"""A numeric column of the upload, taken as a metric."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.dataset import Dataset, Segment, require_known
from ..core.declaration import Metric, Option, Scale
from ..core.explanation import Explanation, Remark
from ..core.scorer import Counts, MeanScorer, Note

_EXPENSES = {"latency", "duration", "seconds", "cost", "tokens"}
_RATES = {"per", "s", "sec", "score"}  # as in tokens_per_second, of which more is better


def is_expense(name: str) -> bool:
    """Whether a column is named for time, tokens or money spent, of which less is better."""
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    return bool(words & _EXPENSES) and not words & _RATES


class ColumnScorer(MeanScorer):
    also_reads = ("numbers",)

    def prepare(self, dataset: Dataset) -> None:
        name = self.settings.text("name")
        if name not in dataset.number_names:
            name = self.settings["name"] = next((n for n in dataset.number_names if n.lower() == name.lower()), name)
        require_known("numeric column", [name], dataset.number_names)

    def _value(self, segment: Segment) -> float:
        return dict(segment.output.numbers).get(self.settings.text("name"), np.nan)

    def count(self, segments: Sequence[Segment]) -> Counts:
        values = list(map(self._value, segments))
        return self.counted(values, [Note(int(r), "n/a: the cell is empty.") for r in np.flatnonzero(np.isnan(values))])

    def explain(self, segment: Segment) -> Explanation:
        return Explanation(self._value(segment), [Remark("This number was uploaded with the output.")])


METRICS = (
    Metric(
        id="column",
        label="{name} (column)",
        family="Uploaded",
        headline=True,
        summary="The mean of a numeric column that came with the outputs, such as COMET or a judge's score.",
        formula=r"\text{score} = \frac{1}{m} \sum_{i=1}^{m} x_i",
        scorer=ColumnScorer,
        needs=(),
        scale=Scale("as uploaded", percent=False),
        options=(
            Option("name", "", "The column."),
            Option("higher_is_better", True, "Turn off for a cost or an error."),
        ),
        caveats=("Unless you name the metric yourself, lower is better for latency, duration, tokens and cost.",),
        suits=lambda dataset: bool(dataset.number_names),
    ),
)
