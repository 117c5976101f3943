"""Items that are the sentences of documents."""

import random
from dataclasses import replace

from scorelens.metrics import Dataset, Item, Neighbour, names_a_cluster

NEIGHBOURS = 2  # on each side


def document_of(item: Item, tag: str | None) -> str:
    """An item that is in no document is one of its own."""
    return (dict(item.tags).get(tag) if tag else None) or f"\0{item.name}"


def rows_by_document(dataset: Dataset, tag: str | None) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, item in enumerate(dataset.items):
        rows.setdefault(document_of(item, tag), []).append(row)
    return rows


def document_tag(dataset: Dataset) -> str | None:
    """Find a tag that names documents with several sentences. Conversations and repeated trials are no sentences."""
    if dataset.trials.are_repeated or dataset.has_conversations:
        return None
    named = filter(names_a_cluster, dataset.tag_names)
    return next((tag for tag in named if len(rows_by_document(dataset, tag)) < len(dataset.items)), None)


def with_neighbours(sample: Dataset, whole: Dataset, tag: str) -> Dataset:
    """Give each output the sentences that the same system wrote around it, in the order of the file."""
    nearby: dict[str, list[tuple[int, int]]] = {}
    for rows in rows_by_document(whole, tag).values():
        for place, row in enumerate(rows):
            reach = range(max(0, place - NEIGHBOURS), min(len(rows), place + NEIGHBOURS + 1))
            nearby[whole.items[row].id] = [(other - place, rows[other]) for other in reach if other != place]

    def around(system: str, item: Item) -> tuple[Neighbour, ...]:
        return tuple(
            Neighbour(offset, whole.items[row].source or "", whole.outputs[system][row].text or "")
            for offset, row in nearby[item.id]
        )

    outputs = {
        system: tuple(
            output._replace(neighbours=around(system, item)) for item, output in zip(sample.items, own, strict=True)
        )
        for system, own in sample.outputs.items()
    }
    return replace(sample, outputs=outputs)


def sample_of_documents(dataset: Dataset, tag: str, items: int, seed: int) -> Dataset:
    """Draw whole documents for as long as they stay within so many items, and at least one."""
    documents = list(rows_by_document(dataset, tag).values())
    random.Random(seed).shuffle(documents)
    rows: list[int] = []
    for drawn, document in enumerate(documents):
        if rows and len(rows) + len(document) > items:
            stated = f"A random sample of {drawn:,} of the {len(documents):,} documents (seed {seed})."
            return replace(dataset.take(sorted(rows)), sample=stated)
        rows += document
    return dataset
