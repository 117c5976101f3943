"""Finding, fetching and reading WordNet, for METEOR's synonyms."""

import io
import os
import threading
import warnings
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ..core.errors import UnavailableError
from ..core.lazy import library

DOWNLOAD_MB = 11
_reading = threading.Lock()  # NLTK's reader seeks in shared files


def locate() -> Any:
    """NLTK's copy of WordNet, else the system's (WNSEARCHDIR, or Debian's wordnet-base), else None."""
    nltk = library("nltk")
    for name in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if not (folder / "data.noun").exists():
        return None
    if str(folder) not in nltk.data.path:
        nltk.data.path.append(str(folder))  # NLTK reads only below its data path
    return nltk.data.FileSystemPathPointer(str(folder))


def fetch() -> None:
    if not library("nltk").download("wordnet", quiet=True):
        raise UnavailableError(
            "WordNet could not be downloaded. Run `python -m nltk.downloader wordnet` when you are online, "
            "or install your system's WordNet package."
        )


@cache
def _reader() -> Any:
    base: Any = library("nltk.corpus.reader.wordnet").WordNetCorpusReader

    class EnglishReader(base):  # type: ignore[misc]
        """Skips two things that synonyms do not need and that system packages do not ship."""

        def open(self, file: str) -> Any:
            if file == "lexnames":
                return io.StringIO("".join(f"{number} unused 0\n" for number in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "wordnet") -> None:
            return None

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishReader(locate(), None)


@cache
def version() -> str:
    with _reading:
        return str(_reader().get_version())


@lru_cache(maxsize=2**17)
def synsets(word: str) -> list[Any]:
    with _reading:
        return list(_reader().synsets(word))
