"""Any supported file, or pasted text, as a Table: in an outside tool's format, or else a plain one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorelens.metrics import InputError, require_known

from . import limits
from .delimited import find_separator
from .file import JSON_SUFFIXES, File, split_lines
from .formats import RATING_FORMATS, TEXT_FORMATS, Format
from .grid import from_grid
from .records import from_documents
from .roles import RATING_ROLES, TEXT_ROLES, Roles, is_telling, require_columns
from .table import UNNAMED, Known, Source, Table

PLAIN_FORMATS = {
    "lines": "one text a line",
    "table": "a table: CSV, TSV or XLSX",
    "json": "records: JSON, JSON Lines or Parquet",
}
_DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")


def formats_for(roles: Roles) -> Sequence[Format]:
    return RATING_FORMATS if roles is RATING_ROLES else TEXT_FORMATS


def format_labels(formats: Sequence[Format]) -> dict[str, str]:
    return PLAIN_FORMATS | {found.name: found.label for found in formats}


def _read_lines(file: File) -> Table:
    if file.is_zip or file.is_parquet:
        raise InputError(f"{file.name} is not a text file, so it cannot be read as one text a line.")
    lines = split_lines(file.text, limits.SEGMENTS + 1)
    limits.check_segments(file.name, len(lines))
    return Table(file.name, {UNNAMED: list(lines)}, range(1, len(lines) + 1), bare=True)


def _plain_format(file: File) -> str:
    """Texts may look like anything, so a file not named as a table is one only if its fields' names say so."""
    source = file.source
    if file.is_zip or file.suffix in _DELIMITED_SUFFIXES or source.header is not None:
        return "json" if file.suffix in JSON_SUFFIXES or file.is_parquet else "table"
    if file.is_parquet or file.suffix in JSON_SUFFIXES or not file.data:
        return "json"
    if source.lines:
        return "lines"
    if values := file.documents[0]:
        fields = sum(is_telling(name) or name in source.named for name in file.first)
        return "json" if not file.suffix or len(values) == 1 or fields >= 2 else "lines"
    names = find_separator(file.text, is_telling if file.suffix else file.known, source.named)[1]
    return "table" if names >= (2 if file.suffix else 1) else "lines"


def _read_plain(file: File, name: str) -> Table:
    if name == "lines":
        return _read_lines(file)
    if name == "json":
        return from_documents(file.name, *file.documents, file.known)
    return from_grid(file.source, file.grid, file.known)


def _read(file: File, formats: Sequence[Format]) -> Table:
    chosen = file.source.format
    require_known("format", [chosen] if chosen else [], format_labels(formats))
    for tool in formats:
        if tool.name == chosen if chosen else file.source.header is None and tool.recognises(file):
            return tool.table(file)
    if not chosen and file.text.lstrip().startswith("<?xml") and len(file.text.split("<?xml", 2)) == 2:
        raise InputError(
            f"{file.name} is XML of a kind that Scorelens does not know. Convert it to a table, or read one text a "
            "line (--input-format lines)."
        )
    name = chosen or _plain_format(file)
    table = _read_plain(file, name)
    if not chosen and name != "lines" and file.suffix == ".txt":
        hint = f"{file.name} is read as a table. It can be read as one text a line instead (--input-format lines)."
        table = replace(table, notes=(*table.notes, hint))
    return replace(table, format=name)


def read_table(source: Source, known: Known, formats: Sequence[Format] = TEXT_FORMATS) -> Table:
    """`known` tells column names that have a role, which is how a header is told from a title."""
    file = File(source, known)
    if not (file.is_zip or file.is_parquet or file.text.strip() or (source.lines and file.text)):
        raise InputError(f"{source.name} is empty.")
    return _read(file, formats)


def read_tables(
    given: Sequence[Source | Sequence[Mapping[str, Any]]], roles: Roles = TEXT_ROLES, named: Iterable[str] = ()
) -> list[Table]:
    """Files, or records from Python. `named` are the columns that the user has given a role.

    A tool's format leaves fields out. Naming one of those has the file read as a plain table.
    """
    named = tuple(named)

    def read(one: Source | Sequence[Mapping[str, Any]], formats: Sequence[Format]) -> Table:
        if isinstance(one, Source):
            return read_table(replace(one, named=named), roles.known, formats)
        return _read(File.of_records("data", one, roles.known), formats)

    tables = [read(one, formats_for(roles)) for one in given]
    missing = [name for name in named if not any(table.find(name) for table in tables)]
    for k, one in enumerate(given if missing else ()):
        if tables[k].tool:
            try:
                plain = read(one, ())
            except InputError:
                continue
            tables[k] = plain if any(map(plain.find, missing)) else tables[k]
    require_columns(named, tables)
    return tables
