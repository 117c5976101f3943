"""Statistics on disk, by content and signature. The oldest go when the size cap is reached."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import diskcache
import numpy as np

from scorelens import settings
from scorelens.metrics import Counts, Note

_opened = cache(lambda folder, size_limit: diskcache.Cache(folder, size_limit=size_limit))


class StatsCache:
    """Scoring never depends on it. After a failure of the disk it does nothing, and `fault` says why."""

    def __init__(self, folder: Path, size_limit: int) -> None:
        self._folder = folder
        self.fault: str | None = None
        with self._guarded():
            self._store = _opened(folder, size_limit)

    @staticmethod
    def default() -> "StatsCache":
        return StatsCache(settings.cache_folder(), settings.cache_bytes())

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, diskcache.Timeout, zlib.error, ValueError, TypeError) as error:
            self.fault = (
                f"Scored without the cache, which cannot be used ({error}). Free some disk space, or delete "
                f"the folder {self._folder}."
            )

    def get(self, key: str) -> Counts | None:
        with self._guarded():
            if not self.fault and (stored := self._store.get(key)) is not None:
                header, _, numbers = zlib.decompress(stored).partition(b"\n")
                width, notes, rationales = json.loads(header)
                stats = np.frombuffer(numbers).reshape(-1, width)
                return Counts(stats, [Note(*note) for note in notes], dict(rationales))
        return None

    def put(self, key: str, counts: Counts) -> None:
        if self.fault:
            return
        # Bytes are stored as they are; anything else diskcache would pickle.
        header = json.dumps([counts.stats.shape[1], counts.notes, list(counts.rationales.items())])
        with self._guarded():
            self._store.set(key, zlib.compress(header.encode() + b"\n" + counts.stats.tobytes(), 1))
