"""What the metrics that rest on sacreBLEU share: its word tokenisers and its signatures."""

from typing import Any

from sacrebleu.metrics.bleu import BLEU

from .counting import Vocabulary
from .dataset import Dataset
from .declaration import Option
from .scorer import Scorer
from .text import tokenizer_for

TOKENIZE = Option(
    "tokenize",
    "auto",
    "How text is split into words. auto picks 13a, or zh or char for scripts written without spaces.",
    choices=("auto", "13a", "intl", "zh", "char", "none"),
)
LOWERCASE = Option("lowercase", False, "Ignore letter case.")


class Tokenizer:
    """One of sacreBLEU's tokenisers."""

    def __init__(self, name: str, lowercase: bool) -> None:
        self.name, self.lowercase = name, lowercase
        self._tokenize = BLEU(tokenize=name).tokenizer
        self._vocabulary = Vocabulary(self._split_word)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.name, self.lowercase)

    def split(self, text: str) -> list[str]:
        return str(self._tokenize((text.lower() if self.lowercase else text).rstrip())).split()

    def _split_word(self, word: str) -> list[str]:
        if word.isalpha():  # 13a only ever splits at punctuation
            return [word.lower() if self.lowercase else word]
        return self.split(word)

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
    return scorer.settings.text("tokenize")


def library_signature(metric: Any) -> str:
    """sacreBLEU's own signature. The number of references is left to the result, as for every metric."""
    metric.num_refs = None
    return str(metric.get_signature())
