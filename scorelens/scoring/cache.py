"""Statistics on disk, by content and signature. The oldest go when the size cap is reached."""

import json
import zlib
from functools import cache
from pathlib import Path

import diskcache
import numpy as np

from scorelens import settings
from scorelens.metrics import Counts, Note


class StatsCache:
    def __init__(self, folder: Path, size_limit: int) -> None:
        self._store = diskcache.Cache(folder, size_limit=size_limit)

    @staticmethod
    def default() -> "StatsCache":
        return _opened(settings.cache_folder(), settings.cache_bytes())

    def get(self, key: str) -> Counts | None:
        stored = self._store.get(key)
        if stored is None:
            return None
        header, _, numbers = zlib.decompress(stored).partition(b"\n")
        width, notes, rationales = json.loads(header)
        return Counts(np.frombuffer(numbers).reshape(-1, width), [Note(*note) for note in notes], dict(rationales))

    def put(self, key: str, counts: Counts) -> None:
        # Bytes are stored as they are; anything else diskcache would pickle.
        header = json.dumps([counts.stats.shape[1], counts.notes, list(counts.rationales.items())])
        self._store.set(key, zlib.compress(header.encode() + b"\n" + counts.stats.tobytes(), 1))


_opened = cache(StatsCache)
