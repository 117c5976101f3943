"""The selected data and ratings as files, with the command that gives the same numbers from them."""

import io
import json
import shlex
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from scorelens.analysis.comparison import Comparison
from scorelens.metrics import Dataset, Output

from .files import records


def _lines(rows: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _items(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for item in dataset.items:
        fields = {"source": item.source, "references": item.references, "relevant_ids": dict(item.relevant)}
        yield {"id": item.id} | {name: value for name, value in fields.items() if value}


def _outputs(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for system, outputs in dataset.outputs.items():
        for item, output in zip(dataset.items, outputs, strict=True):
            if output != Output():
                fields = dict(zip(("candidate", "contexts", "retrieved_ids", "logprobs"), output, strict=False))
                yield (
                    {"id": item.id, "system": system}
                    | {n: v for n, v in fields.items() if v is not None}
                    | dict(output.numbers)
                )


def command(comparison: Comparison) -> str:
    """Quoted for a POSIX shell."""
    dataset = comparison.scores.dataset
    paired = len(dataset.systems) > 1
    words = ["scorelens", "compare" if paired else "score", "items.jsonl", "outputs.jsonl"]
    words += [word for spec in comparison.scores.specs for word in ("-m", str(spec))]
    words += [f"--map={name}=number" for name in dataset.number_names]
    words += [] if dataset.normalized else ["--no-normalize"]
    if paired:
        words += ["--ratings", "ratings.jsonl"] if comparison.ratings else []
        words += [f"--baseline={comparison.baseline}"] if comparison.baseline else []
        words += ["--test", comparison.test, "--seed", str(comparison.seed)]
    return shlex.join(words)


def bundle(comparison: Comparison) -> bytes:
    dataset = comparison.scores.dataset
    files = {
        "reproduce.sh": f'#!/bin/sh\ncd "$(dirname "$0")" || exit\n{command(comparison)} "$@"\n',
        "items.jsonl": _lines(_items(dataset)),
        "outputs.jsonl": _lines(_outputs(dataset)),
    }
    if ratings := comparison.ratings:
        long = ratings.frame.rename(columns={"item": "id", "output": "output_id"})
        long = long.sort_values("dimension", key=lambda names: names.map(ratings.dimensions.index), kind="stable")
        files["ratings.jsonl"] = _lines(records(long.assign(simulated=True) if ratings.simulated else long))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
