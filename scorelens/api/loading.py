"""Reading texts and ratings: from files, from Python's own data, or from the Workspace."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from scorelens import inputs
from scorelens.inputs.records import from_records
from scorelens.inputs.roles import Roles
from scorelens.metrics import Dataset, InputError
from scorelens.workspace import Workspace

from .keywords import warn_unused

if TYPE_CHECKING:
    import pandas as pd

    from scorelens.ratings import Ratings
    from scorelens.studies.results import StudyRatings
    from scorelens.workspace.evaluations import Evaluation

File = str | os.PathLike[str]
Tabular: TypeAlias = "File | pd.DataFrame | Sequence[File] | Sequence[Mapping[str, Any]]"
SAVED, STUDY = "saved:", "study:"


def names_stored(data: object, prefix: str) -> bool:
    """A file that has such a name is still a file."""
    return isinstance(data, str) and data.startswith(prefix) and not os.path.exists(data)


def saved_evaluation(workspace: Workspace, name: str) -> "Evaluation":
    from scorelens.workspace import evaluations, names

    return names.require_named("saved evaluation", name.removeprefix(SAVED), evaluations.listed(workspace))


def _saved_texts(workspace: Workspace, name: str) -> Dataset:
    from scorelens.workspace import evaluations

    return evaluations.load(workspace, saved_evaluation(workspace, name))


def study_ratings(workspace: Workspace, name: str) -> "StudyRatings":
    from scorelens.workspace import gathered, names, studies

    study = names.require_named("study", name.removeprefix(STUDY), studies.listed(workspace))
    found = gathered.ratings_of(workspace, study)
    if found.ratings.frame.empty:
        raise InputError(f'The study "{study.name}" has no ratings that count yet.')
    return found


def assemble(
    mapped: Sequence[inputs.Mapped],
    saved: Sequence[str],
    against: str | None,
    workspace: Workspace | None,
    *,
    normalize: bool,
    keep_reasoning: bool,
    group_references: bool | None,
) -> Dataset:
    """One Dataset of the `saved` evaluations and the tables. Without the first, tables may be read `against` one."""
    if not (saved or against):
        return inputs.build(mapped, normalize, keep_reasoning, group_references)
    whole, *others = (_saved_texts(workspace or Workspace.default(), name) for name in saved or [against or ""])
    if whole.normalized and not normalize:
        raise InputError("The saved evaluation has its Unicode normalised, so this input must too (--no-normalize).")
    if not saved:
        return inputs.read_against(whole, mapped, keep_reasoning)
    for other in others:
        whole = inputs.merge(whole, other)
    return inputs.extend(whole, mapped, keep_reasoning) if mapped else whole


def source(file: File, **reading: Any) -> inputs.Source:
    return inputs.Source(str(file), inputs.Source.load(Path(file)), **reading)


def _tables(data: "Tabular", roles: Roles, columns: Mapping[str, str], **reading: Any) -> list[inputs.Table]:
    rows: Any = [data] if isinstance(data, str | os.PathLike) else data
    rows = rows.astype(object).where(rows.notna(), None).to_dict("records") if hasattr(rows, "to_dict") else list(rows)
    if not all(isinstance(row, Mapping) for row in rows):
        return inputs.read_tables([source(file, **reading) for file in rows], roles, columns)
    warn_unused([name for name, value in reading.items() if value not in (None, False)], "the data is not in files")
    return inputs.read_tables([rows], roles, columns)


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
    against: str | None = None,
    workspace: Workspace | None = None,
) -> Dataset:
    """Read files, `saved:NAME`, a DataFrame or a list of dicts; or lists with one entry per item.

    An entry of `references` is that item's reference, or a list of them. `candidates` is one system's
    outputs, or a mapping from system names to outputs. `columns` maps column names to roles.
    `header` is the number of the header's row, or 0 for none. `against` names a saved evaluation, whose items
    and references these outputs are for. The other keywords are the command's flags.
    """
    given = [data] if isinstance(data, str) else data if isinstance(data, list | tuple) else []
    if saved := [str(name) for name in given if names_stored(name, SAVED)]:
        data = [file for file in given if file not in saved] or None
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
    if not (mapped or saved):
        raise InputError("There is nothing to read. Give a table, or candidates and references.")
    if data is None and group_references is None:
        group_references = False  # the lists have one entry per item
    building = {"normalize": normalize, "keep_reasoning": keep_reasoning}
    return assemble(mapped, saved, against, workspace, group_references=group_references, **building)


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
    workspace: Workspace | None = None,
) -> "Ratings":
    """Read ratings from a file, `study:NAME`, a DataFrame or a list of dicts.

    `order` lists ratings that are words, worst first; `scale` is the lowest and highest point.
    """
    from scorelens.inputs.rating_columns import guess_ratings
    from scorelens.inputs.ratings import read_ratings

    reading = {"header": header, "encoding": encoding, "sheet": sheet, "literal_quotes": literal_quotes}
    if names_stored(data, STUDY):
        options = reading | {"columns": columns, "order": order, "scale": scale, "layout": layout}
        warn_unused([name for name, value in options.items() if value], "a study's ratings are already read")
        return study_ratings(workspace or Workspace.default(), str(data)).ratings
    table, *others = _tables(data, inputs.RATING_ROLES, columns or {}, format=input_format, **reading)
    if others:
        raise InputError("Ratings are read from one file.")
    return read_ratings(guess_ratings(table, columns or {}), layout, order, scale)
