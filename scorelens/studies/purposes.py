"""What people set a study up for. Each purpose is a rubric to start from."""

import re
from dataclasses import dataclass, replace

from scorelens.metrics import Dimension, InputError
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
    """The command knows it by its `word`."""

    word: str
    rubric: tuple[Dimension, ...]
    guidelines: str = GUIDELINES


PURPOSES = {
    "Rate quality": Purpose("quality", (DIMENSIONS["quality"],)),
    "Which is better": Purpose(
        "preference",
        (DIMENSIONS["preference"],),
        "Read both outputs, and choose the better one. Length alone is no merit.",
    ),
    "Pass or fail": Purpose("pass", (DIMENSIONS["pass"],), "Read the output, and answer yes or no."),
    LABELLING: Purpose("labels", (DIMENSIONS["labels"],), "Read the output, and tick every label that applies to it."),
    "Mark errors (ESA)": Purpose(
        "esa", (DIMENSIONS["mqm"], DIMENSIONS["overall"]), f"{_MARKING} Then score the whole."
    ),
    "Mark errors by category (MQM)": Purpose("mqm", (replace(DIMENSIONS["mqm"], categories=MQM_CATEGORIES),), _MARKING),
}


def purpose_named(name: str) -> Purpose:
    """Find a purpose by its word, or by its name on the Studies page, in any case and with any punctuation."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    for label, purpose in PURPOSES.items():
        if letters(name) in (purpose.word, letters(label)):
            return purpose
    words = ", ".join(f"{purpose.word} ({label})" for label, purpose in PURPOSES.items())
    raise InputError(f'There is no purpose "{name}". Choose from {words}.')
