"""Cuts an answer into claims, and a context into windows of evidence."""

import re
from collections.abc import Sequence

from ..core.text import sentences

_BULLET = re.compile(r"^\s*(?:[-*•+–]|\d{1,3}[.)]|#{1,6})\s+", re.MULTILINE)
_SOURCES = (
    r"(?:the )?(?:(?:given|provided|above|retrieved) )?(?:passages?|contexts?|documents?|sources?|information)(?: "
    r"\d+(?:(?:,| and|, and) \d+)*)?(?: provided| given| above)?"
)
# Pointers to the context say nothing about the world, and no context states them.
_ATTRIBUTION = re.compile(
    rf"^(?:based on|according to|as (?:stated|mentioned) in) {_SOURCES}\s*,\s*"
    rf"|^{_SOURCES} (?:also )?(?:states?|mentions?|says?|notes?|explains?|suggests?) that "
    rf"|\s*\({_SOURCES}\)|\s*\[\d+(?:,\s*\d+)*\]",
    re.IGNORECASE,
)
_NOT_A_CLAIM = re.compile(
    r"[:?：？]$"
    r"|^(?:sure|certainly|absolutely|of course|okay|ok|sorry|yes|no|well|oh)[ .!]*$"
    r"|^(?:(?:sure|certainly|of course)[,!] )?here(?: is|'s| are) (?:the|a|an|my|your|"
    r"some) (?:answer|summary|steps|response)"
    r"|^(?:i hope (?:this|that)|hope (?:this|that) helps|(?:please )?let me know)"
    r"|\b(?:i|we) (?:do not|don['’]t) (?:know|have (?:enough |that |any )?information)"
    r"|\b(?:unable to|cannot|can['’]t|not possible to) (?:answer|be answered|provide an answer)"
    r"|\bi (?:cannot|can['’]t|could not|couldn['’]t) (?:find|help|say|tell|determine)"
    rf"|\b{_SOURCES} (?:do|does)(?: not|n['’]t) (?:provide|mention|contain|say|specify|state|include)",
    re.IGNORECASE,
)


def claims(answer: str) -> list[str]:
    """Sentences and bullets, without English lead-ins, questions, sign-offs and refusals."""
    found = sentences(_BULLET.sub("", answer).replace("**", ""))
    kept = (_ATTRIBUTION.sub("", sentence).strip() for sentence in found if not _NOT_A_CLAIM.search(sentence))
    return [claim for claim in kept if any(map(str.isalnum, claim))]


def windows(contexts: Sequence[str], size: int) -> list[str]:
    """Runs of whole sentences of up to `size` words, each sharing a sentence with the one before.

    Every word is in some window, and no window spans two passages.
    """
    found = []
    for context in contexts:
        pieces = [
            split[start : start + size]
            for split in map(str.split, sentences(context))
            for start in range(0, len(split), size)
        ]
        window: list[list[str]] = []
        for piece in pieces:
            if sum(map(len, window)) + len(piece) > size:
                found.append(window)
                window = window[-1:] if len(window[-1]) + len(piece) <= size else []
            window = [*window, piece]
        found.append(window)
    return list(dict.fromkeys(" ".join(word for piece in window for word in piece) for window in found if window))
