"""Whether a rater passed an attention check."""

from collections.abc import Mapping

from scorelens.questions import KINDS

from .design import Design


def fails_check(design: Design, answers: Mapping[str, float]) -> bool | None:
    """Whether a garbled text was rated well, on average, on the dimensions that garbling must lower. None if none of
    those was answered."""
    leanings = []
    for dimension in design.rubric:
        if dimension.name in design.checked_by and dimension.name in answers:
            points, line = design.points[dimension.name], KINDS[dimension.kind].check_line
            above = answers[dimension.name] - ((points[0] + points[-1]) / 2 if line is None else line)
            share = above / (points[-1] - points[0]) if points else max(-0.5, min(above, 0.5))
            leanings.append(-share if dimension.lower_is_better else share)
    return sum(leanings) > 1e-9 if leanings else None
