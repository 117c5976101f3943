"""Scores and tests for each value of a tag."""

from scorelens.analysis.comparison import Comparison
from scorelens.metrics import Dataset, memoized
from scorelens.reports.grid import comparison_grid, group_grid
from scorelens.scoring import Scores, by_tag

from ..scores.metric_picker import display
from ..shell import text
from ..shell.choices import choose

MAX_GROUPS = 30
NO_GROUPS = "No groups"


@memoized(1)
def _usable_tags(dataset: Dataset) -> list[str]:
    return [tag for tag in dataset.tag_names if 1 < len(by_tag(dataset, tag)) <= MAX_GROUPS]


def group_picker(dataset: Dataset) -> str | None:
    """Draws nothing if there is no tag to group by."""
    options = {NO_GROUPS: None} | {f"By {tag}": tag for tag in _usable_tags(dataset)}
    return choose("Groups", options, "groups", width=170, labelled=False) if len(options) > 1 else None


def _explain() -> None:
    text.note(
        "Each group is scored on its own, and its number of items is in brackets. The macro average weighs groups "
        "alike, and needs a score in every one."
    )


def scores_by_group(scores: Scores) -> None:
    spec = choose("By group, on", {spec.label: spec for spec in scores.specs}, "groups:metric")
    text.grid(group_grid(scores.only([spec]), display()))
    _explain()


def tests_by_group(comparison: Comparison) -> None:
    text.grid(comparison_grid(comparison, display()))
    _explain()
