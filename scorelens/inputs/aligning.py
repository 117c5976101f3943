"""Gives the pieces the same ids: by their own, else by what the items ask, and only else by position."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from scorelens.metrics import InputError, Item
from scorelens.wording import listing, plural

from .pieces import Piece
from .turns import source_key

_CONTENTS: dict[str, Callable[[Item], object]] = {
    "source": lambda item: source_key(item.source),
    "reference": lambda item: tuple(filter(None, item.references)),
}


def _renamed(piece: Piece, ids: Mapping[str, str], how: str) -> Piece:
    items = {new: piece.items[old] if old == new else piece.items[old]._replace(id=new) for old, new in ids.items()}
    outputs = {s: {ids[key]: o for key, o in found.items() if key in ids} for s, found in piece.outputs.items()}
    reasoning = {s: {ids[key]: t for key, t in found.items() if key in ids} for s, found in piece.reasoning.items()}
    return replace(piece, items=items, outputs=outputs, reasoning=reasoning, reading=[*piece.reading, how])


def _by_content(piece: Piece, content: Callable[[Item], object]) -> dict[tuple[object, int], str]:
    """Each id by the item's content. Items with the same content are told apart by their order."""
    seen: Counter[object] = Counter()
    found = {}
    for key, item in piece.items.items():
        seen[asked := content(item)] += 1
        found[asked, seen[asked]] = key
    return found


def _match_content(piece: Piece, guide: Piece) -> Piece | None:
    """None if the two have no content by which to match. Two files of references add to each other instead."""
    lines = piece.origin is not None and len(piece.origin.table.columns) == 1
    for name, content in _CONTENTS.items():
        if lines or (name == "reference" and not piece.outputs):
            continue
        if not all(any(map(content, side.items.values())) for side in (piece, guide)):
            continue
        ours, theirs = _by_content(piece, content), _by_content(guide, content)
        unknown, unanswered = (
            [side[c] for c in side if c not in other] for side, other in ((ours, theirs), (theirs, ours))
        )
        if unknown and unanswered and piece.key:
            return None
        if unknown and unanswered:
            raise InputError(
                f"{piece.name} gives a different {name} than {guide.name} for {plural(len(unknown), 'item')} "
                f"({listing(unknown)}). Check that the rows match, or leave that column out."
            )
        ids = {key: theirs.get(found, f"{piece.name} {key}") for found, key in ours.items()}
        return _renamed(piece, ids, f"joined by {name}")
    return None


def _match_position(pieces: Sequence[Piece], guide: Piece) -> list[Piece]:
    """Returns the guide too, since blank rows at its end are dropped."""
    longest = max([guide, *pieces], key=lambda piece: piece.filled_length)
    length = longest.filled_length
    for piece in (guide, *pieces):
        if len(piece.items) < length:
            raise InputError(
                f"{longest.name} has {length} rows but {piece.name} has {len(piece.items)}. Files without ids are "
                "matched line by line, so they must be equally long; an empty line stands for a missing text."
            )
    ids = list(guide.items)[:length]
    how = "joined line by line" if pieces else ""
    return [_renamed(piece, dict(zip(piece.items, ids, strict=False)), how) for piece in (guide, *pieces)]


def align(pieces: Sequence[Piece]) -> list[Piece]:
    """The guide, whose ids the others take, is the first piece with ids, or else the first with sources."""

    def merit(piece: Piece) -> tuple[bool, bool, bool]:
        asks = any(item.source for item in piece.items.values())
        return piece.origin is None, piece.key is not None, asks and not piece.key and not piece.outputs

    guide = max(pieces, key=merit)
    aligned: dict[int, Piece] = {}
    for position, piece in enumerate(pieces):
        if piece is guide:
            continue
        if piece.key and guide.key and not piece.items.keys().isdisjoint(guide.items):
            aligned[position] = replace(piece, reading=[*piece.reading, f"joined by {guide.key}"])
        elif matched := _match_content(piece, guide) or (piece if piece.key else None):
            aligned[position] = matched
    rest = [position for position, piece in enumerate(pieces) if position not in aligned and piece is not guide]
    at = next(position for position, piece in enumerate(pieces) if piece is guide)
    if rest or not guide.key:
        aligned |= dict(zip([at, *rest], _match_position([pieces[k] for k in rest], guide), strict=True))
    return [aligned.get(position, piece) for position, piece in enumerate(pieces)]
