"""Changes to a question's list of labels. Each returns the question, with a sentence for the study's history."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from scorelens.metrics import Dimension, InputError, Label

MAX_LABELS = 100
MAX_NAME = 60
MAX_DESCRIPTION = 500


class Edited(NamedTuple):
    """`renamed` has the former name and the new one, if a label's ratings now go by another."""

    dimension: Dimension
    sentence: str
    renamed: tuple[str, str] | None = None


Edit = Callable[[Dimension], Edited]


def named(dimension: Dimension, name: str) -> Label | None:
    wanted = " ".join(name.split()).casefold()
    return next((label for label in dimension.offered if label.name.casefold() == wanted), None)


def _found(dimension: Dimension, label_id: str) -> Label:
    if label := next((label for label in dimension.offered if label.id == label_id), None):
        return label
    raise InputError("That label has just been merged or removed.")


def _free_name(dimension: Dimension, name: str, own: Label | None = None) -> str:
    name = " ".join(name.replace("\0", "").split())
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"Give the label a name of up to {MAX_NAME} characters.")
    if ";" in name:
        raise InputError("A label's name cannot have a semicolon, since exports put those between labels.")
    if named(dimension, name) not in (None, own):
        raise InputError(f'There is already a label "{name}". You can merge the two instead.')
    return name


def _described(description: str) -> str:
    return " ".join(description.replace("\0", "").split())[:MAX_DESCRIPTION]


def _with(dimension: Dimension, *changed: Label) -> Dimension:
    return replace(dimension, labels=tuple({label.id: label for label in (*dimension.labels, *changed)}.values()))


def add(dimension: Dimension, name: str, description: str = "", by_model: bool = False) -> Edited:
    if len(dimension.offered) >= MAX_LABELS:
        raise InputError(f"A question can have up to {MAX_LABELS} labels. Merge or remove some first.")
    label = Label(secrets.token_hex(4), _free_name(dimension, name), _described(description), by_model=by_model)
    return Edited(_with(dimension, label), f'Added "{label.name}"{", which a model proposed" if by_model else ""}.')


def reword(dimension: Dimension, label_id: str, name: str, description: str) -> Edited:
    old = _found(dimension, label_id)
    new = replace(old, name=_free_name(dimension, name, old), description=_described(description))
    said = [f'Renamed "{old.name}" to "{new.name}".'] if new.name != old.name else []
    if new.description != old.description:
        said.append(f'Described "{new.name}" as: {new.description or "(nothing)"}')
    return Edited(_with(dimension, new), " ".join(said), (old.name, new.name))


def merge(dimension: Dimension, label_id: str, into_id: str, is_duplicate: bool = False) -> Edited:
    """The judge's examples were of the narrower label, so they are dropped."""
    label, target = _found(dimension, label_id), _found(dimension, into_id)
    if label == target:
        raise InputError("Choose another label to merge it into.")
    moved = [
        replace(one, merged_into=into_id, is_duplicate=is_duplicate and (one is label or one.is_duplicate))
        for one in dimension.labels
        if label_id in (one.id, one.merged_into)
    ]
    merged = _with(dimension, *moved, replace(target, examples="", example_items=()))
    return Edited(merged, f'Merged "{label.name}" into "{target.name}".', (label.name, target.name))


def remove(dimension: Dimension, label_id: str) -> Edited:
    label = _found(dimension, label_id)
    return Edited(_with(dimension, replace(label, is_removed=True)), f'Removed "{label.name}".')


def restore(dimension: Dimension, label_id: str) -> Edited:
    label = next(label for label in dimension.labels if label.id == label_id)
    restored = replace(label, name=_free_name(dimension, label.name, label), is_removed=False)
    return Edited(_with(dimension, restored), f'Brought back "{label.name}".')


def give_examples(dimension: Dimension, label_id: str, examples: str, items: tuple[str, ...]) -> Edited:
    label = replace(_found(dimension, label_id), examples=examples, example_items=items)
    return Edited(_with(dimension, label), f'Gave the judge examples of "{label.name}" from items {", ".join(items)}.')
