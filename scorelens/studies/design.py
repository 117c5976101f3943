"""What a study asks, and of whom."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scorelens.metrics import STANDARD_RUBRIC, Dataset, Dimension, InputError
from scorelens.spoiling import garble

MAX_OUTPUTS = 100_000
LOWERED_BY_GARBLING = ("fluency", "coherence", "quality")
_KEY_COLUMNS = {"id", "item", "system", "output", "output_id", "rater", "simulated"}  # of an export
GUIDELINES = "Read each text, then answer every question about it. Judge each question on its own."


@dataclass(frozen=True)
class Design:
    """`raters_per_output` of None has everyone rate everything. `scales` is set only for imported ratings.
    `checked_by` names the dimensions on which a garbled text must do badly."""

    rubric: tuple[Dimension, ...] = STANDARD_RUBRIC
    guidelines: str = GUIDELINES
    raters_per_output: int | None = 3
    side_by_side: bool = False
    show_source: bool = True
    show_contexts: bool = True
    show_reference: bool = False
    checks: int = 0
    seed: int = 0
    scales: tuple[tuple[str, tuple[float, ...]], ...] = ()
    checked_by: tuple[str, ...] = LOWERED_BY_GARBLING

    def validate(self) -> None:
        names = [dimension.name.strip().lower() for dimension in self.rubric]
        if not names or "" in names or len(set(names)) < len(names):
            raise InputError("The rubric needs at least one dimension, each with a name of its own.")
        if not all(2 <= dimension.points <= 9 and dimension.question.strip() for dimension in self.rubric):
            raise InputError("Each dimension needs a question, and a scale of 2 to 9 points.")
        if reserved := _KEY_COLUMNS.intersection(names):
            raise InputError(f'A dimension cannot be called "{min(reserved)}", since exports have such a column.')
        if self.checks and not set(self.checked_by) & set(names):
            raise InputError("Attention checks need a question on which a garbled text must do badly. Choose one.")

    @property
    def lower_is_better(self) -> frozenset[str]:
        return frozenset(dimension.name for dimension in self.rubric if dimension.lower_is_better)

    @property
    def points(self) -> dict[str, tuple[float, ...]]:
        return dict(self.scales) or {d.name: tuple(map(float, range(1, d.points + 1))) for d in self.rubric}


class PlannedOutput(NamedTuple):
    task: int
    item: str
    systems: Sequence[str]
    check_text: str | None = None


def plan(dataset: Dataset, design: Design) -> list[PlannedOutput]:
    """What there is to rate. Outputs that a rater could not tell apart become one."""
    if dataset.size > MAX_OUTPUTS:
        raise InputError(
            f"A study holds up to {MAX_OUTPUTS:,} outputs, and this one has {dataset.size:,}. Take a sample."
        )
    planned: list[PlannedOutput] = []
    texts = []
    for row, item in enumerate(dataset.items):
        alike: dict[tuple[str, object], list[str]] = {}
        for system, outputs in dataset.outputs.items():
            if (text := outputs[row].text) is not None:
                alike.setdefault((text.strip(), design.show_contexts and outputs[row].contexts), []).append(system)
        for (text, _), systems in alike.items():
            planned.append(PlannedOutput(row if design.side_by_side else len(planned), item.id, systems))
            texts.append(text)
    if not planned:
        raise InputError("There are no output texts to rate.")
    generator = random.Random(design.seed)
    long_enough = [k for k, text in enumerate(texts) if len(set(text.split())) >= 4]
    for k in generator.sample(long_enough, min(design.checks, len(long_enough))):
        task = planned[k].task if design.side_by_side else len(planned)
        planned.append(planned[k]._replace(task=task, check_text=garble(texts[k], generator)))
    return planned
