"""XLIFF 1.2 and 2, as translation tools exchange it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..file import File, Record
from ..table import UNNAMED
from .format import Format, Records
from .inline import plain_text


def _segments(document: Element) -> Iterator[tuple[str, Element]]:
    for unit in document.iter():
        if unit.tag in ("trans-unit", "unit") and unit.get("translate") != "no":
            parts = unit.findall("segment") or [unit]
            for number, part in enumerate(parts, 1):
                yield unit.attrib["id"] + (f":{number}" if len(parts) > 1 else ""), part


def _read(file: File) -> Records:
    documents = list(file.xml.iter("file"))
    rows: list[Record] = []
    for number, document in enumerate(documents, 1):
        prefix = f"{document.get('original') or document.get('id') or number}:" if len(documents) > 1 else ""
        rows += [
            {"id": prefix + key, "source": plain_text(part.find("source")), UNNAMED: plain_text(part.find("target"))}
            for key, part in _segments(document)
        ]
    return Records(rows)


FORMATS = (
    Format(
        "xliff",
        "XLIFF",
        "Versions 1.2 and 2: each unit's source and target, without inline codes.",
        lambda file: file.root_tag == "xliff",
        _read,
    ),
)
