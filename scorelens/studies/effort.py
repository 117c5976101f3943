"""What a study will cost, and what it will be able to show."""

from collections import Counter
from dataclasses import dataclass

from scorelens.analysis.inference.power import detectable
from scorelens.analysis.inference.resampling import MIN_UNITS
from scorelens.metrics import Dataset, Dimension, conversation
from scorelens.questions import KINDS

from .design import Design
from .plan import PlannedOutput, plan, possible_pairs

_CHARACTERS_A_SECOND = 17  # about 200 words a minute


@dataclass(frozen=True)
class Effort:
    """`cards` and `minutes` are of all raters together. `difference` is the smallest on `dimension` that will
    probably be found: between two systems' means or, for a preference, a share of wins above one half."""

    cards: int
    minutes: float
    dimension: Dimension
    difference: float | None


def _seconds(dataset: Dataset, design: Design, planned: list[PlannedOutput]) -> float:
    characters, seen = 0, set()
    for output in planned:
        segment = dataset.segment(output.systems[0], dataset.rows[output.item])
        spoken = [turn.text for turn in design.turns_shown(segment.output) if turn.speaker != conversation.TOOL]
        characters += sum(map(len, spoken)) or len(segment.candidate)
        if output.task not in seen:
            seen.add(output.task)
            characters += len(segment.own_source or "") if design.show_source else 0
            characters += sum(map(len, segment.references)) if design.show_reference else 0
            characters += sum(map(len, segment.output.contexts or ())) if design.show_contexts else 0
    kinds = [KINDS[dimension.kind] for dimension in design.rubric]
    answering = sum(kind.seconds * (len(seen) if kind.is_about_a_pair else len(planned)) for kind in kinds)
    return characters / _CHARACTERS_A_SECOND + answering


def _difference(dataset: Dataset, design: Design, planned: list[PlannedOutput], raters: int) -> float | None:
    """For the first dimension, with the spreads that its kind assumes."""
    dimension, pairs = design.rubric[0], len(possible_pairs(dataset.systems, design.baseline))
    kind, points = KINDS[dimension.kind], design.points[dimension.name]
    one_output = kind.spread * (points[-1] - points[0] if points else 1) * (1 + 1 / raters) ** 0.5
    real = [output for output in planned if output.check_text is None]
    if kind.is_about_a_pair:
        items, spread = len(real) / 2 / pairs, one_output
    else:
        by_system = Counter(system for _, system in {(output.item, s) for output in real for s in output.systems})
        items, spread = min(by_system.values()), one_output * 2**0.5
    items = min(items, dataset.item_count)  # further trials of an item may tell little more
    return detectable(spread, items, pairs) if pairs and items >= MIN_UNITS else None


def effort(dataset: Dataset, design: Design, raters: int) -> Effort:
    """With `raters` for each card."""
    planned = plan(dataset, design)
    cards, minutes = len({output.task for output in planned}), _seconds(dataset, design, planned) / 60
    return Effort(cards * raters, minutes * raters, design.rubric[0], _difference(dataset, design, planned, raters))
