"""The kinds of question that raters answer. Each is a module here, and a script of its name in web/static,
listed in questions.js."""

from importlib import import_module

from scorelens.metrics import PRESETS, Dimension

from . import option, written
from .kind import Answer, QuestionKind, Recorded

# A module here that defines KIND, one line each.
_MODULES = (
    "scale",
    "yes_no",
    "slider",
    "preference",
    "spans",
    "labels",
)

KINDS: dict[str, QuestionKind] = {name: import_module(f".{name}", __package__).KIND for name in _MODULES}
DIMENSIONS: dict[str, Dimension] = PRESETS | {kind.example.name: kind.example for kind in KINDS.values()}
# A class asks two more, whose answers are no ratings.
ASKED_KINDS = KINDS | {"option": option.KIND, "written": written.KIND}

__all__ = ["ASKED_KINDS", "DIMENSIONS", "KINDS", "Answer", "QuestionKind", "Recorded"]
