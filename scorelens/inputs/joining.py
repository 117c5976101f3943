"""Joins tables into one Dataset: by id where they all have ids, else line by line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scorelens.metrics import Dataset, InputError, Item, Output
from scorelens.wording import listing, plural

from . import limits
from .pieces import Piece, read_piece
from .roles import Mapped


def _filled_length(piece: Piece) -> int:
    """The number of rows, not counting blank ones at the end."""
    for position, (key, item) in zip(range(len(piece.items), 0, -1), reversed(piece.items.items()), strict=True):
        outputs = [outputs.get(key, Output()) for outputs in piece.outputs.values()]
        texts = [item.source or "", *item.references, *(output.text or "" for output in outputs)]
        if piece.has_ids or item.relevant or any(map(str.strip, texts)) or any(any(o[1:]) for o in outputs):
            return position
    return 0


def _align(pieces: Sequence[Piece]) -> list[Piece]:
    """Give the pieces without ids those of the first piece that has them."""
    guide = next((piece for piece in pieces if piece.has_ids), None)
    involved = [piece for piece in pieces if piece is guide or not piece.has_ids]
    longest = max(involved, key=_filled_length)
    length = _filled_length(longest)
    for piece in involved:
        if len(piece.items) < length:
            raise InputError(
                f"{longest.name} has {length} rows but {piece.name} has {len(piece.items)}. Files without ids are "
                "matched line by line, so they must be equally long; an empty line stands for a missing text."
            )
    ids = list(guide.items) if guide else [str(row + 1) for row in range(length)]

    def renamed(piece: Piece) -> Piece:
        names = dict(zip(piece.items, ids, strict=False))
        items = {
            new: piece.items[old] if old == new else piece.items[old]._replace(id=new) for old, new in names.items()
        }
        outputs = {s: {names[key]: o for key, o in found.items() if key in names} for s, found in piece.outputs.items()}
        return replace(piece, items=items, outputs=outputs)

    return [piece if piece.has_ids else renamed(piece) for piece in pieces]


def _describes_items(piece: Piece) -> bool:
    return any(item.source or item.references or item.relevant for item in piece.items.values())


def _merge_items(items: dict[str, Item], names: tuple[str, ...], piece: Piece) -> tuple[str, ...]:
    """Add a piece's items; returns the reference names. A piece with outputs must agree with what is there."""
    shared = [(items[key], item) for key, item in piece.items.items() if key in items]
    for field in ("source", "references") if piece.outputs else ("source",):
        pairs = ((a.id, getattr(a, field), getattr(b, field)) for a, b in shared)
        if differing := [key for key, a, b in pairs if any(a or ()) and any(b or ()) and a != b]:
            raise InputError(
                f"{piece.name} gives a different {field.removesuffix('s')} than the other data for "
                f"{plural(len(differing), 'item')} ({listing(differing)}). Check that the rows "
                "match, or leave that column out."
            )
    offset = 0 if piece.outputs else len(names)
    for key, item in piece.items.items():
        first = items.get(key)
        if first is None and not offset:
            items[key] = item
            continue
        first = first or Item(key)
        references = (
            (*first.references, *[""] * (offset - len(first.references)), *item.references)
            if offset
            else first.references or item.references
        )
        tags = tuple((dict(item.tags) | dict(first.tags)).items())
        items[key] = Item(key, first.source or item.source, references, first.relevant or item.relevant, tags)
    added = piece.reference_names[len(names) - offset :]
    return (*names, *(f"{name} ({piece.name})" if name in names else name for name in added))


def _merge_output(piece: Piece, system: str, key: str, ours: Output, theirs: Output) -> Output:
    fields: list[Any] = []
    for a, b in zip(ours[:4], theirs[:4], strict=True):
        if a is not None and b is not None and a != b:
            raise InputError(
                f'{piece.name}: there is already a system "{system}" with another output for '
                f'"{key}". Give this one a different name.'
            )
        fields.append(b if a is None else a)
    return Output._make([*fields, tuple((dict(ours.numbers) | dict(theirs.numbers)).items())])


def join(pieces: Sequence[Piece], normalized: bool = True, fixed_items: bool = False) -> Dataset:
    """With `fixed_items`, the first piece alone says which items there are."""
    if not all(piece.has_ids for piece in pieces):
        pieces = _align(pieces)
    describing = [piece for piece in pieces if _describes_items(piece)]
    items: dict[str, Item] = {}
    names: tuple[str, ...] = ()
    for piece in [*pieces[:fixed_items], *describing[fixed_items:]] or pieces:
        names = _merge_items(items, names, piece)
    if fixed_items:
        items = {key: items[key] for key in pieces[0].items}
    notes = [note for piece in pieces for note in piece.notes]
    outputs: dict[str, dict[str, Output]] = {}
    for piece in pieces:
        extra = [key for key in piece.items if key not in items]
        if extra and len(extra) == len(piece.items):
            raise InputError(
                f"No id in {piece.name} ({listing(extra, 3)}) matches the other data "
                f"({listing(list(items), 3)}). Check the id columns."
            )
        if extra:
            notes.append(
                f"{piece.name}: {plural(len(extra), 'extra id')} matching no item, left out ({listing(extra)})."
            )
        for system, found in piece.outputs.items():
            known = outputs.setdefault(system, {})
            known |= {
                key: _merge_output(piece, system, key, known[key], o) if key in known else o for key, o in found.items()
            }
    if not outputs or not items:
        files = listing([piece.name for piece in pieces])
        raise InputError(
            f'There are no system outputs in {files}. Add a file of outputs, or name their column "candidate".'
        )
    limits.check_segments(listing([piece.name for piece in pieces]), len(items) * len(outputs))
    for system, found in outputs.items():
        if missing := [key for key in items if key not in found]:
            notes.append(f"{system}: missing an output for {plural(len(missing), 'id')} ({listing(missing)}).")
    absent = Output()
    columns = {system: tuple(found.get(key, absent) for key in items) for system, found in outputs.items()}
    return Dataset(tuple(items.values()), columns, names, tuple(dict.fromkeys(notes)), normalized)


def build(tables: Sequence[Mapped], normalize: bool = True) -> Dataset:
    return join([read_piece(mapped, normalize) for mapped in tables], normalize)


def extend(dataset: Dataset, tables: Sequence[Mapped]) -> Dataset:
    """The Dataset with further systems. Its items and existing outputs stay, so their cached scores do."""
    ids = list(dataset.rows)
    outputs = {
        s: {k: o for k, o in zip(ids, found, strict=True) if o != Output()} for s, found in dataset.outputs.items()
    }
    base = Piece(
        "the evaluation",
        dict(zip(ids, dataset.items, strict=True)),
        outputs,
        dataset.reference_names,
        notes=list(dataset.notes),
    )
    return join(
        [base, *(read_piece(mapped, dataset.normalized) for mapped in tables)], dataset.normalized, fixed_items=True
    )
