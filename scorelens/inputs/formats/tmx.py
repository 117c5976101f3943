"""Translation memories in TMX."""

from xml.etree.ElementTree import Element

from scorelens.wording import listing

from ..file import File
from ..table import IGNORE, UNNAMED, Question
from .format import Format, Records
from .inline import plain_text

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def _by_language(unit: Element) -> dict[str, str | None]:
    return {(v.get(_XML_LANG) or v.attrib["lang"]).lower(): plain_text(v.find("seg")) for v in unit.findall("tuv")}


def _read(file: File) -> Records:
    units = list(file.xml.iter("tu"))
    texts = list(map(_by_language, units))
    languages = list(dict.fromkeys(language for unit in texts for language in unit))
    declared = next((header.get("srclang", "").lower() for header in file.xml.iter("header")), "")
    near = [language for language in languages if language.split("-")[0] == declared.split("-")[0]]
    source = declared if declared in languages else (near or languages)[0]
    targets = [language for language in languages if language != source]
    ids = [unit.get("tuid") for unit in units]
    rows = [
        {"id": key if all(ids) else None, "source": unit.get(source)}
        | {UNNAMED if len(targets) == 1 else language: unit.get(language) for language in targets}
        for key, unit in zip(ids, texts, strict=True)
    ]
    if len(targets) == 1:
        return Records(rows)
    question = Question(f'It has several languages ({listing(targets)}). Is "{targets[0]}" the reference?', (*targets,))
    return Records(rows, roles=dict.fromkeys(targets, IGNORE) | {targets[0]: "reference"}, questions=(question,))


FORMATS = (
    Format(
        "tmx",
        "TMX",
        "The header's `srclang` is the source. With several other languages, it asks which to use.",
        lambda file: file.root_tag == "tmx",
        _read,
    ),
)
