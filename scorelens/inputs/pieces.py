"""Reads one mapped table into items and outputs, ready to be joined with others."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from statistics import fmean
from typing import Any, TypeVar

from scorelens.metrics import InputError, Item, Output
from scorelens.wording import listing, plural

from . import cells, limits
from .guessing import OUTPUT_ROLES
from .roles import TEXT_ROLES, Mapped
from .table import Cell, plain_name

T = TypeVar("T")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Piece:
    """Without `has_ids`, items are numbered from 1 and join by position."""

    name: str
    items: dict[str, Item]
    outputs: dict[str, dict[str, Output]]
    reference_names: tuple[str, ...] = ()
    has_ids: bool = True
    notes: list[str] = field(default_factory=list)


class _Reader:
    def __init__(self, mapped: Mapped, normalize: bool) -> None:
        self.mapped, self.table, self.normalize = mapped, mapped.table, normalize
        self.recomposed = 0

    def clean(self, text: str) -> str:
        if len(text) > limits.TEXT_CHARACTERS:
            raise ValueError(
                f"a text has {len(text):,} characters, past the limit of {limits.TEXT_CHARACTERS:,}. Shorten it"
            )
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        if text.isascii():
            return text
        if _SURROGATE.search(text):
            raise ValueError(
                "a text has half of a Unicode surrogate pair, so it was probably cut. Remove that character"
            )
        if self.normalize and not unicodedata.is_normalized("NFC", text):
            self.recomposed += 1
            return unicodedata.normalize("NFC", text)
        return text

    def text(self, cell: Cell) -> str | None:
        text = cells.as_text(cell)
        return text and self.clean(text)

    def texts(self, cell: Cell) -> tuple[str, ...]:
        return tuple(map(self.clean, cells.as_texts(cell)))

    def read(self, column: str, convert: Callable[[Cell], T]) -> list[T]:
        values: list[T] = []
        try:
            for cell in self.table.columns[column]:
                values.append(convert(cell))
        except (ValueError, SyntaxError) as error:
            raise self.table.error(len(values), f'in "{column}", {error}.') from None
        return values

    def one(self, role: str, convert: Callable[[Cell], T]) -> list[T] | None:
        columns = self.mapped.columns(role)
        return self.read(columns[0], convert) if columns else None

    def names(self, role: str) -> list[str] | None:
        def name(cell: Cell) -> str:
            if not (text := (self.text(cell) or "").strip()):
                raise ValueError(f"the {role} is missing. Fill it in, or remove the row")
            return text

        return self.one(role, name)

    def named(self, role: str, convert: Callable[[Cell], Any]) -> list[tuple[tuple[str, Any], ...]]:
        """Per row, the (column, value) pairs of a role's filled cells."""
        columns = self.mapped.columns(role)
        rows = zip(*(self.read(column, convert) for column in columns), strict=True)
        pairs = [tuple((c, v) for c, v in zip(columns, row, strict=True) if v not in (None, "")) for row in rows]
        return pairs or [()] * len(self.table)

    def references(self) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
        """Per row, the references in fixed positions; and the name of each position."""
        rows: list[tuple[str, ...]] = [()] * len(self.table)
        names: list[str] = []
        for column in self.mapped.columns("reference"):
            given = self.table.columns[column]
            listed = plain_name(column).endswith("s") or all(cells.written_list(c) for c in given if c)
            is_lines = self.table.bare and len(self.table.columns) == 1
            found = self.read(
                column, self.texts if listed and not is_lines else lambda c: tuple(map(self.clean, cells.flatten(c)))
            )
            width = max(1, *map(len, found))
            rows = [(*row, *[""] * (len(names) - len(row)), *texts) for row, texts in zip(rows, found, strict=True)]
            title = self.mapped.name if self.table.bare else column
            names += [title] if width == 1 else [f"{title} {k + 1}" for k in range(width)]
        return rows, tuple(names)

    def contexts(self) -> list[tuple[str, ...] | None]:
        columns = self.mapped.columns("contexts")
        rows = zip(*(self.read(column, self.texts) for column in columns), strict=True)
        return [tuple(text for texts in row for text in texts if text) for row in rows] or [None] * len(self.table)


def _content_ids(systems: Sequence[str], contents: Sequence[object]) -> list[str]:
    """For a long table without ids: rows are the same item if they ask the same, in the order they come."""
    seen: Counter[object] = Counter()
    numbers: dict[object, str] = {}
    ids = []
    for system, content in zip(systems, contents, strict=True):
        seen[system, content] += 1
        ids.append(numbers.setdefault((content, seen[system, content]), str(len(numbers) + 1)))
    return ids


def _collect_items(reader: _Reader, rows: Sequence[Item], notes: list[str]) -> dict[str, Item]:
    items: dict[str, Item] = {}
    varying: set[str] = set()
    for row, item in enumerate(rows):
        first = items.setdefault(item.id, item)
        if first is item or first == item:
            continue
        merged = {}
        for name in ("source", "references", "relevant"):
            ours, theirs = getattr(first, name), getattr(item, name)
            if any(ours or ()) and any(theirs or ()) and ours != theirs:
                raise reader.table.error(
                    row,
                    f'the id "{item.id}" is repeated with a different '
                    f"{name.removesuffix('s')}. Give each item its own id.",
                )
            merged[name] = ours if any(ours or ()) else theirs
        varying |= {name for name, value in item.tags if dict(first.tags).get(name, value) != value}
        items[item.id] = first._replace(**merged)
    if varying:
        notes.append(
            f"{reader.table.name}: not used as tags, because they differ within an item: {listing(sorted(varying))}."
        )
        items = {
            key: item._replace(tags=tuple(t for t in item.tags if t[0] not in varying)) for key, item in items.items()
        }
    return items


def _collect_outputs(
    reader: _Reader, keys: Sequence[tuple[str, str]], rows: Sequence[Output], into: dict[str, dict[str, Output]]
) -> list[str]:
    """Returns the ids that were repeated with the same output."""
    repeats: dict[tuple[str, str], list[Output]] = defaultdict(list)
    for row, ((system, key), output) in enumerate(zip(keys, rows, strict=True)):
        outputs = into.setdefault(system, {})
        if key not in outputs:
            outputs[key] = output
        elif outputs[key][:4] == output[:4]:
            repeats[system, key].append(output)
        else:
            raise reader.table.error(
                row,
                f'the id "{key}" is repeated for the system "{system}" with a different output. '
                "Remove one, or add a system column.",
            )
    for (system, key), others in repeats.items():
        numbers = [dict(output.numbers) for output in (into[system][key], *others)]
        means = {name: fmean(n[name] for n in numbers if name in n) for found in numbers for name in found}
        into[system][key] = others[0]._replace(numbers=tuple(means.items()))
    return [key for _, key in repeats]


def read_piece(mapped: Mapped, normalize: bool) -> Piece:
    TEXT_ROLES.check(mapped)
    reader, table = _Reader(mapped, normalize), mapped.table
    candidates, systems = mapped.columns("candidate"), reader.names("system")
    limits.check_segments(table.name, len(table) * len(candidates))
    if systems and len(candidates) > 1:
        raise InputError(
            f"{table.name} has both a system column and several candidate columns "
            f"({listing(candidates)}). Keep one of the two."
        )
    absent: list[Any] = [None] * len(table)
    sources = reader.one("source", lambda cell: reader.clean("\n\n".join(cells.flatten(cell))) or None) or absent
    references, reference_names = reader.references()
    relevant = reader.one("relevant", lambda cell: tuple(cells.as_grades(cell).items())) or [()] * len(table)
    contexts = reader.contexts()
    ids = reader.names("id")
    has_ids = ids is not None
    if ids is None:
        contents = list(zip(sources, references, relevant, strict=True))
        ids = _content_ids(systems, contents) if systems else [str(row + 1) for row in range(len(table))]
    notes = [*table.notes, *mapped.notes]
    tags = reader.named("tag", lambda cell: ", ".join(reader.texts(cell)).strip())
    items = _collect_items(reader, list(map(Item, ids, sources, references, relevant, tags)), notes)

    outputs: dict[str, dict[str, Output]] = {}
    if OUTPUT_ROLES & set(mapped.roles.values()):
        ranking = reader.one("ranking", lambda cell: tuple(cells.as_ids(cell))) or absent
        logprobs = (
            reader.one("logprobs", cells.as_logprobs)
            or reader.one("probabilities", cells.probabilities_as_logprobs)
            or absent
        )
        numbers = reader.named("number", cells.as_number)
        for column in mapped.columns("number"):
            if doubtful := next(filter(cells.could_be_thousands, table.columns[column]), None):
                notes.append(f'{table.name}: the comma in "{doubtful}" ({column}) is read as a decimal point.')
        repeated: list[str] = []
        for column in candidates or [""]:
            generic = len(candidates) < 2 and (
                table.bare or not column or TEXT_ROLES.known(column) or "." in column or column == "filtered_resps"
            )
            keys = list(zip(systems or repeat(mapped.name if generic else column), ids, strict=False))
            texts = reader.read(column, reader.text) if column else absent
            repeated += _collect_outputs(
                reader, keys, list(map(Output, texts, contexts, ranking, logprobs, numbers)), outputs
            )
    else:
        repeated = [key for key, count in Counter(ids).items() if count > 1]
    if repeated := list(dict.fromkeys(repeated)):
        notes.append(
            f"{table.name}: {plural(len(repeated), 'id')} repeated with the same texts ({listing(repeated)}); "
            "each is kept once, with any numbers averaged."
        )
    if reader.recomposed:
        notes.append(
            f"{table.name}: Unicode normalisation (NFC) changed "
            f"{plural(reader.recomposed, 'text')}; it can be switched off."
        )
    return Piece(table.name, items, outputs, reference_names, has_ids, notes)
