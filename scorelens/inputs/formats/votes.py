"""Votes on pairs of systems: a row per vote, as crowd platforms and model arenas write them."""

from collections.abc import Iterable, Iterator, Sequence

from scorelens.metrics import InputError
from scorelens.questions.preference import SIDES, Side
from scorelens.wording import listing, plural

from .. import limits
from ..file import File, Record
from ..roles import RATING_ROLES
from ..table import plain_name
from .format import Format, Records

_ENDINGS = (("left", "right"), ("a", "b"), ("1", "2"), ("x", "y"))
_SPELLINGS = ("model_{}", "system_{}", "model{}", "system{}", "{}_model", "{}_system")
_NAME_PAIRS = [("left", "right"), *((s.format(a), s.format(b)) for a, b in _ENDINGS for s in _SPELLINGS)]
_WINNER = ("winner", "preference", "preferred", "choice", "vote", "better", "result", "label", "winner_tie")
_ITEMS = ("prompt_id", "prompt", "question", "source")
_COUNTS = ("count", "n", "votes", "frequency")
_TIES = ("tie", "draw", "equal", "same", "both", "neither", "none")
_WORDS = (("left", "a", "1", "first", "model_a"), ("right", "b", "2", "second", "model_b"))


def _columns(file: File) -> tuple[str, str, str] | None:
    """The plain names of the left system's column, the right one's and the winner's."""
    titles = (row for row in file.grid.rows[:20] if set(map(plain_name, row)) & {*_WINNER, "left"})
    header = list(file.first) or list(next(titles, []))
    names = {plain_name(str(name)) for name in header}
    winner = next((name for name in _WINNER if name in names), None)
    if winner is None and {"left", "right"} <= names:
        raise InputError(
            f'{file.name} has "left" and "right" but no "winner". Add it, or read a plain table (--input-format table).'
        )
    pairs = [*_NAME_PAIRS, ("a", "b")] if winner == "winner" else _NAME_PAIRS
    return next(((a, b, winner) for a, b in pairs if winner and {a, b} <= names), None)


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _folded(cell: object) -> str:
    return _text(cell).casefold()


def _names_winners(votes: Sequence[Record], columns: Sequence[str]) -> bool:
    """Decided for the whole file, since "A" may be a side or a system."""
    said = ((_folded(vote[columns[2]]), [_folded(vote[side]) for side in columns[:2]]) for vote in votes)
    return all(winner in systems or plain_name(winner).startswith(_TIES) for winner, systems in said)


def _left_share(vote: Record, columns: Sequence[str], by_name: bool) -> float:
    *sides, winner = columns
    if winner == "winner_tie":  # one column for each outcome
        marked = [_text(vote[f"winner_{name}"]).lower() in ("1", "true") for name in (*sides, "tie")]
        if sum(marked) != 1:
            raise InputError("exactly one of the winner columns must be 1.")
        return (1, 0, 0.5)[marked.index(True)]
    said = _text(vote[winner])
    word = plain_name(said)
    for k, side in enumerate(sides):
        if said.casefold() == _folded(vote[side]) if by_name else word in (side, *_WORDS[k]):
            return 1 - k
    if word.startswith(_TIES):
        return 0.5
    raise InputError(f'"{said[:40]}" is no winner. Write left, right or tie, or name the winning system in every row.')


def _item_column(votes: Sequence[Record], sides: Sequence[str]) -> tuple[str | None, Iterable[str]]:
    """Where `id` numbers the pairs and another column says what they answer, that one is the item."""
    own = RATING_ROLES.best("id", votes[0])
    other = next((name for name in _ITEMS if name in votes[0]), None)
    if own != "id" or other is None:
        return own or other, ()
    ids, pairs = {_text(vote[own]) for vote in votes}, {tuple(_text(v[c]) for c in (own, *sides)) for v in votes}
    if len(pairs) == len(ids) > len({_text(vote[other]) for vote in votes}):
        return other, [f'"{other}" is the item, since "id" numbers the pairs.']
    return own, ()


def _each_counted(file: File, votes: Sequence[tuple[int, Record]], count: str | None) -> Iterator[tuple[int, Record]]:
    """A row with a count stands for that many votes."""
    if count is None:
        yield from votes
        return
    times = [_text(vote[count]) for _, vote in votes]
    if not all(map(str.isdecimal, times)) or sum(map(int, times)) > limits.SEGMENTS // 2:
        raise InputError(f'{file.name}: "{count}" must hold whole numbers, of {limits.SEGMENTS // 2:,} votes at most.')
    yield from enumerate((vote for (_, vote), n in zip(votes, times, strict=True) for _ in range(int(n))), 1)


def _read(file: File) -> Records:
    columns = _columns(file)
    if columns is None:
        raise KeyError("left, right or winner")
    found = [{plain_name(str(name)): cell for name, cell in row.items()} for row in file.records_with(*columns)]
    numbered = [(number, vote) for number, vote in enumerate(found, 1) if any(_text(vote.get(c)) for c in columns)]
    votes = [(number, vote) for number, vote in numbered if _text(vote.get(columns[2]))]
    if not votes:
        return Records([])
    item, notes = _item_column([vote for _, vote in votes], columns[:2])
    rater, dimension = (RATING_ROLES.best(role, votes[0][1]) for role in ("rater", "dimension"))
    count = next((name for name in _COUNTS if name in votes[0][1]), None)
    rows, by_name = [], _names_winners([vote for _, vote in votes], columns)
    for number, vote in _each_counted(file, votes, count):
        systems = [_text(vote[side]) for side in columns[:2]]
        try:
            if "" in systems or systems[0] == systems[1]:
                raise InputError("a vote needs two different systems.")
            share = _left_share(vote, columns, by_name)
        except InputError as error:
            raise InputError(f"{file.name}, vote {number}: {error}") from None
        shared = {
            "id": vote[item] if item else number,
            "rater": vote[rater] if rater else "rater",
            "dimension": vote[dimension] if dimension else "preference",
            "simulated": vote.get("simulated"),
            "scale": "preference: 0 to 1, higher is better",
        }
        for side, system, value in zip(SIDES, systems, (share, 1 - share), strict=True):
            own = {"system": system, "output_id": f"{number}:{side}", "detail": Side(str(number), side).detail}
            rows.append(shared | own | {"value": value})
    blank = [f"{plural(len(numbered) - len(votes), 'vote')} with no winner left out."] if numbered != votes else []
    used = {*columns, item, rater, dimension, count, "simulated", *(f"winner_{side}" for side in columns[:2])}
    unused = [name for name in votes[0][1] if name not in used and name]
    notes = [*notes, *([f"columns not used: {listing(unused, 8)}."] if unused else [])]
    if {plain_name(str(row["system"])) for row in rows} & {*_WORDS[0], *_WORDS[1]}:
        notes.append(f'"{columns[2]}" is read as {"the name of a system" if by_name else "a side, left or right"}.')
    return Records(rows, roles={"output_id": "output", "simulated": "ignore"}, notes=[*notes, *blank])


FORMATS = (
    Format(
        "votes",
        "votes on pairs",
        "`left` and `right` (or `model_a` and `model_b`) name the systems, and `winner` is a side, a name or `tie`.",
        _columns,
        _read,
        "ratings",
    ),
)
