"""The metrics, their declarations, and the data they score. Imports nothing from the rest of Scorelens."""

if __name__ != "scorelens.metrics":  # a second name would mean a second registry, and errors that nothing catches
    raise ImportError("Import this package as scorelens.metrics.")

from . import plugins
from .core import explanation, text
from .core.dataset import BLOCK_ROWS, NO_ANSWER, Dataset, Item, Output, Segment, digest, require_known
from .core.declaration import Citation, Engine, Metric, Need, Option, Scale
from .core.errors import InputError, ScorelensError, UnavailableError
from .core.explanation import Explanation
from .core.lazy import library
from .core.memo import memoized
from .core.scorer import (
    VERSION,
    Counts,
    Details,
    Figure,
    Floats,
    MeanScorer,
    Note,
    Scorer,
    Value,
    installed_version,
    ratio,
)
from .core.spec import Spec
from .judge import endpoint
from .judge.rubric import PRESETS, STANDARD_RUBRIC, Dimension
from .models import hub
from .models.bertscore import SMALL_MODEL
from .overlap import wordnet
from .overlap.meteor import NO_WORDNET
from .own.column_names import is_expense
from .registry import REGISTRY, available, fitting, headlines, one_per_family, parse, variants

__all__ = [
    "BLOCK_ROWS", "NO_ANSWER", "NO_WORDNET", "PRESETS", "REGISTRY", "SMALL_MODEL", "STANDARD_RUBRIC", "VERSION",
    "Citation", "Counts", "Dataset", "Details", "Dimension", "Engine", "Explanation", "Figure", "Floats",
    "InputError", "Item", "MeanScorer", "Metric", "Need", "Note", "Option", "Output", "Scale", "ScorelensError",
    "Scorer", "Segment", "Spec", "UnavailableError", "Value", "available", "digest", "endpoint", "explanation",
    "fitting", "headlines", "hub", "installed_version", "is_expense", "library", "memoized", "one_per_family",
    "parse", "plugins", "ratio", "require_known", "text", "variants", "wordnet",
]  # fmt: skip
