"""What every metric computes: per-segment statistics that add up, and a pure aggregate of their sum."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from importlib.metadata import version
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .dataset import Dataset, Segment
from .explanation import Explanation, Table

VERSION = "0.3.0"

Value = str | int | float | bool
Floats = NDArray[np.float64]
Details = dict[str, float | list[float] | None]


class Settings(dict[str, Value]):
    """Option values, read by type."""

    def text(self, name: str) -> str:
        return str(self[name])

    def flag(self, name: str) -> bool:
        return bool(self[name])

    def whole(self, name: str) -> int:
        return int(self[name])

    def number(self, name: str) -> float:
        return float(self[name])


class Figure(NamedTuple):
    """One of a score's details, for a table. If `scaled`, it is on the score's own scale."""

    label: str
    value: float | None
    scaled: bool


class NoteKind(StrEnum):
    """Code goes by a note's kind, and never by its wording. The values are stored."""

    REMARK = "remark"
    LEFT_OUT = "left out"  # the item cannot be scored, whatever a system writes
    NO_OUTPUT = "no output"
    OWN_TEMPERATURE = "own temperature"  # a judge ran at its own


class Note(NamedTuple):
    """A warning about one row. Rows with the same `text` are reported together."""

    row: int
    text: str
    detail: str = ""
    kind: NoteKind = NoteKind.REMARK

    def __str__(self) -> str:
        return f"{self.text} {self.detail}".strip()


@dataclass(frozen=True)
class Counts:
    """One row of statistics per segment; a row of NaN is undefined, and a note says why.

    `rationales` are a judge's or a function's reasons. `to_retry` rows failed for a passing reason and are not stored.
    """

    stats: Floats
    notes: list[Note] = field(default_factory=list)
    rationales: dict[int, str] = field(default_factory=dict)
    to_retry: frozenset[int] = frozenset()


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Floats:
    """top / bottom, or `otherwise` where bottom is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.equal(bottom, 0), otherwise, np.divide(top, bottom))


def f_measure(precision: ArrayLike, recall: ArrayLike, beta: float = 1.0) -> Floats:
    p, r = np.asarray(precision), np.asarray(recall)
    return ratio((1 + beta**2) * p * r, beta**2 * p + r)


installed_version = cache(version)


class Scorer(ABC):
    """A metric prepared for one Dataset. It is sent to workers, so it holds settings and never a model.

    A subclass settles its "auto" options in `prepare` by writing to `self.settings`, so that they reach
    the signature, and with it the key of stored statistics.
    """

    libraries: ClassVar[tuple[str, ...]] = ()
    batch: ClassVar[int] = 16  # segments handed to a model or an endpoint at a time
    threads: ClassVar[int] = 1  # more pays only where compiled loops take most of the time
    unscaled: ClassVar[tuple[str, ...]] = ()  # the details that are not on the score's scale
    also_reads: tuple[str, ...] = ()  # fields of Item and Output, beyond those that the metric needs
    percentile: float | None = None  # if the corpus score is the value that this share of the rows is below
    equals = ""  # the library whose numbers these are, where Scorelens does the counting itself
    width: int

    def __init__(self, metric: str, settings: Settings, dataset: Dataset) -> None:
        self.metric = metric
        self.settings = settings
        self.remarks: list[str] = []
        self.better_options: dict[str, Value] = {}  # that suit this Dataset, as the last remark explains
        self.prepare(dataset)

    def prepare(self, dataset: Dataset) -> None:  # noqa: B027  (optional to override)
        """Look at the whole Dataset before any segment is counted."""

    @classmethod
    def models(cls, settings: Settings, dataset: Dataset) -> tuple[str, ...]:
        """The models that must be on this computer before the scorer is made."""
        return (settings.text("model"),) if "model" in settings else ()

    def characters_read(self, segment: Segment) -> int:
        """How much text a model reads for the segment, for estimating time."""
        return len(segment.candidate)

    def reads_beside(self, segment: Segment) -> Mapping[str, object]:
        """Whatever else of the Dataset a segment's statistics depend on."""
        return {}

    @abstractmethod
    def count(self, segments: Sequence[Segment]) -> Counts: ...

    @abstractmethod
    def aggregate(self, totals: Floats) -> Floats:
        """Scores from summed statistics, along the last axis of an array of any shape."""

    @abstractmethod
    def explain(self, segment: Segment) -> Explanation: ...

    def corpus_score(self, totals: Floats) -> float:
        return float(self.aggregate(totals))

    def row_scores(self, stats: Floats) -> Floats:
        return self.aggregate(stats)

    def details(self, totals: Floats) -> Details:
        return {}

    def figures(self, totals: Floats) -> list[Figure]:
        return [
            Figure(name.replace("_", " ").capitalize(), value, name not in self.unscaled)
            for name, value in self.details(totals).items()
            if not isinstance(value, list)
        ]

    def overview(self, segments: Sequence[Segment]) -> Table | None:
        """Sum up what the segments have in common, beyond their score."""
        return None

    def corpus_notes(self, totals: Floats) -> list[str]:
        return []

    def signature(self) -> str:
        """Every setting and library version that can change the number."""
        fields = {**self.settings, **{name: installed_version(name) for name in self.libraries}}
        return "|".join(f"{n}:{('no', 'yes')[v] if isinstance(v, bool) else v}" for n, v in fields.items())

    def row_signature(self) -> str:
        """A row's score may come from other settings than a corpus's."""
        return self.signature()


class MeanScorer(Scorer):
    """A metric whose corpus score is the mean of its rows: the statistics are `parts`, then a 1."""

    parts: ClassVar[tuple[str, ...]] = ("score",)
    bounds: tuple[float, float] | None = None  # of a row, unless its scale is 0 to 100

    def __init__(self, metric: str, settings: Settings, dataset: Dataset) -> None:
        self.width = len(self.parts) + 1
        self.shown = 0
        super().__init__(metric, settings, dataset)

    def counted(self, values: ArrayLike, notes: Sequence[Note] = ()) -> Counts:
        parts = np.asarray(values, dtype=float).reshape(-1, len(self.parts))
        stats = np.column_stack([parts, np.ones(len(parts))])
        stats[np.isnan(stats).any(axis=1)] = np.nan
        return Counts(stats, list(notes))

    def aggregate(self, totals: Floats) -> Floats:
        return ratio(totals[..., self.shown], totals[..., -1], np.nan)

    def details(self, totals: Floats) -> Details:
        named = zip(self.parts, totals / totals[-1], strict=False)
        return {name: float(value) for name, value in named if name != "score"}


def undefined(rows: int, width: int, reason: str) -> Counts:
    return Counts(np.full((rows, width), np.nan), [Note(row, reason) for row in range(rows)])
