"""Labels from a list that may grow. The value is 1 if any was chosen. Results have a yes or no for each label."""

from collections.abc import Sequence

import msgspec

from scorelens.metrics import Dimension, Label

from .kind import Answer, Instruction, QuestionKind, Recorded, Shown
from .yes_no import POINTS

NAME = "labels"


class Labelled(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`seen` has the labels that there were to choose from. Any other is unknown, which differs from not chosen. A
    reviewer's note may be about one `turn`."""

    chosen: tuple[str, ...]
    seen: tuple[str, ...]
    turn: int | None = None


def labelled_in(detail: str) -> Labelled:
    return msgspec.json.decode(detail, type=Labelled)


def recorded(answer: Labelled) -> Recorded:
    return Recorded(float(bool(answer.chosen)), msgspec.json.encode(answer).decode())


def parts_of(label: Label, labels: Sequence[Label]) -> frozenset[str]:
    """List the ids of a label and of all that were merged into it."""
    return frozenset([label.id, *(other.id for other in labels if other.merged_into == label.id)])


def all_seen(dimension: Dimension) -> tuple[str, ...]:
    """Someone who sees a label has seen those that were merged into it too."""
    return tuple(sorted(part for label in dimension.offered for part in parts_of(label, dimension.labels)))


def chosen_now(dimension: Dimension, answer: Labelled) -> list[Label]:
    return [label for label in dimension.offered if not parts_of(label, dimension.labels).isdisjoint(answer.chosen)]


def _is_known(label: Label, labels: Sequence[Label], seen: Sequence[str]) -> bool:
    """A merged label is known only where all its parts are, since counting its yeses elsewhere would raise its rate.
    Of parts that meant the same, one is enough."""
    merged = [other for other in labels if other.merged_into == label.id]
    has_seen_it = any(one.id in seen for one in (label, *(other for other in merged if other.is_duplicate)))
    return has_seen_it and all(other.id in seen or other.is_duplicate for other in merged)


def unseen(dimension: Dimension, answer: Labelled) -> list[Label]:
    return [label for label in dimension.offered if not _is_known(label, dimension.labels, answer.seen)]


def _record(dimension: Dimension, answer: Answer, shown: Shown) -> Recorded:
    given = msgspec.convert(answer, Labelled)
    known = {label.id for label in dimension.labels}
    if not {*given.chosen, *given.seen} <= known or (len(chosen_now(dimension, given)) > 1 and not dimension.several):
        raise ValueError(answer)
    return recorded(Labelled(tuple(sorted(set(given.chosen))), tuple(sorted({*given.seen, *given.chosen}))))


KIND = QuestionKind(
    label="Labels",
    example=Dimension(NAME, "What is wrong with it?", (), lower_is_better=True, kind=NAME),
    points=lambda dimension: POINTS,
    record=_record,
    answer=lambda stored: msgspec.json.decode(stored.detail),
    summary="rate",
    level="nominal",
    seconds=8,
    spread=0.35,
    instruction=Instruction('Choose "None of these"', 0),
)
