"""Any supported file, or pasted text, as a Table."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import PurePath

import charset_normalizer

from scorelens.metrics import InputError, require_known
from scorelens.wording import listing

from . import limits
from .cells import scalar
from .delimited import find_separator, read_delimited
from .records import from_records, read_json
from .table import UNNAMED, Known, Source, Table, find_header, from_grid

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_FENCE = re.compile(r"\s*```[\w-]*[ \t]*\r?\n(.*?)\r?\n[ \t]*```\s*", re.DOTALL)
_JSON, _DELIMITED = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv", ".tab")


def decode(source: Source) -> str:
    if source.encoding:
        try:
            return source.data.decode(source.encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{source.name} cannot be read as {source.encoding}: {error}.") from None
    # No reading is ruled out for looking odd, and UTF-8 comes first: "Ã©" in a model's output is what it wrote.
    matches = charset_normalizer.from_bytes(
        source.data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    text = str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default="\0"))
    if text[:400].count("\0") > len(text[:400]) / 4:
        raise InputError(
            f"{source.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its encoding."
        )
    return text


def unfenced(text: str) -> str:
    fenced = _FENCE.fullmatch(text) if text.lstrip().startswith("```") else None
    return fenced[1] if fenced and "\n```" not in fenced[1] else text


def split_lines(text: str) -> list[str]:
    """Only line ends end a line; str.splitlines also breaks at form feeds and U+2028."""
    lines = re.split(r"\r*\n" if "\n" in text else "\r", text, maxsplit=limits.SEGMENTS + 1)
    return lines if lines[-1] else lines[:-1]


def _read_lines(name: str, text: str) -> Table:
    lines = split_lines(text)
    limits.check_segments(name, len(lines))
    if not lines:
        raise InputError(f"{name} is empty.")
    return Table(name, {UNNAMED: list(lines)}, range(1, len(lines) + 1), bare=True)


def _read_workbook(source: Source, known: Known) -> Table:
    import python_calamine

    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            limits.check_size(source.name, sum(entry.file_size for entry in archive.infolist()), " once unpacked")
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        require_known(f"sheet in {source.name} named", [source.sheet] if source.sheet else [], workbook.sheet_names)
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
    except (zipfile.BadZipFile, python_calamine.CalamineError) as error:
        raise InputError(
            f"{source.name} is not a readable XLSX workbook ({error}). Save it again as XLSX or CSV."
        ) from None

    def grid(name: str, rows: int | None = None) -> list[list[str]]:
        return [list(map(scalar, row)) for row in sheets[name].to_python(skip_empty_area=False, nrows=rows)]

    filled = [name for name, sheet in sheets.items() if sheet.height] or list(sheets)
    chosen = source.sheet or max(filled, key=lambda name: min(2, find_header(grid(name, 30), known)[1]))
    rows = grid(chosen)
    table = from_grid(source.name, rows, range(1, len(rows) + 1), known)
    others = [] if source.sheet else [name for name in filled if name != chosen]
    notes = [f'{source.name}: read the sheet "{chosen}"; it also has {listing(others)}.'] if others else []
    return replace(table, sheets=(chosen, *(n for n in filled if n != chosen)), notes=(*table.notes, *notes))


def _read_parquet(source: Source, known: Known) -> Table:
    import pyarrow
    import pyarrow.parquet

    records, size = [], 0
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(source.data))
        limits.check_segments(source.name, file.metadata.num_rows)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        limits.check_size(source.name, sum(group.total_byte_size for group in groups), " once unpacked")
        for batch in file.iter_batches(batch_size=256):  # repeated values take their room only when read
            size += batch.nbytes
            limits.check_size(source.name, size, " once unpacked")
            records += batch.to_pylist(maps_as_pydicts="lossy")
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is not a readable Parquet file ({error}).") from None
    return from_records(source.name, records, range(1, len(records) + 1), known)


def read_table(source: Source, known: Known) -> Table:
    """`known` tells column names that have a role, which is how a header is told from a title."""
    limits.check_size(source.name, len(source.data))
    suffix = PurePath(source.name).suffix.lower()
    if suffix == ".xlsx" or source.data.startswith(b"PK\x03\x04"):
        return _read_workbook(source, known)
    if suffix == ".parquet" or (source.data.startswith(b"PAR1") and source.data.endswith(b"PAR1")):
        return _read_parquet(source, known)
    if source.data.startswith((b"\x1f\x8b", b"%PDF-", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            f"{source.name} is a gzip, PDF or old Office file. Unpack it, or save it as XLSX, CSV or text."
        )
    text = unfenced(decode(source))
    if not text.strip():
        if source.lines and text:
            return _read_lines(source.name, text)
        raise InputError(f"{source.name} is empty.")
    if suffix in _JSON or (not source.lines and re.match(r'\s*(\{\s*"|\[\s*[{"])', text)):
        return read_json(source.name, text, known)
    if suffix in _DELIMITED or (not source.lines and find_separator(text, known)[1] >= (2 if suffix else 1)):
        return read_delimited(source, text, known)
    return _read_lines(source.name, text)
