"""The course of a study with a goal, from its cards and its record."""

import math

import pandas as pd

from scorelens.course import Course, Unanswered
from scorelens.metrics import Dataset

from .design import Design
from .documents import document_of
from .places import Cards


def course_of(
    design: Design, texts: Dataset, cards: Cards, usual: dict[int, int], answers: pd.DataFrame, doubtful: set[int]
) -> Course:
    """`usual` has the places of the real cards. `answers` has a row for each `task` and `rater` that counts. An answer
    of "cannot judge" is among them, so its card is not waited for, unless it is `doubtful`."""
    assert design.goal
    order = tuple(dict.fromkeys(cards[task][0].item for task in usual))
    answered = set(answers["task"])

    def unit_of(task: int) -> str:
        return document_of(texts.items[texts.rows[cards[task][0].item]], design.whole_documents)

    last = max(answered, default=0)
    unanswered = []
    for task in usual:
        if task > last and unit_of(task) != unit_of(last):
            break
        if task not in answered or task in doubtful:
            systems = frozenset(system for output in cards[task] for system in output.systems)
            unanswered.append(Unanswered(cards[task][0].item, systems))
    predictions = {}
    if helper := design.goal.helper:
        for system, outputs in texts.outputs.items():
            predictions[system] = tuple(dict(outputs[texts.rows[item]].numbers).get(helper, math.nan) for item in order)
    written = {system for task in usual for output in cards[task] for system in output.systems}
    systems_in_study = tuple(system for system in texts.systems if system in written)
    question, planned = design.rubric[0].name, sum(usual.values())
    return Course(
        design.goal,
        question,
        systems_in_study,
        order,
        tuple(unanswered),
        predictions,
        len(answers),
        planned,
        len(usual) - len(answered),
    )
