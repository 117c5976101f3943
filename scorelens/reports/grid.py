"""A table of formatted cells, which every text format and the pages draw alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median_high

from scorelens.analysis.comparison.summary import Summary
from scorelens.analysis.inference.estimate import Interval
from scorelens.analysis.inference.measure import Measure
from scorelens.metrics import Scale
from scorelens.wording import decimals_for, number, on_scale

MARK = "†"


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    marked: bool = False
    detail: str = ""
    link: str = ""  # an address within the app, which only a page draws


@dataclass(frozen=True)
class Grid:
    """The first `labels` columns are names; the rest are numbers. LaTeX gives it a `caption`, refers to it by its
    `name`, and puts intervals beside the figures if it `shows_intervals`."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    footnotes: Sequence[str] = ()
    labels: int = 1
    name: str = ""
    caption: str = ""
    shows_intervals: bool = False

    @classmethod
    def plain(
        cls,
        header: Sequence[str],
        rows: Sequence[Sequence[object]],
        footnotes: Sequence[str] = (),
        labels: int = 1,
        digits: int = 2,
    ) -> "Grid":
        cells = [
            [Cell(number(v, digits) if v is None or isinstance(v, float) else str(v)) for v in row] for row in rows
        ]
        return cls(header, cells, footnotes, labels)

    def of_intervals(self) -> "Grid | None":
        """Make a table of the intervals that stand under this one's figures, for a format with no room for them."""
        rows = [
            [*row[: self.labels], *(Cell(cell.detail or "n/a") for cell in row[self.labels :])] for row in self.rows
        ]
        if not any(cell.detail for row in self.rows for cell in row):
            return None
        return replace(
            self,
            rows=rows,
            footnotes=["These are the 95% intervals of the scores in the table before."],
            name=f"{self.name} intervals",
            caption="The 95% intervals of the scores.",
        )


@dataclass(frozen=True)
class Display:
    """With `unit`, scores that are kept on 0-100 are shown on 0-1. A page `rounds` to the digits that intervals
    support, and an export does not."""

    unit: bool = False
    rounds: bool = False
    decimals: int | None = None  # of a score as it is kept

    def fitted_to(self, spans: Iterable[Interval | None], line: float | None = None) -> "Display":
        """Give all the figures of one column the decimals that its usual interval supports, unless they are set."""
        if self.decimals is not None or not self.rounds:
            return self
        supported = [count for span in spans if span and (count := decimals_for(span, line)) is not None]
        return replace(self, decimals=median_high(supported) if supported else None)

    def factor(self, scale: Scale) -> float:
        return 0.01 if self.unit and scale.percent else 1

    def digits(self, scale: Scale) -> int:
        decimals = 2 if self.decimals is None else self.decimals
        return decimals if self.factor(scale) == 1 else decimals + 2

    def number(self, value: float | None, scale: Scale) -> str:
        if not scale.percent:
            return on_scale(value, scale, decimals=self.decimals)
        return number(value and value * self.factor(scale), self.digits(scale))

    def out_of(self, scale: Scale) -> str:
        """Give the words that say where the scale ends, if it has a top."""
        return f" out of {100 * self.factor(scale):g}" if scale.range == "0 to 100" else ""

    def span(self, span: Interval | None, scale: Scale) -> str:
        return f"{self.number(span[0], scale)} to {self.number(span[1], scale)}" if span else ""


def heading(measure: Measure | Summary) -> str:
    return measure.label + (" ↓" if measure.scale.higher_is_better is False else "")
