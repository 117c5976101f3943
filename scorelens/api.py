"""The Python interface. The command line is a thin layer over it."""

import difflib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from scorelens import inputs
from scorelens.analysis.comparison import Comparison
from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.inputs.file import File as InputFile
from scorelens.inputs.records import from_records
from scorelens.inputs.roles import Roles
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


class KeywordError(InputError, TypeError):
    """Python raises TypeError for an unknown keyword, and Scorelens InputError for bad input."""


def source(file: File, **reading: Any) -> inputs.Source:
    return inputs.Source(str(file), inputs.Source.load(Path(file)), **reading)


def _tables(data: "Tabular", roles: Roles, columns: Mapping[str, str], **reading: Any) -> list[inputs.Table]:
    rows: Any = [data] if isinstance(data, str | os.PathLike) else data
    rows = rows.astype(object).where(rows.notna(), None).to_dict("records") if hasattr(rows, "to_dict") else list(rows)
    if not all(isinstance(row, Mapping) for row in rows):
        return inputs.read_tables([source(file, **reading) for file in rows], roles, columns)
    _warn_unused([name for name, value in reading.items() if value not in (None, False)], "the data is not in files")
    return inputs.read_tables([rows], roles, columns)


def _warn_unused(names: Iterable[str], reason: str) -> None:
    if names := ["input_format" if name == "format" else name for name in names]:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals["__name__"] == __name__:  # so that it points at the caller's line
            frame, level = frame.f_back, level + 1
        warnings.warn(f"{', '.join(names)} has no effect, because {reason}.", UserWarning, stacklevel=level)


def _keywords(*functions: Callable[..., Any]) -> list[str]:
    parameters = (p for function in functions for p in inspect.signature(function).parameters.values())
    return [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]


def _check_keywords(given: Iterable[str], *takers: Callable[..., Any]) -> None:
    """The first of the `takers` was called, and passes further keywords on to the others."""
    valid = _keywords(*takers)
    for name in given:
        if name not in valid:
            (nearest,) = difflib.get_close_matches(name, valid, 1, cutoff=0)
            raise KeywordError(f'{takers[0].__name__}() has no argument "{name}". Did you mean "{nearest}"?')


def parse_metric(text: str) -> Spec:
    """As `parse`, and an option that is a document may name its file. Pages never read files that a visitor names."""
    spec = parse(text)
    for option in spec.metric.options:
        value = str(spec.settings[option.name])
        if option.document and value and not value.startswith("{"):
            content = InputFile(source(value), lambda _: False).text
            spec = replace(spec.with_options(**{option.name: content}), typed=text)
    return spec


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
    keep_reasoning: bool = False,
    group_references: bool | None = None,
    input_format: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    literal_quotes: bool = False,
) -> Dataset:
    """Read files, a DataFrame or a list of dicts; or lists with one entry per item.

    An entry of `references` is that item's reference, or a list of them. `candidates` is one system's
    outputs, or a mapping from system names to outputs. `columns` maps column names to roles.
    `header` is the number of the header's row, or 0 for none. The other keywords are the command's flags.
    """
    reading = {"header": header, "encoding": encoding, "sheet": sheet, "literal_quotes": literal_quotes}
    tables = [] if data is None else _tables(data, inputs.TEXT_ROLES, columns or {}, format=input_format, **reading)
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
    if data is None and group_references is None:
        group_references = False  # the lists have one entry per item
    return inputs.build(mapped, normalize, keep_reasoning, group_references)


def load_ratings(
    data: "Tabular",
    *,
    columns: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
    scale: tuple[int, int] | None = None,
    layout: str | None = None,
    input_format: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    literal_quotes: bool = False,
) -> "Ratings":
    """Read ratings. `order` lists ratings that are words, worst first; `scale` is the lowest and highest point."""
    from scorelens.inputs.ratings import guess_ratings, read_ratings

    reading = {"header": header, "encoding": encoding, "sheet": sheet, "literal_quotes": literal_quotes}
    table, *others = _tables(data, inputs.RATING_ROLES, columns or {}, format=input_format, **reading)
    if others:
        raise InputError("Ratings are read from one file.")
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
    _check_keywords(reading, score, load)
    if isinstance(data, Dataset):
        _warn_unused(reading, "the data is already loaded")
    specs = [parse_metric(text) for text in ([metrics] if isinstance(metrics, str) else metrics or ())]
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
    if not isinstance(data, Scores):
        return score(data, metrics, **options)
    _warn_unused([*(["metrics"] if metrics else []), *options], "the data is already scored")
    return data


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
    _check_keywords(options, compare, score, load)
    rated = None if ratings is None else _ratings(ratings)
    scores = _scores(data, metrics, options)
    if len(scores.dataset.systems) < 2:
        raise InputError("A comparison needs at least two systems, and this input has one.")
    return Comparison.of(scores, rated, baseline, test, seed)


def retrieval(qrels: File, runs: File | Sequence[File], metrics: Metrics = None, **options: Any) -> Scores:
    """Score run files against a file of judgments, in TREC's, BEIR's or MS MARCO's form."""
    _check_keywords(options, retrieval, score, load)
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

    _check_keywords(options, correlate, score, load)
    rated = _ratings(ratings)
    return Correlations.of(_scores(data, metrics, options), rated, coefficient, seed)
