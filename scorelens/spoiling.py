"""Small, deliberate ways to spoil a text, to see which metrics notice. The rules are for English."""

import random
import re
from collections import Counter
from collections.abc import Callable

_AUXILIARY = re.compile(r"\b(is|are|was|were|will|would|can|could|should|must|does|did|has|have|had)\b", re.IGNORECASE)
_NUMBER_WORDS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "twenty",
    "thirty",
]
_NUMBER = re.compile(rf"\d{{1,12}}|\b(?:{'|'.join(_NUMBER_WORDS)})\b", re.IGNORECASE)


def truncate(text: str, generator: random.Random) -> str:
    words = text.split()
    return " ".join(words[: max(1, len(words) // 2)])


def repeat(text: str, generator: random.Random) -> str:
    """The commonest word, three more times."""
    words = text.split()
    for word, _ in Counter(words).most_common(1):
        words[words.index(word) : words.index(word)] = [word] * 3
    return " ".join(words)


def shuffle(text: str, generator: random.Random) -> str:
    words = text.split()
    shuffled = generator.sample(words, len(words))
    return " ".join(words[1:] + words[:1] if shuffled == words else shuffled)


def pad(text: str, generator: random.Random) -> str:
    return f"{text} And that, all things considered, is more or less how it goes."


def negate(text: str, generator: random.Random) -> str:
    if re.search(r"\bnot\s", text):
        return re.sub(r"\bnot\s", "", text, count=1)
    negated, found = _AUXILIARY.subn(r"\1 not", text, count=1)
    return negated if found else f"It is not true that {text[:1].lower()}{text[1:]}"


def change_number(text: str, generator: random.Random) -> str:
    """Unchanged if the text has no number."""

    def other(match: re.Match[str]) -> str:
        found = match[0].casefold()
        return (
            str(int(found) + 7) if found.isdecimal() else generator.choice([w for w in _NUMBER_WORDS[1:] if w != found])
        )

    return _NUMBER.sub(other, text, count=1)


def garble(text: str, generator: random.Random) -> str:
    """An attention check: no one who reads it would rate it well."""
    return shuffle(repeat(text, generator), generator)


CHANGES: dict[str, Callable[[str, random.Random], str]] = {
    "Truncate": truncate,
    "Repeat a word": repeat,
    "Shuffle": shuffle,
    "Pad": pad,
    "Negate": negate,
    "Change a number": change_number,
}
