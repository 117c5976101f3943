"""The named ways to turn an MQM error into a penalty."""

import re
from dataclasses import dataclass

SEVERITIES = ("neutral", "trivial", "minor", "major", "critical")
DEFAULT = "scorelens"
MAJOR_PENALTY = 5.0


@dataclass(frozen=True)
class Weights:
    """Each rule is a pattern for "severity:category" in lower case, and its penalty. The first that matches counts."""

    summary: str
    rules: tuple[tuple[str, float], ...]

    def penalty(self, severity: str, category: str) -> float:
        error = f"{severity}:{category}".lower()
        return next((penalty for pattern, penalty in self.rules if re.search(pattern, error)), 0.0)


WEIGHTS = {
    "scorelens": Weights(
        "major 5, minor 1, minor Fluency/Punctuation 0.1, critical and non-translation 25, and errors in the source 0",
        (
            (r"^\w+:non-translation", 25.0),
            (r"^\w+:source (error|issue)", 0.0),
            (r"^minor:fluency/punctuation$|^trivial:", 0.1),
            (r"^minor:", 1.0),
            (r"^major:", 5.0),
            (r"^critical:", 25.0),
        ),
    ),
    # The defaults of Marot, Google's MQM scorer, in their order.
    "marot": Weights(
        "major and critical 5, minor 1, minor punctuation 0.1, non-translation 25, and errors in the source and "
        "creative reinterpretations 0",
        (
            (r"^minor:.*punctuation|^trivial:", 0.1),
            (r"reinterpretation|:source", 0.0),
            (r"non.translation", 25.0),
            (r"^minor:", 1.0),
            (r"^(major|critical):", 5.0),
        ),
    ),
    # As in the tables published with Freitag et al. (2021), which know no critical errors.
    "freitag2021": Weights(
        "major and critical 5, minor 1, minor punctuation 0.1 and non-translation 25, with errors in the source "
        "counted like any other",
        (
            (r"non.translation", 25.0),
            (r"^minor:.*punctuation|^trivial:", 0.1),
            (r"^minor:", 1.0),
            (r"^(major|critical):", 5.0),
        ),
    ),
}
