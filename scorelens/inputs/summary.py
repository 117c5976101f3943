"""One sentence on what was read, and how."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from scorelens.metrics import Dataset, conversation
from scorelens.wording import listing, plural

if TYPE_CHECKING:
    from scorelens.ratings import Ratings


def _counted(count: int, noun: str) -> str:
    return f"one {noun}" if count == 1 else plural(count, noun)


def _references(dataset: Dataset) -> str:
    if not (counts := dataset.reference_counts):
        if "expected_calls" in dataset.given:
            return "expected calls"
        return "with relevance judgments" if "relevant" in dataset.given else "no references"
    return f"{'up to ' if len(counts) > 1 else ''}{_counted(max(counts), 'reference')} each"


def _sentence(parts: Sequence[str], reading: Sequence[str]) -> str:
    tools = [phrase.removeprefix("read as ") for phrase in reading if phrase.startswith("read as ")]
    how = [phrase for phrase in reading if not phrase.startswith("read as ")]
    text = ", ".join([*parts, *([f"read as {' and '.join(tools)}"] if tools else []), *how])
    return f"{text[0].upper()}{text[1:]}."


def trials_per_item(dataset: Dataset) -> str:
    trials = dataset.trials
    counts = {int(count) for system in dataset.systems for count in set(trials.item_sums(dataset.has_item(system)))}
    fewest, most = min(counts - {0}), max(counts)
    return f"{most} trials" if fewest == most else f"{fewest} to {most} trials"


def _conversations(dataset: Dataset) -> str:
    turns = [output.turns for outputs in dataset.outputs.values() for output in outputs if output.turns]
    calls = sum(len(conversation.calls_in(one)) for one in turns)
    return _counted(len(turns), "conversation") + (f" with {_counted(calls, 'tool call')}" if calls else "")


def summary(dataset: Dataset) -> str:
    parts = [_counted(dataset.item_count, "item"), _counted(len(dataset.systems), "system"), _references(dataset)]
    if dataset.trials.are_repeated:
        parts[0] += f" with {trials_per_item(dataset)} each"
    if dataset.has_conversations:
        parts.insert(2, _conversations(dataset))
    if dataset.number_names:
        parts.append(_counted(len(dataset.number_names), "numeric column"))
    if not dataset.has_separate_items:
        return _sentence(parts, dataset.reading)
    sizes = [f"{system} on {dataset.trials.count(dataset.has_item(system)):,}" for system in dataset.systems]
    return _sentence(parts, [*dataset.reading, f"with each system on its own items ({listing(sizes)})"])


def ratings_summary(ratings: "Ratings") -> str:
    counts = (
        f"{_counted(ratings.count, 'rating')} by {_counted(len(ratings.raters), 'rater')} of "
        f"{_counted(ratings.outputs, 'output')}"
    )
    return _sentence([counts, f"on {listing(ratings.dimensions)}"], ratings.reading)
