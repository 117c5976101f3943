"""The keys of stored statistics. Each is a hash of the metric and of only those fields that its scorer reads."""

from scorelens.metrics import BLOCK_ROWS, VERSION, Dataset, Item, Metric, Scorer, Segment, digest, installed_version


class Keys:
    def __init__(self, metric: Metric, scorer: Scorer) -> None:
        self._metric, self._scorer, self._signature = metric, scorer, scorer.signature()
        self._fields = sorted({*(name for need in metric.needs for name in need.value), *scorer.also_reads})
        # A library's minor release is no reason to spend hours, or money, again.
        self._lasting = self._signature
        for library in scorer.libraries:
            version = installed_version(library)
            self._lasting = self._lasting.replace(f"{library}:{version}", f"{library}:{version.partition('.')[0]}")

    def of_row(self, segment: Segment) -> str:
        """For the database. It outlives upgrades, until the metric's revision is raised."""
        read = {name: getattr(segment.item if name in Item._fields else segment.output, name) for name in self._fields}
        return digest(
            [self._metric.id, self._metric.revision, self._lasting, {**read, **self._scorer.reads_beside(segment)}]
        )

    def of_rows(self, dataset: Dataset, system: str, rows: range) -> str:
        """For the cache. The rows are whole blocks."""
        blocks = slice(rows.start // BLOCK_ROWS, (rows.stop - 1) // BLOCK_ROWS + 1)
        read = {name: dataset.block_digests(system)[name][blocks] for name in self._fields}
        return digest([self._metric.id, VERSION, self._signature, read])

    def in_cache_of_0_1_0(self, segment: Segment) -> str:
        """Where that release kept a judge's reply."""
        item, output = segment
        fields: tuple[object, ...] = (output.text, output.contexts, output.ranking, output.logprobs, output.numbers)
        if output.conversation:  # which that release's judge never saw
            fields = output
        content = [digest([(item.source, item.references, item.relevant)]), digest([fields])]
        return digest([self._metric.id, self._signature, "0.1.0", *content])
