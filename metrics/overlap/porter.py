"""Porter's stemmer (1980), with the departures of NLTK's default mode, which ROUGE and METEOR are defined by.

Tests hold it equal to NLTK's. Importing any part of NLTK imports all of it, and SciPy, which takes seconds.
"""

from functools import lru_cache

_IRREGULAR = {
    "skies": "sky", "dying": "die", "lying": "lie", "tying": "tie",
    "innings": "inning", "outings": "outing", "cannings": "canning",
}  # fmt: skip
_UNCHANGED = {"sky", "news", "inning", "outing", "canning", "howe", "proceed", "exceed", "succeed"}

# Porter's steps 2, 3 and 4. In each, only the first ending that the word has is considered.
_DOUBLE_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize", "bli": "ble", "alli": "al",
    "entli": "ent", "eli": "e", "ousli": "ous", "ization": "ize", "ation": "ate", "ator": "ate", "alism": "al",
    "iveness": "ive", "fulness": "ful", "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble",
    "fulli": "ful",
}  # fmt: skip
_SUFFIXES = {"icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": ""}
_LAST_SUFFIXES = dict.fromkeys(
    ["al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ou", "ism", "ate", "iti", "ous",
     "ive", "ize"],
    "",
)  # fmt: skip
# Every rule is for a word that ends in one of these.
_ENDINGS = ("s", "ed", "ing", "y", "i", "e", "al", "er", "ator", "ic", "nt", "ion", "ou", "ism", "ful", "ll")


def _shape(word: str) -> str:
    """A v for each vowel and a c for each consonant. A y after a consonant is a vowel."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _is_one_short_syllable(word: str) -> bool:
    shape = _shape(word)
    return shape == "vc" or (shape.count("vc") == 1 and shape.endswith("cvc") and word[-1] not in "wxy")


def _without_plural(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    base = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if base == word or "v" not in _shape(base):
        return word
    if base.endswith(("at", "bl", "iz")):
        return base + "e"
    if base.endswith(2 * base[-1]) and _shape(base).endswith("c"):
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if _is_one_short_syllable(base) else base


def _replaced(word: str, rules: dict[str, str], least_measure: int) -> str:
    if not word.endswith(tuple(rules)):
        return word
    ending = next(filter(word.endswith, rules))
    base = word.removesuffix(ending)
    return base + rules[ending] if _measure(base) >= least_measure else word


def _without_suffixes(word: str) -> str:
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    word = word[:-1] if word.endswith("logi") and _measure(word[:-3]) else _replaced(word, _DOUBLE_SUFFIXES, 1)
    word = _replaced(word, _SUFFIXES, 1)
    return _replaced(word, {"ion": ""} if word.endswith(("sion", "tion")) else _LAST_SUFFIXES, 2)


@lru_cache(maxsize=2**18)
def stem(word: str) -> str:
    """Of a word in lower case."""
    if len(word) <= 2 or word in _UNCHANGED or not word.endswith(_ENDINGS):
        return word
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = _without_tense(_without_plural(word))
    if word.endswith("y") and len(word) > 2 and _shape(word[:-1]).endswith("c"):
        word = word[:-1] + "i"
    word = _without_suffixes(word)
    if word.endswith("e") and _measure(word[:-1]) and not _is_one_short_syllable(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word
