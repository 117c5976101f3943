"""Scores one metric over a Dataset, in chunks that can be cached, spread over workers and cancelled."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import repeat
from weakref import WeakKeyDictionary

import numpy as np

from scorelens.metrics import (
    NO_ANSWER,
    VERSION,
    Counts,
    Dataset,
    Engine,
    InputError,
    Metric,
    Need,
    Note,
    Scorer,
    Segment,
    Spec,
    digest,
    hub,
)

from .cache import StatsCache
from .results import Result
from .workers import Work, count_chunk

CHUNK_ITEMS = 512
SECONDS_PER_CHARACTER_AND_MB = 4e-7  # roberta-large on two CPU cores; an estimate only

# A block, one system's run of rows, is the unit of caching; a chunk of blocks is the unit of work.
Block = tuple[str, range]
_content_keys: WeakKeyDictionary[Dataset, dict[tuple[str | None, range], str]] = WeakKeyDictionary()


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    seconds_left: float | None = None


def _screen(metric: Metric) -> Callable[[Segment], tuple[bool, str] | None]:
    """A check of a segment against the metric's needs: whether it can be scored, and a note; None if all is well."""
    references, judgments, question = (n in metric.needs for n in (Need.REFERENCES, Need.JUDGMENTS, Need.QUESTION))
    candidate, passages, logprobs = (n in metric.needs for n in (Need.CANDIDATE, Need.PASSAGES, Need.LOGPROBS))

    def check(segment: Segment) -> tuple[bool, str] | None:
        item, output = segment
        if NO_ANSWER in item.references and references:
            return (False, "Left out: the question has no answer.") if not metric.scores_unanswerable else None
        if references:
            if not any(map(str.strip, item.references)):
                return False, "Left out: there is no reference."
            return (
                None
                if output.text and output.text.strip()
                else (True, "An empty or missing output counts as a failure.")
            )
        if judgments:
            if not item.relevant:
                return False, "Left out: the query has no relevance judgments."
            return None if output.ranking else (True, "A query with no results counts as a failure.")
        if question and not (item.source or "").strip():
            return False, "Left out: there is no question."
        if metric.missing_fails and output.text is None:
            return True, "A missing output counts as a failure."
        absent = (
            (candidate and output.text is None)
            or (passages and output.contexts is None)
            or (logprobs and not output.logprobs)
        )
        return (False, "n/a: the system gave no output.") if absent else None

    return check


def _signature(scorer: Scorer, spec: Spec, dataset: Dataset) -> str:
    fields = [spec.metric.id]
    if Need.REFERENCES in spec.metric.needs:
        counts = dataset.reference_counts
        fields.append(f"nrefs:{min(counts) if len(counts) == 1 else 'var'}")
    fields += [scorer.signature(), "" if dataset.normalized else "nfc:no", f"scorelens:{VERSION}"]
    return "|".join(filter(None, fields))


class Run:
    """One metric on one Dataset. Its models must have been fetched."""

    def __init__(self, dataset: Dataset, spec: Spec, cache: StatsCache | None = None) -> None:
        if lacking := spec.metric.lacks(dataset):
            raise InputError(f"{spec.label} needs {' and '.join(map(str, lacking))}, which this input does not have.")
        self.dataset, self.spec, self.cache = dataset, spec, cache
        self.scorer = spec.prepare(dataset)
        self.signature = _signature(self.scorer, spec, dataset)
        self._counts = {s: Counts(np.full((len(dataset.items), self.scorer.width), np.nan)) for s in dataset.systems}
        self._costly = spec.metric.engine is not Engine.COUNTING
        self.to_retry = 0  # rows that failed for a passing reason, which another run would retry
        self._pending: list[list[Block]] | None = None

    def _key(self, block: Block) -> str:
        system, rows = block
        keys = _content_keys.setdefault(self.dataset, {})
        if (None, rows) not in keys:
            keys[None, rows] = digest([item[1:4] for item in self.dataset.items[rows.start : rows.stop]])
        if block not in keys:
            keys[block] = digest(self.dataset.outputs[system][rows.start : rows.stop])
        # The number of references in the rest of the Dataset changes no row, so a sample shares its work.
        return digest([self.spec.metric.id, self.scorer.signature(), VERSION, keys[None, rows], keys[block]])

    def _restore(self, block: Block) -> bool:
        found = self.cache.get(self._key(block)) if self.cache else None
        if found is not None:
            self._keep(block, found)
        return found is not None

    def _keep(self, block: Block, counts: Counts) -> None:
        system, rows = block
        whole = self._counts[system]
        whole.stats[rows.start : rows.stop] = counts.stats
        whole.notes.extend(note._replace(row=note.row + rows.start) for note in counts.notes)
        whole.rationales.update({row + rows.start: text for row, text in counts.rationales.items()})

    def pending(self) -> list[list[Block]]:
        """The chunks that the cache does not hold."""
        if self._pending is not None:
            return self._pending
        dataset, size = self.dataset, len(self.dataset.items)
        step = size if not self.spec.metric.additive else 1 if self._costly else CHUNK_ITEMS
        spans = (range(start, min(start + step, size)) for start in range(0, size, step))
        chunks = [[(s, rows) for s in dataset.systems if not self._restore((s, rows))] for rows in spans]
        chunks = [chunk for chunk in chunks if chunk]
        if not self.spec.metric.additive:
            chunks = [[block] for chunk in chunks for block in chunk]
        elif self._costly:
            chunks.sort(key=lambda chunk: self._cost(chunk) / len(chunk))  # like lengths batch best
            merged: list[list[Block]] = []
            for chunk in chunks:
                if not merged or len(merged[-1]) >= self.scorer.batch:
                    merged.append([])
                merged[-1] += chunk
            chunks = merged
        self._pending = chunks
        return chunks

    def _cost(self, chunk: Sequence[Block]) -> int:
        if not self._costly:
            return sum(len(rows) for _, rows in chunk)
        return sum(20 + self.scorer.characters_read(self.dataset.segment(s, rows.start)) for s, rows in chunk)

    def segments_left(self) -> int:
        """How many segments have still to go to the model or endpoint."""
        return sum(len(self._plan(chunk)[0]) for chunk in self.pending())

    def seconds_needed(self) -> float:
        """A rough time for a model metric's remaining work on a CPU."""
        megabytes = sum(map(hub.megabytes, self.spec.models(self.dataset)))
        return sum(map(self._cost, self.pending())) * megabytes * SECONDS_PER_CHARACTER_AND_MB

    def _plan(self, chunk: Sequence[Block]) -> tuple[list[Segment], list[int], list[Note]]:
        """The segments to score, item by item so that references are shared; the position of each among
        the chunk's blocks laid end to end; and notes, by that position."""
        items, outputs, size = self.dataset.items, self.dataset.outputs, len(chunk[0][1])
        laid: list[Segment] = []
        for system, rows in chunk:
            pairs = zip(items[rows.start : rows.stop], outputs[system][rows.start : rows.stop], strict=True)
            laid += map(tuple.__new__, repeat(Segment), pairs)
        findings = {k: found for k, found in enumerate(map(_screen(self.spec.metric), laid)) if found}
        order = np.arange(len(laid)).reshape(-1, size).T.ravel().tolist()
        places = [k for k in order if k not in findings or findings[k][0]] if findings else order
        return [laid[k] for k in places], places, [Note(k, text) for k, (_, text) in findings.items()]

    def _finish(self, chunk: Sequence[Block], places: list[int], notes: list[Note], counts: Counts) -> None:
        size = len(chunk[0][1])
        stats = np.full((len(chunk) * size, self.scorer.width), np.nan)
        stats[places] = counts.stats
        parts = [Counts(stats[k * size : (k + 1) * size]) for k in range(len(chunk))]
        for note in notes + [note._replace(row=places[note.row]) for note in counts.notes]:
            parts[note.row // size].notes.append(note._replace(row=note.row % size))
        for row, rationale in counts.rationales.items():
            parts[places[row] // size].rationales[places[row] % size] = rationale
        to_retry = {places[row] // size for row in counts.to_retry}
        self.to_retry += len(to_retry)
        for k, (block, part) in enumerate(zip(chunk, parts, strict=True)):
            self._keep(block, part)
            if self.cache and k not in to_retry:
                self.cache.put(self._key(block), part)

    def _work(self, executor: Executor, ahead: int, cancel: threading.Event) -> Iterator[list[Block]]:
        """Yields each chunk once it is finished and cached, with up to `ahead` in flight."""
        waiting = deque(self.pending())
        flying: deque[tuple[list[Block], list[int], list[Note], Future[Counts]]] = deque()
        while waiting or flying:
            while waiting and len(flying) < ahead and not cancel.is_set():
                segments, places, notes = self._plan(chunk := waiting.popleft())
                flying.append((chunk, places, notes, executor.submit(count_chunk, Work(self.scorer, segments))))
            if not flying:
                raise Cancelled
            chunk, places, notes, future = flying.popleft()
            self._finish(chunk, places, notes, future.result())
            yield chunk

    def results(
        self,
        executor: Executor | None = None,
        report: Callable[[Progress], None] = lambda progress: None,
        cancel: threading.Event | None = None,
    ) -> list[Result]:
        """A result per system. On `cancel`, chunks in flight are finished and cached before Cancelled is raised."""
        total, started = self.dataset.size, time.monotonic()
        done = total - sum(len(rows) for chunk in self.pending() for _, rows in chunk)
        cost, spent = sum(map(self._cost, self.pending())), 0
        report(Progress(done, total))
        threads = min(self.scorer.threads, os.cpu_count() or 1)
        ahead = getattr(executor, "capacity", threads)
        with nullcontext(executor) if executor else ThreadPoolExecutor(threads) as pool:
            for chunk in self._work(pool, ahead, cancel or threading.Event()):
                done, spent = done + sum(len(rows) for _, rows in chunk), spent + self._cost(chunk)
                report(Progress(done, total, (time.monotonic() - started) * (cost - spent) / spent))
        self._pending = []
        for counts in self._counts.values():
            counts.notes.sort()
        if self.cache and self.cache.fault:
            self.scorer.remarks.append(self.cache.fault)
        return [Result(s, self.spec, self.scorer, self.dataset, c, self.signature) for s, c in self._counts.items()]
