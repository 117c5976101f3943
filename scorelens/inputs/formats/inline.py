"""The text of a segment in XLIFF or TMX, which share their inline markup."""

from xml.etree.ElementTree import Element

_NATIVE_CODE = {"bpt", "ept", "ph", "it", "ut"}  # these hold the original document's tags, not words


def plain_text(element: Element | None) -> str | None:
    if element is None:
        return None
    inner = (("" if child.tag in _NATIVE_CODE else plain_text(child) or "") + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
