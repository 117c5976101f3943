"""The files in Scorelens's own reproduce.zip. The first line says what the file is; see reports/bundle.py."""

import msgspec

from scorelens.metrics import Turns

from ..cells import Reply, Retold
from ..file import File, Record
from .format import Format, Records


def _fields(row: Record) -> Record:
    fields = {name: value for name, value in row.items() if name not in ("numbers", "tags", "turns", "retold")}
    if "turns" in row:
        fields["candidate"] = Reply(row.get("candidate", ""), msgspec.convert(row["turns"], Turns))
    if row.get("retold"):
        fields["source"] = Retold(row.get("source", ""))
    return fields


def _read(file: File) -> Records:
    about, *rows = file.records
    return Records(
        list(map(_fields, rows)),
        roles={"trial": "trial"},
        numbers=[row.get("numbers", {}) for row in rows],
        tags=[{name: [value] for name, value in row.get("tags", {}).items()} for row in rows],
        notes=[about[name] for name in ("sample", "references") if about.get(name)],
    )


FORMATS = (
    Format(
        "scorelens",
        "a Scorelens export",
        "The two files in `reproduce.zip`.",
        lambda file: file.first.get("scorelens") in ("items", "outputs"),
        _read,
    ),
)
