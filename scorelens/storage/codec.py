"""A Dataset as compressed JSON, a list per field. A field added later is absent from old data, and takes its
default."""

import json
import zlib
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

from scorelens.metrics import Dataset, Item, Output

Row = TypeVar("Row", Item, Output)


def _columns(rows: Sequence[NamedTuple]) -> dict[str, Any]:
    return dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if type(value) is list else value


def _rows(kind: type[Row], columns: dict[str, Any]) -> tuple[Row, ...]:
    fields: list[Iterable[Any]] = [
        map(_frozen, columns[name]) if name in columns else repeat(kind._field_defaults[name]) for name in kind._fields
    ]
    return tuple(map(kind, *fields))


def encode(dataset: Dataset) -> bytes:
    document = {
        "items": _columns(dataset.items),
        "outputs": {system: _columns(outputs) for system, outputs in dataset.outputs.items()},
        "reference_names": dataset.reference_names,
        "notes": dataset.notes,
        "normalized": dataset.normalized,
        "reasoning": dataset.reasoning,
        "reading": dataset.reading,
        "sample": dataset.sample,
    }
    return zlib.compress(json.dumps(document).encode(), 3)


def decode(data: bytes) -> Dataset:
    document = json.loads(zlib.decompress(data))
    outputs = {system: _rows(Output, columns) for system, columns in document["outputs"].items()}
    items = _rows(Item, document["items"])
    rest = {name: _frozen(value) for name, value in document.items() if name not in ("items", "outputs")}
    return Dataset(items, outputs, **rest)
