"""A numeric column of the upload, taken as a metric."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.dataset import Dataset, Segment, require_known
from ..core.declaration import Metric, Option, Scale
from ..core.explanation import Explanation, Remark
from ..core.scorer import Counts, MeanScorer, Note, Settings
from . import column_names

DIRECTIONS = {"yes": True, "no": False, "none": None}
PERCENTILES = {"median": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99}
COLUMN_MARK = " (column)"
_METRIC_NAME = re.compile(
    r"(bleu|chrf|rouge|meteor|bert.?score|perplexity|distinct|self.bleu|n?dcg|[pr]@)|"
    r"(ter|em|exact.match|(token.|macro.)?f1|accuracy|length(.ratio)?|contains|overlap|faithfulness|mrr|map|"
    r"(answer|context).relevance|id|system|output)$",
    re.IGNORECASE,
)


def _label(settings: Settings) -> str:
    """A column is marked as one only if it could be taken for a metric that Scorelens computes."""
    name, summary = settings.text("name"), settings.text("summary")
    if _METRIC_NAME.match(name):
        name += COLUMN_MARK
    return f"{summary} {name}" if summary in PERCENTILES else name


def _scale(settings: Settings) -> Scale:
    name, direction, unit = (settings.text(option) for option in ("name", "higher_is_better", "unit"))
    return Scale(
        "as uploaded",
        DIRECTIONS.get(direction, column_names.higher_is_better(name)),
        percent=False,
        unit=unit or column_names.unit(name),
        significant=True,
        is_time=unit in ("ms", "s") or column_names.is_time(name),
    )


class ColumnScorer(MeanScorer):
    also_reads = ("numbers",)

    def prepare(self, dataset: Dataset) -> None:
        name = self.settings.text("name")
        if name not in dataset.number_names:
            name = self.settings["name"] = next((n for n in dataset.number_names if n.lower() == name.lower()), name)
        require_known("numeric column", [name], dataset.number_names)
        direction = _scale(self.settings).higher_is_better
        self.settings["higher_is_better"] = next(word for word, meant in DIRECTIONS.items() if meant is direction)
        if not self.settings["unit"]:
            del self.settings["unit"]
        self.percentile = PERCENTILES.get(self.settings.text("summary"))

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
        summary="The mean, or a percentile, of a numeric column that came with the outputs, such as COMET or latency.",
        formula=r"\text{score} = \frac{1}{m} \sum_{i=1}^{m} x_i",
        scorer=ColumnScorer,
        needs=(),
        scale=Scale("as uploaded", None, percent=False),
        scale_of=_scale,
        label_of=_label,
        options=(
            Option("name", "", "The column."),
            Option("higher_is_better", "auto", "auto goes by the name.", choices=("auto", *DIRECTIONS)),
            Option("unit", "", "The unit, such as ms or $. By default it is taken from the name."),
            Option("summary", "mean", "How the values of the outputs are summed up.", choices=("mean", *PERCENTILES)),
        ),
        caveats=(
            "A column whose name does not say which way is better has no best system until you do.",
            "A column of 0 and 1 is shown as a rate, and a time also has its median and 95th percentile.",
            "A percentile is interpolated between the two nearest values, as NumPy does by default.",
        ),
        suits=lambda dataset: bool(dataset.number_names),
    ),
)
