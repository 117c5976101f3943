"""The Python interface. The command line is a thin layer over it."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from scorelens import inputs
from scorelens.analysis.comparison import Comparison
from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.inputs.records import from_records
from scorelens.inputs.table import Known
from scorelens.metrics import Dataset, Engine, InputError, Spec, fitting, hub, parse
from scorelens.scoring import Progress, Run, Scores, StatsCache, cluster

if TYPE_CHECKING:
    import pandas as pd

    from scorelens.analysis.agreement import Agreement
    from scorelens.analysis.correlation import Correlations
    from scorelens.ratings import Ratings

File = str | os.PathLike[str]
Tabular: TypeAlias = "File | pd.DataFrame | Sequence[File] | Sequence[Mapping[str, Any]]"
Metrics = str | Sequence[str] | None

RETRIEVAL_METRICS = ("p@5", "p@10", "r@5", "r@10", "mrr", "map", "ndcg@10")


def source(file: File, **reading: Any) -> inputs.Source:
    return inputs.Source(str(file), inputs.Source.load(Path(file)), **reading)


def _tables(data: "Tabular", known: Known) -> list[inputs.Table]:
    rows: Any = [data] if isinstance(data, str | os.PathLike) else data
    rows = rows.astype(object).where(rows.notna(), None).to_dict("records") if hasattr(rows, "to_dict") else list(rows)
    if all(isinstance(row, Mapping) for row in rows):
        return [from_records("data", rows, range(1, len(rows) + 1), known)]
    return [inputs.read_table(source(file), known) for file in rows]


def _listed(name: str, texts: Sequence[Any], role: str) -> inputs.Mapped:
    rows = [
        {inputs.UNNAMED: [text] if isinstance(text, str) else text}
        for text in ([texts] if isinstance(texts, str) else texts)
    ]
    return inputs.Mapped(
        from_records(name, rows, range(1, len(rows) + 1), lambda _: False, bare=True), {inputs.UNNAMED: role}, name
    )


def load(
    data: "Tabular | None" = None,
    *,
    candidates: Sequence[str] | Mapping[str, Sequence[str]] | None = None,
    references: Sequence[str] | Sequence[Sequence[str]] | None = None,
    sources: Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    normalize: bool = True,
) -> Dataset:
    """Read files, a DataFrame or a list of dicts; or lists with one entry per item.

    An entry of `references` is that item's reference, or a list of them. `candidates` is one system's
    outputs, or a mapping from system names to outputs. `columns` maps column names to roles.
    """
    tables = [] if data is None else _tables(data, inputs.TEXT_ROLES.known)
    inputs.require_columns(columns or {}, tables)
    mapped = inputs.guess(tables, [columns or {}] * len(tables))
    mapped += [
        _listed(role, texts, role)
        for role, texts in (("source", sources), ("reference", references))
        if texts is not None
    ]
    if candidates is not None:
        systems = candidates if isinstance(candidates, Mapping) else {"system": candidates}
        mapped += [_listed(name, texts, "candidate") for name, texts in systems.items()]
    if not mapped:
        raise InputError("There is nothing to read. Give a table, or candidates and references.")
    return inputs.build(mapped, normalize)


def load_ratings(
    data: "Tabular",
    *,
    columns: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
    scale: tuple[int, int] | None = None,
    layout: str | None = None,
) -> "Ratings":
    """Read ratings. `order` lists ratings that are words, worst first; `scale` is the lowest and highest point."""
    from scorelens.inputs.ratings import guess_ratings, read_ratings

    table, *others = _tables(data, inputs.RATING_ROLES.known)
    if others:
        raise InputError("Ratings are read from one file.")
    inputs.require_columns(columns or {}, [table])
    return read_ratings(guess_ratings(table, columns or {}), layout, order, scale)


def _ratings(data: "Ratings | Tabular") -> "Ratings":
    from scorelens.ratings import Ratings

    return data if isinstance(data, Ratings) else load_ratings(data)


def score(
    data: "Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    cache: bool = True,
    scheduler: str | None = None,
    progress: Callable[[Spec, Progress], None] = lambda spec, progress: None,
    **reading: Any,
) -> Scores:
    """Score every system. `metrics` are METRIC strings; without them, all that fit and need no model.

    Naming a model metric downloads its model. `data` and further keywords are as for `load`.
    """
    specs = [parse(text) for text in ([metrics] if isinstance(metrics, str) else metrics or ())]
    dataset = data if isinstance(data, Dataset) else load(data, **reading)
    if not (specs := specs or fitting(dataset)):
        raise InputError("No metric fits this input. It needs candidates, or ranked and relevant ids.")
    for model in (m for spec in specs if not spec.metric.lacks(dataset) for m in spec.models(dataset)):
        hub.fetch(model)
    runs = [Run(dataset, spec, StatsCache.default() if cache else None) for spec in specs]
    with cluster(scheduler) if scheduler else nullcontext() as executor:
        # The judge's key never leaves this process.
        results = [
            run.results(None if run.spec.metric.engine is Engine.ENDPOINT else executor, partial(progress, run.spec))
            for run in runs
        ]
    return Scores(dataset, results)


def _scores(data: "Scores | Dataset | Tabular | None", metrics: Metrics, options: Mapping[str, Any]) -> Scores:
    return data if isinstance(data, Scores) else score(data, metrics, **options)


def compare(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    baseline: str | None = None,
    ratings: "Ratings | Tabular | None" = None,
    test: str = "bootstrap",
    seed: int = DEFAULT_SEED,
    **options: Any,
) -> Comparison:
    """Paired tests against a baseline, or of all pairs. `test` is "bootstrap" or "randomization"."""
    rated = None if ratings is None else _ratings(ratings)
    scores = _scores(data, metrics, options)
    if len(scores.dataset.systems) < 2:
        raise InputError("A comparison needs at least two systems, and this input has one.")
    return Comparison.of(scores, rated, baseline, test, seed)


def retrieval(qrels: File, runs: File | Sequence[File], metrics: Metrics = None, **options: Any) -> Scores:
    """Score TREC run files against a qrels file."""
    files = [runs] if isinstance(runs, str | os.PathLike) else runs
    return score(
        inputs.read_trec(source(qrels), [source(file) for file in files]), metrics or RETRIEVAL_METRICS, **options
    )


def agreement(ratings: "Ratings | Tabular", *, seed: int = DEFAULT_SEED) -> "Agreement":
    """How far raters agree on each dimension."""
    from scorelens.analysis.agreement import Agreement

    return Agreement.of(_ratings(ratings), seed)


def correlate(
    data: "Scores | Dataset | Tabular | None" = None,
    metrics: Metrics = None,
    *,
    ratings: "Ratings | Tabular",
    coefficient: str = "spearman",
    seed: int = DEFAULT_SEED,
    **options: Any,
) -> "Correlations":
    """How well each metric tracks each dimension. `coefficient` is the one that ranks them and gets intervals."""
    from scorelens.analysis.correlation import Correlations

    rated = _ratings(ratings)
    return Correlations.of(_scores(data, metrics, options), rated, coefficient, seed)
