"""Ratings made in another tool, in long or wide form."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from scorelens.metrics import InputError, higher_is_better
from scorelens.questions import KINDS, yes_no
from scorelens.ratings import COLUMNS, Ratings
from scorelens.wording import listing, plural

from . import cells, scales
from .file import File
from .formats import mqm
from .rating_columns import DETAIL_ENDING, SCALE_ENDING, guess_layout, guess_ratings
from .roles import RATING_ROLES, Mapped
from .table import Cell, Source, plain_name

ONLY_DIMENSION = "rating"


class WordOrderNeededError(InputError):
    def __init__(self, name: str, words: Sequence[str]) -> None:
        super().__init__(
            f"{name} has ratings that are words: {listing(words, 9)}. Give their order from worst "
            "to best (--order), or correct the cells."
        )
        self.words = list(words)


def _as_dimension(column: str) -> str:
    return _unguarded(cells.as_name(column.encode(errors="replace").decode()))


def _unguarded(name: str) -> str:
    """Without the apostrophe that a CSV export adds."""
    return re.sub(r"^'(?=[=+\-@])", "", name)


def _names(mapped: Mapped, role: str, otherwise: Sequence[str]) -> Sequence[str]:
    columns = mapped.columns(role)
    if not columns:
        return otherwise
    names: list[str] = []
    try:
        for cell in mapped.table.columns[columns[0]]:
            names.append(cells.as_name(" ".join(cells.flatten(cell))))
    except ValueError as error:
        raise mapped.table.error(len(names), f'in "{columns[0]}", {error}.') from None
    if "" in names:
        raise mapped.table.error(names.index(""), f'"{columns[0]}" is empty. Fill it in, or remove the row.')
    return list(map(_unguarded, names))


def _values(mapped: Mapped, order: Sequence[str]) -> dict[str, list[float | None]]:
    ranks = {word.strip().casefold(): float(rank) for rank, word in enumerate(order, 1)}
    table, words = mapped.table, list[str]()

    def value(cell: Cell) -> float | None:
        word = " ".join(cells.flatten(cell)).strip().casefold()
        if word in ranks:
            return ranks[word]
        try:
            return cells.as_number(cell if isinstance(cell, cells.Typed) else cells.without_label(word))
        except ValueError:
            words.append(word)
            return None

    found = {}
    for column in mapped.columns("value"):
        said = [" ".join(cells.flatten(cell)).strip().casefold() for cell in table.columns[column]]
        if not order and any(said) and all(word in yes_no.WORDS or cells.is_blank_number(word) for word in said):
            found[column] = list(map(yes_no.WORDS.get, said))
            continue
        before = len(words)
        found[column] = [value(cell) for cell in table.columns[column]]
        if len(words) > before and (order or any(v is not None for v in found[column])):
            row = next(
                r
                for r, cell in enumerate(table.columns[column])
                if found[column][r] is None and not cells.is_blank_number(cell)
            )
            expected = "in the given order of words" if order else "a number like the others"
            raise table.error(
                row, f'"{words[before][:40]}" in "{column}" is not {expected}. Correct it, or leave the cell empty.'
            )
    if words:
        raise WordOrderNeededError(table.name, list(dict.fromkeys(words)))
    return found


def _stated_scales(mapped: Mapped) -> dict[str, scales.StatedScale]:
    """An export has a column of them beside each dimension's, or one beside the column of dimensions."""
    found: dict[str, scales.StatedScale | None] = {}
    table = mapped.table
    for column in mapped.columns("scale"):
        names = _names(mapped, "dimension", [_as_dimension(column[: -len(SCALE_ENDING)])] * len(table))
        found |= {
            name.lower(): scales.stated_scale(cell) for name, cell in zip(names, table.columns[column], strict=True)
        }
    return {name: scale for name, scale in found.items() if scale}


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def _details(mapped: Mapped, column: str) -> Sequence[str]:
    own = [name for name in mapped.columns("detail") if name in (f"{column}{DETAIL_ENDING}", "detail")]
    return [str(cell or "") for cell in mapped.table.columns[own[0]]] if own else [""] * len(mapped.table)


def _with_directions_by_name(file: str, ratings: Ratings, unstated: Sequence[str]) -> Ratings:
    """More errors or more toxicity is worse, as in a column of scores."""
    lower = [name for name in unstated if higher_is_better(name) is False]
    notes = [
        f'{file}: the name suggests that lower is better on "{name}". '
        f'If not, add a column "{name}{SCALE_ENDING}" that says "{ratings.scale_text(name)}".'
        for name in lower
    ]
    return replace(ratings, lower_is_better=ratings.lower_is_better | set(lower), notes=(*ratings.notes, *notes))


def _with_scales(
    mapped: Mapped, frame: pd.DataFrame, notes: Sequence[str], order: Sequence[str], bounds: tuple[int, int] | None
) -> Ratings:
    table, stated = mapped.table, _stated_scales(mapped)
    bounds = (1, len(order)) if order else bounds
    found = {
        str(name): scales.kind_and_points(table.name, values, stated.get(str(name)), bounds)
        for name, values in frame.groupby("dimension", sort=False)["value"]
    }
    simulated = any(
        plain_name(c) == "simulated" and str(given[0]).lower() == "true" for c, given in table.columns.items()
    )
    columns = [*COLUMNS, "detail"] if (frame["detail"] != "").any() else list(COLUMNS)
    ratings = Ratings(
        frame[columns].reset_index(drop=True),
        {name: points for name, (_, points) in found.items()},
        tuple(notes),
        simulated,
        (f"read as {table.tool}",) if table.tool else (),
        lower_is_better=frozenset(name for name in found if name in stated and stated[name].lower_is_better),
        stated=frozenset(found if bounds else found.keys() & stated.keys()),
        kinds={name: kind for name, (kind, _) in found.items()},
    )
    for name, (kind, _) in found.items():
        _require_details(table.name, ratings, name, KINDS[kind].summary)
    if order:  # which runs from worst to best
        return ratings
    return _with_directions_by_name(table.name, ratings, [name for name in found if name not in stated])


def _require_details(file: str, ratings: Ratings, dimension: str, summary: str) -> None:
    try:
        if summary == "ranking" and ratings.votes(dimension).empty:
            raise ValueError
        if summary == "penalty":
            ratings.errors(dimension)
    except (ValueError, TypeError, KeyError):
        raise InputError(f'{file}: the detail of "{dimension}" is missing or was changed. Export it again.') from None


def _without_summary_rows(mapped: Mapped) -> Mapped:
    table, size = mapped.table, len(mapped.table)
    labels = [table.columns[column] for role in ("id", "rater") for column in mapped.columns(role)]
    while size > 1 and any(cells.is_summary(column[size - 1]) for column in labels):
        size -= 1
    if size == len(table):
        return mapped
    note = f"{table.name}: left out as totals or averages: row {listing(table.numbers[size:])}."
    columns = {name: column[:size] for name, column in table.columns.items()}
    shorter = replace(table, columns=columns, numbers=table.numbers[:size])
    return replace(mapped, table=shorter, notes=(*mapped.notes, note))


def ratings_within(source: Source) -> Ratings | None:
    """Those of a file that holds texts and ratings at once."""
    (texts, errors), file = mqm.FORMATS, File(source, RATING_ROLES.known)
    return read_ratings(guess_ratings(errors.table(file), {})) if texts.recognises(file) else None


def read_ratings(
    mapped: Mapped, layout: str | None = None, order: Sequence[str] = (), bounds: tuple[int, int] | None = None
) -> Ratings:
    RATING_ROLES.check(mapped)
    mapped = _without_summary_rows(mapped)
    table, size = mapped.table, len(mapped.table)
    if not mapped.columns("value"):
        raise InputError(f"{table.name} has no column of ratings. It needs id, rater, and a column per dimension.")
    layout = layout or guess_layout(mapped)
    if layout is None:
        raise InputError(
            f"{table.name}: every row has the same sum, so the columns may be counts, not raters. "
            "Say which (--layout counts or raters)."
        )
    if mapped.columns("rater") and not mapped.columns("id"):
        raise InputError(
            f"{table.name} has no id column to say which ratings are of the same item. Name it "
            '"id", or map it (--map-ratings COLUMN=id). If each row is one rater, read it as a form '
            "(--input-format form)."
        )
    ids = _names(mapped, "id", [str(row + 1) for row in range(size)])
    systems, raters = _names(mapped, "system", [""] * size), _names(mapped, "rater", ["rater"] * size)
    outputs = _names(mapped, "output", [f"{len(i)}:{i}{s}" for i, s in zip(ids, systems, strict=True)])
    notes = [*table.notes, *mapped.notes]
    rows: list[tuple[str, str, str, str, str, float, str, int]] = []
    for point, (column, values) in enumerate(_values(mapped, order).items(), 1):
        title = _as_dimension(column)
        dimensions = _names(mapped, "dimension", [title if layout == "dimensions" else ONLY_DIMENSION] * size)
        details = _details(mapped, column)
        for row, value in enumerate(values):
            key, dimension = (ids[row], systems[row], outputs[row]), dimensions[row].lower()
            if value is not None and layout == "counts":
                if not 0 <= value <= 1000:
                    raise table.error(row, f'"{column}" is not a count from 0 to 1,000.')
                rows += [(*key, "", dimension, float(point), "", row)] * int(value)
            elif value is not None:
                rows.append((*key, title if layout == "raters" else raters[row], dimension, value, details[row], row))
    if not rows:
        raise InputError(f"{table.name} holds no ratings.")
    frame = pd.DataFrame(rows, columns=[*COLUMNS, "detail", "row"])
    if layout == "counts":
        frame["rater"] = "position " + (frame.groupby(["output", "dimension"]).cumcount() + 1).astype(str)
        notes.append(
            "Counts do not say who gave which rating, so figures about single raters or pairs mean nothing here."
        )
    elif layout == "raters":
        notes.append(
            f"{table.name}: there is no rater column, so each of these is a rater: {listing(mapped.columns('value'))}."
        )
    distinct = frame.drop_duplicates(list(COLUMNS))
    if len(clashes := distinct[distinct.duplicated(["item", "system", "output", "rater", "dimension"])]):
        clash = clashes.iloc[0]
        raise table.error(
            clash["row"],
            f'{clash["rater"]} rates "{clash["item"]}" twice, differently. Remove one, or '
            "name the rater and system columns.",
        )
    spellings = frame["system"].drop_duplicates()
    if len(alike := spellings[spellings.map(_loosely).duplicated(keep=False)]):
        notes.append(f"{table.name}: these are read as different systems, though named alike: {listing(list(alike))}.")
    if len(distinct) < len(frame):
        notes.append(f"{table.name}: {plural(len(frame) - len(distinct), 'repeated rating')} counted once.")
    return _with_scales(mapped, distinct, notes, order, bounds)
