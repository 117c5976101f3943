"""When two files give the same source for an item, and which of their wordings is kept."""

from scorelens.metrics import Item

_INSTRUCTIONS, _USER = "System: ", "\n\nUser: "


def without_instructions(source: str) -> str:
    """Take the system prompt out of a transcript. It belongs to the system under test, and not to the item."""
    if not source.startswith(_INSTRUCTIONS) or _USER not in source:
        return source
    rest = source.partition(_USER)[2]
    return f"User: {rest}" if _USER in rest or "\n\nAssistant: " in rest else rest


def source_key(source: str | None) -> str:
    """This is equal for two sources that ask the same."""
    return " ".join(without_instructions(source or "").split())


def sources_conflict(ours: Item, theirs: Item) -> bool:
    """Two systems may hold different conversations about one item, so their earlier turns need not agree."""
    if ours.source_is_retold or theirs.source_is_retold or not (ours.source and theirs.source):
        return False
    return ours.source != theirs.source and source_key(ours.source) != source_key(theirs.source)


def with_shared_source(ours: Item, theirs: Item) -> Item:
    """Give our item the source that holds for both. Conversations that went different ways have none."""
    given = [item for item in (ours, theirs) if item.source or item.source_is_retold]
    if len(given) < 2 or ours.source == theirs.source:
        kept = given[0] if given else ours
        return ours._replace(source=kept.source, source_is_retold=kept.source_is_retold)
    if own := [item for item in given if not item.source_is_retold]:
        return ours._replace(source=without_instructions(own[0].source or ""), source_is_retold=False)
    are_alike = ours.source and source_key(ours.source) == source_key(theirs.source)
    return ours._replace(source=without_instructions(ours.source or "") if are_alike else None)
