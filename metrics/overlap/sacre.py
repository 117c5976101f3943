"""What the metrics that rest on sacreBLEU share: its word tokenisers and its signatures."""

from functools import cache
from typing import Any

from sacrebleu.metrics.bleu import BLEU

from ..core.dataset import Dataset
from ..core.declaration import Option
from ..core.errors import UnavailableError
from ..core.scorer import Scorer
from ..core.text import mixed_scripts, tokenizer_for
from .counting import Vocabulary

TOKENIZE = Option(
    "tokenize",
    "auto",
    "How text is split into words. auto picks 13a, or zh or char for scripts written without spaces. "
    "ja-mecab, ko-mecab and flores200 need an extra package, and flores200 downloads its model once.",
    choices=("auto", "13a", "intl", "zh", "ja-mecab", "ko-mecab", "flores200", "char", "none"),
)
LOWERCASE = Option("lowercase", False, "Ignore letter case.")
_PACKAGES = {"ja-mecab": '"sacrebleu[ja]"', "ko-mecab": '"sacrebleu[ko]"', "flores200": "sentencepiece"}


def _library_tokenizer(name: str) -> Any:
    try:
        return BLEU(tokenize=name).tokenizer
    except (ImportError, RuntimeError) as error:
        raise UnavailableError(
            f"The {name} tokeniser needs an extra package. Install it, and start again: pip install {_PACKAGES[name]}"
        ) from error
    except (OSError, SystemExit) as error:  # sacreBLEU exits when a certificate is refused
        raise UnavailableError(
            f"sacreBLEU could not download the model of the {name} tokeniser. Check the connection."
        ) from error


class Tokenizer:
    """One of sacreBLEU's tokenisers."""

    def __init__(self, name: str, lowercase: bool) -> None:
        self.name, self.lowercase = name, lowercase
        self._tokenize = _library_tokenizer(name)
        self._vocabulary = Vocabulary(self._split_word)
        self._ending = cache(self._split_ending)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.name, self.lowercase)

    def split(self, text: str) -> list[str]:
        return str(self._tokenize((text.lower() if self.lowercase else text).rstrip())).split()

    def _split_word(self, word: str) -> list[str]:
        """13a treats all letters alike, so what it does to "a." it does to "noon." """
        letters = word.rstrip('.,:;!?)"”“')
        if not letters.isalpha():
            return self.split(word)
        joined, apart = self._ending(word[len(letters) :])
        return [(letters.lower() if self.lowercase else letters) + joined, *apart]

    def _split_ending(self, punctuation: str) -> tuple[str, list[str]]:
        first, *apart = self.split(f"a{punctuation}")
        return first[1:], apart

    def encode(self, text: str) -> bytes:
        # 13a pads a text with spaces and looks no further than one, so it can go word by word; the
        # exception is that it joins a word hyphenated across lines.
        if self.name == "13a" and "\n" not in text:
            return self._vocabulary.encode(text)
        return self._vocabulary.pack(self.split(text))


def settle_tokenizer(scorer: Scorer, dataset: Dataset) -> str:
    """Replace tokenize=auto by the tokeniser for the Dataset's script, and say so if it is unusual."""
    if scorer.settings["tokenize"] == "auto":
        chosen = scorer.settings["tokenize"] = tokenizer_for(dataset.specimen)
        if chosen != "13a":
            scorer.remarks.append(f"This script has no spaces between words, so the {chosen} tokeniser is used.")
        if warning := mixed_scripts([item.references[0] for item in dataset.items if item.references]):
            scorer.remarks.append(warning)
    return scorer.settings.text("tokenize")


def library_signature(metric: Any) -> str:
    """sacreBLEU's own signature. The number of references is left to the result, as for every metric."""
    metric.num_refs = None
    return str(metric.get_signature())
