"""The metrics, their declarations, and the data they score. Imports nothing from the rest of Scorelens."""

from . import explanation, hub, judge, text, wordnet
from .bertscore import SMALL_MODEL
from .dataset import NO_ANSWER, Dataset, Item, Output, Segment, digest, require_known
from .declaration import Citation, Engine, Metric, Need, Option, Scale, Value
from .errors import InputError, ScorelensError, UnavailableError
from .explanation import Explanation
from .lazy import library
from .meteor import NO_WORDNET
from .registry import REGISTRY, available, fitting, headlines, one_per_family, parse, variants
from .rubric import PRESETS, STANDARD_RUBRIC, Dimension
from .scorer import VERSION, Counts, Details, Figure, Floats, MeanScorer, Note, Scorer, ratio
from .spec import Spec

__all__ = [
    "NO_ANSWER", "NO_WORDNET", "PRESETS", "REGISTRY", "SMALL_MODEL", "STANDARD_RUBRIC", "VERSION",
    "Citation", "Counts", "Dataset", "Details", "Dimension", "Engine", "Explanation", "Figure", "Floats",
    "InputError", "Item", "MeanScorer", "Metric", "Need", "Note", "Option", "Output", "Scale", "ScorelensError",
    "Scorer", "Segment", "Spec", "UnavailableError", "Value",
    "available", "digest", "explanation", "fitting", "headlines", "hub", "judge", "library", "one_per_family",
    "parse", "ratio", "require_known", "text", "variants", "wordnet",
]  # fmt: skip
