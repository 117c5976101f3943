"""TREC judgments (qrels) and runs. ir-measures' own reader refuses the extra columns that the format allows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from scorelens.metrics import Dataset, InputError, Item, Output
from scorelens.wording import listing, plural

from . import limits
from .formats import decode, unfenced
from .guessing import short_names
from .joining import join
from .pieces import Piece
from .table import Source

_QRELS, _RUN = ("query", "0", "document", "grade"), ("query", "Q0", "document", "rank", "score")


def _entries(source: Source, layout: tuple[str, ...]) -> Iterator[tuple[str, str, float]]:
    limits.check_size(source.name, len(source.data))
    text = unfenced(decode(source))
    if not text.strip():
        raise InputError(f"{source.name} is empty.")
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.split()
        if not fields or line.startswith("#"):
            continue
        try:
            value = float(fields[len(layout) - 1])
        except (IndexError, ValueError):
            value = math.nan
        if not math.isfinite(value) or (
            layout is _QRELS and (len(fields) > 4 or not value.is_integer() or abs(value) > 100)
        ):
            raise InputError(
                f'{source.name}, row {number}: expected "{" ".join(layout)}" with a number last, not "{line[:60]}".'
            )
        yield fields[0], fields[2], value


def _run(source: Source, system: str) -> Piece:
    scored: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for query, document, score in _entries(source, _RUN):
        scored[query].append((score, document))
    outputs = {q: Output(ranking=tuple(d for _, d in sorted(found, reverse=True))) for q, found in scored.items()}
    ties = sum(n for found in scored.values() for n in Counter(score for score, _ in found).values() if n > 1)
    notes = (
        [f"{source.name}: {plural(ties, 'result')} tied on score; as in trec_eval, the greater id comes first."]
        if ties
        else []
    )
    return Piece(source.name, {query: Item(query) for query in scored}, {system: outputs}, notes=notes)


def read_trec(qrels: Source, runs: Sequence[Source]) -> Dataset:
    judged: dict[str, dict[str, int]] = defaultdict(dict)
    conflicts = []
    for query, document, grade in _entries(qrels, _QRELS):
        if judged[query].setdefault(document, int(grade)) != grade:
            conflicts.append(f"{query} {document}")
    if conflicts:
        raise InputError(f"{qrels.name} gives two different grades to {listing(conflicts)}. Keep one.")
    items = {query: Item(query, relevant=tuple(grades.items())) for query, grades in judged.items()}
    return join([Piece(qrels.name, items, {}), *map(_run, runs, short_names([run.name for run in runs]))])
