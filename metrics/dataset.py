"""The one shape that every reader produces and every metric, page and study consumes.

Items and outputs are named tuples because an evaluation may hold a million of them.
"""

import hashlib
import json
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .errors import InputError


class Item(NamedTuple):
    """What all systems were given. A blank reference is absent, but keeps the others in position."""

    id: str
    source: str | None = None
    references: tuple[str, ...] = ()
    relevant: tuple[tuple[str, int], ...] = ()
    tags: tuple[tuple[str, str], ...] = ()


class Output(NamedTuple):
    """What one system gave for one item. None is "not given", which differs from empty."""

    text: str | None = None
    contexts: tuple[str, ...] | None = None
    ranking: tuple[str, ...] | None = None
    logprobs: tuple[float, ...] | None = None
    numbers: tuple[tuple[str, float], ...] = ()


class Segment(NamedTuple):
    """One output with its item: the unit that a metric scores."""

    item: Item
    output: Output

    @property
    def candidate(self) -> str:
        return self.output.text or ""

    @property
    def references(self) -> tuple[str, ...]:
        return tuple(filter(str.strip, self.item.references))

    @property
    def contexts(self) -> tuple[str, ...]:
        """What the candidate should stay faithful to: retrieved passages or, for a summary, the source."""
        given = (self.item.source or "",) if self.output.contexts is None else self.output.contexts
        return tuple(filter(str.strip, given))


def digest(content: object) -> str:
    """A short content hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Items, and for each system one output per item, in the same order."""

    items: tuple[Item, ...]
    outputs: Mapping[str, tuple[Output, ...]]
    reference_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    normalized: bool = True

    @property
    def systems(self) -> tuple[str, ...]:
        return tuple(self.outputs)

    @property
    def size(self) -> int:
        """The number of segments."""
        return len(self.items) * len(self.outputs)

    def segment(self, system: str, row: int) -> Segment:
        return Segment(self.items[row], self.outputs[system][row])

    @cached_property
    def rows(self) -> dict[str, int]:
        """The position of each item id."""
        return {item.id: row for row, item in enumerate(self.items)}

    @cached_property
    def fingerprint(self) -> str:
        columns = [digest(column) for column in (self.items, *self.outputs.values())]
        return digest([self.systems, self.normalized, self.notes, columns])

    @cached_property
    def reference_counts(self) -> frozenset[int]:
        """How many references the items have, leaving out those with none."""
        return frozenset(len(list(filter(str.strip, item.references))) for item in self.items) - {0}

    @cached_property
    def number_names(self) -> tuple[str, ...]:
        names = (name for outputs in self.outputs.values() for o in outputs for name, _ in o.numbers)
        return tuple(dict.fromkeys(names))

    @cached_property
    def tag_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for item in self.items for name, _ in item.tags))

    @cached_property
    def given(self) -> frozenset[str]:
        """The names of the Item and Output fields that some row fills."""
        fields = {field for field in Item._fields if any(getattr(i, field) for i in self.items)}
        for outputs in self.outputs.values():
            missing = set(Output._fields) - fields - {"numbers"}
            fields |= {field for field in missing if any(getattr(o, field) is not None for o in outputs)}
        return frozenset(fields - (set() if self.reference_counts else {"references"}))

    @cached_property
    def specimen(self) -> str:
        """A sample of the target language: references if there are any, so a new system changes nothing."""
        step = max(1, len(self.items) // 200)
        texts = [text for item in self.items[::step] for text in item.references]
        if not any(texts):
            texts = [o.text or "" for outputs in self.outputs.values() for o in outputs[::step]]
        return " ".join(text[:200] for text in texts)

    def take(self, rows: Sequence[int]) -> "Dataset":
        outputs = {system: tuple(column[row] for row in rows) for system, column in self.outputs.items()}
        return replace(self, items=tuple(self.items[row] for row in rows), outputs=outputs)

    def narrow(
        self,
        systems: Sequence[str] = (),
        references: Sequence[str] = (),
        sample: int | None = None,
        seed: int = 0,
    ) -> "Dataset":
        """Keep some systems, some references or a seeded sample of items; an empty choice keeps all."""
        narrowed = self
        if sample and sample < len(self.items):
            narrowed = self.take(sorted(random.Random(seed).sample(range(len(self.items)), sample)))
        if systems:
            require_known("system", systems, self.systems)
            narrowed = replace(narrowed, outputs={system: narrowed.outputs[system] for system in systems})
        if references:
            require_known("reference", references, self.reference_names)
            keep = [self.reference_names.index(name) for name in references]
            items = tuple(
                item._replace(references=tuple(item.references[k] if k < len(item.references) else "" for k in keep))
                for item in narrowed.items
            )
            narrowed = replace(narrowed, items=items, reference_names=tuple(references))
        return narrowed


def require_known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a name that is not one of the known ones, listing those."""
    valid = list(known)
    for name in names:
        if name not in valid:
            raise InputError(f'There is no {kind} "{name}". Choose from: {", ".join(valid) or "(none)"}.')
