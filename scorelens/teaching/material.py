"""The teaching texts, read from the data files beside this one."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scorelens.metrics import REGISTRY, Metric, Spec, parse

from .playground import PlaygroundState


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Lesson:
    title: str
    families: Sequence[str]
    plain: str
    use: str
    fails: str
    look: str
    example: Mapping[str, Any] | None = None
    widget: str = "playground"
    formula: str = ""
    symbols: str = ""
    citation: str = ""
    metrics: Sequence[str] = ()
    rows: Sequence[Mapping[str, str]] = ()
    replies: Sequence[str] = ()
    raters: Sequence[str] = ()

    @property
    def trials(self) -> list[dict[str, Any]]:
        """Read `rows` that have a tick or a cross for each trial as a log."""
        return [
            {"id": row["task"], "system": system, "trial": trial, "output": mark, "passed": int(mark == "✓")}
            for row in self.rows
            for system in list(row)[1:]
            for trial, mark in enumerate(row[system].split(), 1)
        ]

    @property
    def subjects(self) -> list[Metric]:
        return [metric for metric in REGISTRY.values() if metric.family in self.families]

    @property
    def formulas(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.formula, *(metric.formula for metric in self.subjects)])))

    @property
    def citations(self) -> list[str]:
        return list(
            dict.fromkeys(filter(None, [self.citation, *(str(metric.citation or "") for metric in self.subjects)]))
        )


@dataclass(frozen=True)
class Task:
    name: str
    metrics: Sequence[str]
    why: str
    example: str


@dataclass(frozen=True)
class Question:
    ask: str
    right: int
    options: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Convention:
    name: str
    metric: str
    differs: str

    @property
    def spec(self) -> Spec:
        return parse(self.metric)


_PLAYGROUND, _LEARN = _read("playground.toml"), _read("lessons.toml")
SCENARIOS = {
    entry["name"]: PlaygroundState.of(entry | {"scenario": entry["name"]}) for entry in _PLAYGROUND["scenarios"]
}
POINTS: dict[str, str] = {entry["name"]: entry["point"] for entry in _PLAYGROUND["scenarios"]}
CONVENTIONS = [Convention(**entry) for entry in _PLAYGROUND["conventions"]]
LESSONS = {entry["title"]: Lesson(**entry) for entry in _LEARN["lessons"]}
TASKS = {entry["name"]: Task(**entry) for entry in _LEARN["tasks"]}
QUIZ = [Question(**entry) for entry in _read("quiz.toml")["questions"]]
READY_CLASS = _read("class.toml")
