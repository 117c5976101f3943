"""Reads one mapped table into items and outputs, ready to be joined with others."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from statistics import fmean
from typing import Any, TypeVar

from scorelens.inputs import cells, limits
from scorelens.metrics import NO_ANSWER, InputError, Item, Output
from scorelens.wording import listing, plural

from .roles import OUTPUT_ROLES, TEXT_ROLES, Mapped
from .table import Cell, plain_name
from .turns import source_key, without_instructions

T = TypeVar("T")


@dataclass
class DatasetPart:
    """`key` is the column that the ids came from; without one, items are numbered from 1. `origin` is the table,
    unless the part is a saved evaluation. `reading` is as in Dataset."""

    name: str
    items: dict[str, Item]
    outputs: dict[str, dict[str, Output]]
    reference_names: tuple[str, ...] = ()
    key: str | None = "id"
    notes: list[str] = field(default_factory=list)
    reasoning: dict[str, dict[str, str]] = field(default_factory=dict)
    reading: list[str] = field(default_factory=list)
    origin: Mapped | None = None

    @property
    def filled_length(self) -> int:
        """The number of rows, not counting blank ones at the end. In a list of outputs, a null is a failed call."""
        is_list = self.origin is not None and len(self.origin.table.columns) == 1
        for position, (key, item) in zip(range(len(self.items), 0, -1), reversed(self.items.items()), strict=True):
            outputs = [outputs.get(key, Output()) for outputs in self.outputs.values()]
            texts = [item.source or "", *item.references, *(output.text or "" for output in outputs)]
            filled = item.relevant or any(map(str.strip, texts)) or any(any(o[1:]) for o in outputs)
            if self.key or filled or (is_list and any(output.text is None for output in outputs)):
                return position
        return 0


def shared_source(ours: str | None, theirs: str | None) -> str | None:
    """One source for an item of which two are known to ask the same."""
    return without_instructions(ours) if ours and theirs and ours != theirs else ours or theirs


def averaged(outputs: Sequence[Output]) -> Output:
    """One output that was given several times, with the mean of each of its numbers."""
    numbers = [dict(output.numbers) for output in outputs]
    means = {name: fmean(n[name] for n in numbers if name in n) for found in numbers for name in found}
    return outputs[0]._replace(numbers=tuple(means.items()))


class _Reader:
    def __init__(self, mapped: Mapped, normalize: bool) -> None:
        self.mapped, self.table, self.normalize = mapped, mapped.table, normalize
        self.recomposed, self.unanswerable = 0, 0
        self.column = ""  # the one being read
        self.rewritten: dict[str, str] = {}  # by column, a cell that its program may have shown another way

    def clean(self, text: str) -> str:
        if len(text) > limits.TEXT_CHARACTERS:
            raise ValueError(
                f"a text has {len(text):,} characters, past the limit of {limits.TEXT_CHARACTERS:,}. Shorten it"
            )
        if "\r" in text:
            text = re.sub(r"(?<!\r)\r+\n", "\n", text)
        if isinstance(text, cells.Typed):
            if not text.as_shown:
                self.rewritten.setdefault(self.column, str(text))
            text = str(text)
        if text.isascii():
            return text
        cells.require_whole_characters(text)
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
        self.column = column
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
            if not (text := cells.as_name(self.text(cell) or "")):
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
            if "answer" in plain_name(column) and any(found):  # SQuAD 2.0 gives some questions no answers
                empty = [cell in ([], "[]") for cell in given]
                found = [(NO_ANSWER,) if none else texts for none, texts in zip(empty, found, strict=True)]
                self.unanswerable += sum(empty)
            width = max(1, *map(len, found))
            rows = [(*row, *[""] * (len(names) - len(row)), *texts) for row, texts in zip(rows, found, strict=True)]
            title = self.mapped.name if self.table.bare else column
            names += [title] if width == 1 else [f"{title} {k + 1}" for k in range(width)]
        return rows, tuple(names)

    def contexts(self) -> list[tuple[str, ...] | None]:
        columns = self.mapped.columns("contexts")
        if len(columns) == 1 and columns[0] in self.table.roles:  # a format tells "not given" from "none found"
            return self.read(columns[0], lambda cell: None if cell is None else self.texts(cell))
        rows = zip(*(self.read(column, self.texts) for column in columns), strict=True)
        return [tuple(text for texts in row for text in texts if text) for row in rows] or [None] * len(self.table)

    def ranking(self, cell: Cell) -> tuple[str, ...] | None:
        return None if cell is None and self.column in self.table.roles else tuple(cells.as_ids(cell))

    def notes(self) -> list[str]:
        name = self.table.name
        notes = [
            f'{name}: "{column}" holds dates, formatted numbers or binary data. They are read as in "{cell[:30]}", '
            "which may not be what you saw. To be sure, store them as text."
            for column, cell in self.rewritten.items()
        ]
        if self.unanswerable:
            notes.append(
                f"{name}: an empty list of answers marks {plural(self.unanswerable, 'row')} as unanswerable. For exact "
                "match and F1, no answer is the right answer there; other metrics leave those rows out."
            )
        if self.recomposed:
            changed = plural(self.recomposed, "text")
            notes.append(f"{name}: Unicode normalisation (NFC) changed {changed}; it can be switched off.")
        return notes


def _content_ids(systems: Sequence[str], contents: Sequence[object]) -> list[str]:
    """For a long table without ids: rows are the same item if they ask the same, in the order they come."""
    seen: Counter[object] = Counter()
    numbers: dict[object, str] = {}
    ids = []
    for system, content in zip(systems, contents, strict=True):
        seen[system, content] += 1
        ids.append(numbers.setdefault((content, seen[system, content]), str(len(numbers) + 1)))
    return ids


def _gathered(ids: Sequence[str], systems: Sequence[str], references: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """For a table with a row per reference: each row with all the references that its id has for its system."""
    found: dict[tuple[str, str], list[tuple[str, ...]]] = defaultdict(list)
    for key, system, texts in zip(ids, systems, references, strict=True):
        if any(texts) and texts not in found[key, system]:
            found[key, system].append(texts)
    orders: dict[frozenset[str], tuple[str, ...]] = {}  # systems may list the same references in another order
    gathered = {}
    for place, rows in found.items():
        if len(rows) > 1:
            texts = tuple(dict.fromkeys(text for row in rows for text in row if text.strip()))
            gathered[place] = orders.setdefault(frozenset(texts), texts)
    return [gathered.get(place, own) for place, own in zip(zip(ids, systems, strict=True), references, strict=True)]


def numbered_references(items: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(f"reference {k + 1}" for k in range(max(map(len, items))))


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
            if name == "source" and source_key(ours) == source_key(theirs):
                ours = theirs = shared_source(ours, theirs)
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
        into[system][key] = averaged([into[system][key], *others])
    return [key for _, key in repeats]


def _prefixed(mapped: Mapped, system: str) -> str:
    return f"{mapped.prefix}: {system}" if mapped.prefix else system


def _read_outputs(reader: _Reader, part: DatasetPart, ids: Sequence[str], systems: Sequence[str] | None) -> list[str]:
    """Fills in the part's outputs. Returns the ids that were repeated with the same output."""
    mapped, table = reader.mapped, reader.table
    absent: list[Any] = [None] * len(table)
    candidates, contexts = mapped.columns("candidate"), reader.contexts()
    ranking = reader.one("ranking", reader.ranking) or absent
    logprobs = (
        reader.one("logprobs", cells.as_logprobs)
        or reader.one("probabilities", cells.probabilities_as_logprobs)
        or absent
    )
    numbers = reader.named("number", cells.as_number)
    for column in mapped.columns("number"):
        if doubtful := next(filter(cells.could_be_thousands, table.columns[column]), None):
            part.notes.append(f'{table.name}: the comma in "{doubtful}" ({column}) is read as a decimal point.')
    repeated: list[str] = []
    for column in candidates or [""]:
        system = cells.as_name(mapped.name if mapped.is_named_by_file else _prefixed(mapped, column))
        keys = list(zip(systems or repeat(system), ids, strict=False))
        texts = reader.read(column, reader.text) if column else absent
        outputs = list(map(Output, texts, contexts, ranking, logprobs, numbers))
        repeated += _collect_outputs(reader, keys, outputs, part.outputs)
    if len(candidates) == 1:
        # It is never scored unless the user asks, so no limit on a text's length holds for it.
        thoughts = reader.one(
            "reasoning", lambda cell: "\n\n".join(cells.flatten(cell)).encode(errors="replace").decode()
        )
        for (system, key), thought in zip(keys, thoughts or (), strict=False):
            if thought.strip():
                part.reasoning.setdefault(system, {})[key] = thought
    return repeated


def read_part(mapped: Mapped, normalize: bool, group_references: bool | None = None) -> DatasetPart:
    TEXT_ROLES.check(mapped)
    reader, table = _Reader(mapped, normalize), mapped.table
    candidates, systems = mapped.columns("candidate"), reader.names("system")
    limits.check_segments(table.name, len(table) * len(candidates))
    if systems and len(candidates) > 1:
        raise InputError(
            f"{table.name} has both a system column and several candidate columns "
            f"({listing(candidates)}). Keep one of the two."
        )
    if systems and mapped.prefix:
        systems = [_prefixed(mapped, system) for system in systems]
    sources = reader.one("source", lambda cell: reader.clean("\n\n".join(cells.flatten(cell))) or None)
    sources = sources or [None] * len(table)
    references, reference_names = reader.references()
    relevant = reader.one("relevant", lambda cell: tuple(cells.as_grades(cell).items())) or [()] * len(table)
    ids, key = reader.names("id"), next(iter(mapped.columns("id")), None)
    reading = [f"read as {table.tool}"] if table.tool else []
    grouped = False
    if ids is None and systems:
        ids = _content_ids(systems, list(zip(map(source_key, sources), references, relevant, strict=True)))
    elif ids is None:
        ids = [str(row + 1) for row in range(len(table))]
    elif reference_names and group_references is not False and len(set(ids)) < len(ids):
        gathered = _gathered(ids, systems or [""] * len(ids), references)
        if grouped := gathered != references:
            references, reference_names = gathered, numbered_references(gathered)
            reading.append(f"rows joined by {key}")
    notes = [*table.notes, *mapped.notes]
    tags = reader.named("tag", lambda cell: ", ".join(reader.texts(cell)).strip())
    items = _collect_items(reader, list(map(Item, ids, sources, references, relevant, tags)), notes)
    part = DatasetPart(table.name, items, {}, reference_names, key, notes, reading=reading, origin=mapped)
    if OUTPUT_ROLES & set(mapped.roles.values()):
        repeated = list(dict.fromkeys(_read_outputs(reader, part, ids, systems)))
    else:
        repeated = [key for key, count in Counter(ids).items() if count > 1]
    if repeated and not grouped:
        notes.append(
            f"{table.name}: {plural(len(repeated), 'id')} repeated with the same texts ({listing(repeated)}); "
            "each is kept once, with any numbers averaged."
        )
    notes += reader.notes()
    return part
