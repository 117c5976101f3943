"""What people set a study up for. Each purpose is a rubric to start from."""

from dataclasses import dataclass, replace

from scorelens.metrics import Dimension
from scorelens.questions import DIMENSIONS
from scorelens.questions.spans import MQM_CATEGORIES

from .design import GUIDELINES

LABELLING = "Label failures"
_MARKING = (
    "Mark every error in the output. A major error changes or hides the meaning. A minor one is a fault of grammar, "
    "wording or style that leaves it clear."
)


@dataclass(frozen=True)
class Purpose:
    rubric: tuple[Dimension, ...]
    guidelines: str = GUIDELINES


PURPOSES = {
    "Rate quality": Purpose((DIMENSIONS["quality"],)),
    "Which is better": Purpose(
        (DIMENSIONS["preference"],), "Read both outputs, and choose the better one. Length alone is no merit."
    ),
    "Pass or fail": Purpose((DIMENSIONS["pass"],), "Read the output, and answer yes or no."),
    LABELLING: Purpose((DIMENSIONS["labels"],), "Read the output, and tick every label that applies to it."),
    "Mark errors (ESA)": Purpose((DIMENSIONS["mqm"], DIMENSIONS["overall"]), f"{_MARKING} Then score the whole."),
    "Mark errors by category (MQM)": Purpose((replace(DIMENSIONS["mqm"], categories=MQM_CATEGORIES),), _MARKING),
}
