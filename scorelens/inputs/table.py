"""A file as named columns, and what the user said about reading it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePath

from scorelens.metrics import InputError

from . import limits

# Every scalar is kept as the text that was written; None is a cell that is not there.
Cell = str | list["Cell"] | dict[str, "Cell"] | None
Known = Callable[[str], bool]

UNNAMED = "text"
IGNORE = "ignore"
NO_HEADER = 0


@dataclass(frozen=True)
class Source:
    """A file's bytes, and what the user said about reading them.

    `lines` says that plain text is no table. `format` names a format, and `header` a row's number or NO_HEADER;
    otherwise both are found. `named` are columns that the user has named, which mark the header.
    """

    name: str
    data: bytes = field(repr=False)
    encoding: str | None = None
    sheet: str | None = None
    literal_quotes: bool = False
    lines: bool = False
    format: str | None = None
    header: int | None = None
    named: tuple[str, ...] = ()

    @staticmethod
    def load(path: Path) -> bytes:
        try:
            limits.check_size(str(path), path.stat().st_size)
            with path.open("rb") as file:
                return file.read(limits.FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from error


@dataclass(frozen=True)
class Question:
    """Two readings of these columns are plausible. Naming the role of one of them answers it."""

    text: str
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """`numbers` says where each row is in the file. In a `bare` table the UNNAMED column had no header.

    `format` names the format that it was read as, and `header` the header's row if it has rows. An outside tool's
    format gives its label as `tool`, and the `roles` that it is sure of. With `optional_items`, only the items
    that some system answered are scored.
    """

    name: str
    columns: dict[str, list[Cell]]
    numbers: Sequence[int]
    notes: tuple[str, ...] = ()
    bare: bool = False
    sheets: tuple[str, ...] = ()
    format: str = ""
    header: int | None = None
    tool: str = ""
    roles: Mapping[str, str] = field(default_factory=dict)
    questions: tuple[Question, ...] = ()
    optional_items: bool = False

    def __len__(self) -> int:
        return len(self.numbers)

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {self.numbers[row]}: {problem}")

    def find(self, name: str) -> list[str]:
        """The column of that name or, failing that, those whose names differ only in case and punctuation."""
        return [name] if name in self.columns else [c for c in self.columns if plain_name(c) == plain_name(name)]


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """A header without case, spacing or punctuation: "Reference 1" is reference_1."""
    return re.sub(r"[\W_]+", "_", column.casefold()).strip("_")


def unpacked_path(name: str) -> PurePath:
    return PurePath(re.sub(r"(?i)(?<=.)\.gz$", "", name))
