"""A file as named columns, before any column has a meaning."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scorelens.metrics import InputError
from scorelens.wording import listing, plural

from . import limits

# Every scalar is kept as the text that was written; None is a cell that is not there.
Cell = str | list["Cell"] | dict[str, "Cell"] | None
Known = Callable[[str], bool]

UNNAMED = "text"
HEADER_SEARCH_ROWS = 30


@dataclass(frozen=True)
class Source:
    """A file's bytes, and what the user said about reading them. `lines` reads plain text as one text a line."""

    name: str
    data: bytes = field(repr=False)
    encoding: str | None = None
    sheet: str | None = None
    literal_quotes: bool = False
    lines: bool = False

    @staticmethod
    def load(path: Path) -> bytes:
        try:
            limits.check_size(str(path), path.stat().st_size)
            with path.open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error


@dataclass(frozen=True, eq=False)
class Table:
    """`numbers` says where each row is in the file. In a `bare` table the UNNAMED column had no header."""

    name: str
    columns: dict[str, list[Cell]]
    numbers: Sequence[int]
    notes: tuple[str, ...] = ()
    bare: bool = False
    sheets: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.numbers[row]}: {problem}")


def plain_name(column: str) -> str:
    """A header without case, spacing or punctuation: "Reference 1" is reference_1."""
    return re.sub(r"[\W_]+", "_", column.casefold()).strip("_")


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Sequence[Sequence[str]], known: Known) -> tuple[int, int]:
    """The header's position among the first rows, and how many known names it has."""
    top = rows[:HEADER_SEARCH_ROWS]
    names = [len({plain_name(cell) for cell in row if len(cell) < 80 and known(cell)}) for row in top]
    if max(names, default=0) >= 2:
        return names.index(max(names)), max(names)
    widths = Counter(filter(None, map(_filled, top)))
    usual = min(2, max(widths, key=lambda width: (widths[width], width), default=0))
    first = next((k for k, row in enumerate(top) if _filled(row) >= max(usual, 1)), 0)
    return first, names[first] if names else 0


def from_grid(name: str, rows: Sequence[Sequence[str]], numbers: Sequence[int], known: Known) -> Table:
    """Rows of cells, as a spreadsheet holds them, without titles, empty rows and empty columns."""
    kept = [k for k, row in enumerate(rows) if any(map(str.strip, row))]
    if len(kept) < 2:
        raise InputError(f"{name} has no rows of data. It needs a header row, and at least one row below it.")
    position, _ = find_header([rows[k] for k in kept[:HEADER_SEARCH_ROWS]], known)
    header = rows[kept[position]]
    body = [k for k in kept[position + 1 :] if rows[k] != header]
    limits.check_segments(name, len(body))
    notes = [f"{name}: skipped {plural(position, 'row')} above the header."] if position else []
    if repeats := len(kept) - position - 1 - len(body):
        notes.append(f"{name}: skipped {plural(repeats, 'repeat')} of the header.")
    for k in body:
        if len(rows[k]) > len(header) and _filled(rows[k][len(header) :]):
            raise InputError(
                f"{name}, row {numbers[k]}: {len(rows[k])} cells under a header of {len(header)}. "
                "Put quotes around a text that contains the separator."
            )
    if short := [numbers[k] for k in body if len(rows[k]) < len(header) and _filled(header[len(rows[k]) :])]:
        notes.append(
            f"{name}: fewer cells than the header in {plural(len(short), 'row')} "
            f"({listing(short)}); the rest count as absent."
        )
    columns: dict[str, list[Cell]] = {}
    for index, title in enumerate(cell.strip() for cell in header):
        cells: list[Cell] = [rows[k][index] if index < len(rows[k]) else None for k in body]
        if title in columns:
            raise InputError(f'{name} has two columns named "{title}". Rename one, as in "{title}_2".')
        if title or any(cells):
            columns[title or f"Unnamed: {index}"] = cells
    if not body:
        raise InputError(f"{name} has no rows below its header.")
    return Table(name, columns, [numbers[k] for k in body], tuple(notes))
