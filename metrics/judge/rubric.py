"""The questions that raters, and the judge, answer about an output."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Label:
    """One entry of a list that may grow. Answers name it by its `id`, so it can be renamed, `merged_into` another or
    removed without changing them. A merged one `is_duplicate` if it meant the same as the other.

    A model may have proposed it. For a judge it may have `examples`, as JSON, which are outputs of the `example_items`.
    """

    id: str
    name: str
    description: str = ""
    merged_into: str = ""
    is_removed: bool = False
    by_model: bool = False
    examples: str = ""
    example_items: tuple[str, ...] = ()
    is_duplicate: bool = False

    @property
    def is_offered(self) -> bool:
        return not (self.merged_into or self.is_removed)


# Without slots, msgspec would leave out of a card's JSON any field that an older study's JSON lacked.
@dataclass(frozen=True, slots=True)
class Dimension:
    """`anchors` describes each point of the scale, from 1 upwards. `kind` is the kind of question, and `categories`
    are those that a marked error can have. Of its `labels`, a rater chooses `several` or only one. A judge is shown
    the `examples`."""

    name: str
    question: str
    anchors: tuple[str, ...]
    lower_is_better: bool = False
    kind: str = "scale"
    categories: tuple[str, ...] = ()
    labels: tuple[Label, ...] = ()
    several: bool = True
    examples: str = ""

    @property
    def offered(self) -> tuple[Label, ...]:
        return tuple(label for label in self.labels if label.is_offered)

    @property
    def points(self) -> int:
        return len(self.anchors)

    def resized(self, points: int) -> "Dimension":
        """The same dimension on another scale. Anchors stay where a new point falls on an old one."""
        places = (divmod(k * (self.points - 1), points - 1) for k in range(points))
        return replace(self, anchors=tuple("" if off else self.anchors[at] for at, off in places))


_ENTRIES = tomllib.loads(Path(__file__).with_name("rubric.toml").read_text(encoding="utf-8"))
PRESETS = {name: Dimension(name, entry["question"], tuple(entry["anchors"])) for name, entry in _ENTRIES.items()}
STANDARD_RUBRIC = tuple(PRESETS[name] for name, entry in _ENTRIES.items() if entry.get("standard"))
FAITHFULNESS = Dimension(
    "faithfulness",
    "Is every claim in the output supported by the contexts or the source?",
    ("No claim is supported", "Few are", "About half are", "All but a detail are", "Every claim is supported"),
)
PASS = Dimension("pass", "Is it good enough to use as it is?", (), kind="yes_no")
