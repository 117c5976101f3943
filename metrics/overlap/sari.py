"""SARI (Xu et al., 2016). Statistics: for each operation and n-gram order, the n-grams on which the output and the
references agree, the output's, and the references'."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import text
from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Metric, Need, Option
from ..core.explanation import Cell, Explanation, Formula, Highlight, Line, Mark, Table, Token
from ..core.scorer import Counts, Details, Floats, Note, NoteKind, Scorer, f_measure, ratio
from ..core.text import Gram, ngrams
from .sacre import TOKENIZE, Tokenizer, settle_tokenizer

ORDERS = 4
OPERATIONS = ("add", "keep", "delete")
_SHAPE = (len(OPERATIONS), ORDERS, 3)


class _Changes(NamedTuple):
    """These are the n-grams that were added to the source, kept, and deleted from it."""

    add: Counter[Gram]
    keep: Counter[Gram]
    delete: Counter[Gram]


def _changes(source: Counter[Gram], written: Counter[Gram]) -> _Changes:
    """An addition counts once, however often it is made."""
    return _Changes(Counter(written.keys() - source.keys()), source & written, source - written)


def _both_changes(
    source: list[str], ours: list[str], references: Sequence[list[str]], order: int
) -> tuple[_Changes, _Changes]:
    """The references' counts are summed, so those of the source and the output are multiplied to match."""
    in_source = Counter(ngrams(source, order) * len(references))
    in_references = Counter(gram for reference in references for gram in ngrams(reference, order))
    return _changes(in_source, Counter(ngrams(ours, order) * len(references))), _changes(in_source, in_references)


class SariScorer(Scorer):
    width = int(np.prod(_SHAPE))
    libraries = ("sacrebleu",)
    equals = "easse"

    def prepare(self, dataset: Dataset) -> None:
        self.tokenizer = Tokenizer(settle_tokenizer(self, dataset), self.settings.flag("lowercase"))

    def _tokens(self, segment: Segment) -> tuple[list[str], list[str], list[list[str]]]:
        split = self.tokenizer.split
        return split(segment.item.source or ""), split(segment.candidate), list(map(split, segment.references))

    def _statistics(self, segment: Segment) -> Floats:
        stats, tokens = np.empty(_SHAPE), self._tokens(segment)
        for order in range(ORDERS):
            for operation, (ours, theirs) in enumerate(zip(*_both_changes(*tokens, order + 1), strict=True)):
                stats[operation, order] = (ours & theirs).total(), ours.total(), theirs.total()
        return stats.ravel()

    def count(self, segments: Sequence[Segment]) -> Counts:
        stats = np.array(list(map(self._statistics, segments)))
        without_source = [row for row, segment in enumerate(segments) if not (segment.item.source or "").strip()]
        stats[without_source] = np.nan
        return Counts(
            stats, [Note(row, "Left out: there is no source.", kind=NoteKind.LEFT_OUT) for row in without_source]
        )

    def _by_operation(self, totals: Floats) -> Floats:
        agreed, ours, theirs = np.moveaxis(totals.reshape(*totals.shape[:-1], *_SHAPE), -1, 0)
        precision = ratio(agreed, ours)
        scores = f_measure(precision, ratio(agreed, theirs))
        if self.settings["deletion"] == "precision":
            scores[..., 2, :] = precision[..., 2, :]
        return np.asarray(100 * scores.mean(axis=-1))

    def aggregate(self, totals: Floats) -> Floats:
        return np.asarray(self._by_operation(totals).mean(axis=-1))

    def details(self, totals: Floats) -> Details:
        return dict(zip(OPERATIONS, self._by_operation(totals).tolist(), strict=True))

    def _lines(self, segment: Segment) -> list[Line]:
        source, words, references = self._tokens(segment)
        ours, theirs = _both_changes(source, words, references, 1)

        def judged(word: str, operation: str, tag: str) -> Token:
            return Token(word, Mark.MATCH if (word,) in getattr(theirs, operation) else Mark.MISS, tag)

        candidate = [
            judged(word, "add", "added") if (word,) in ours.add else judged(word, "keep", "") for word in words
        ]
        before = [Token(word) if word in words else judged(word, "delete", "deleted") for word in source]
        return [Line("Source", before), Line("Candidate", candidate)]

    def explain(self, segment: Segment) -> Explanation:
        stats = self._statistics(segment)
        added, kept, deleted = self._by_operation(stats).tolist()
        score = float(self.aggregate(stats))
        rows: list[Sequence[Cell]] = [
            (operation.capitalize(), order + 1, *stats.reshape(_SHAPE)[place, order].astype(int).tolist())
            for place, operation in enumerate(OPERATIONS)
            for order in range(ORDERS)
        ]
        table = Table(
            "N-grams", ("Operation", "Length", "In both", "In the output", "In the references"), rows, folded=True
        )
        formula = Formula(rf"\text{{SARI}} = \frac{{{added:.2f} + {kept:.2f} + {deleted:.2f}}}{{3}} = {score:.2f}")
        legend = {Mark.MATCH: "a reference does the same", Mark.MISS: "no reference does"}
        reason = (
            f"It scores {added:.0f} for what it adds, {kept:.0f} for what it keeps and {deleted:.0f} for "
            "what it deletes."
        )
        return Explanation(score, [Highlight(self._lines(segment), legend)], [formula, table], reason)


def _are_rewritings(dataset: Dataset) -> bool:
    """Tell whether the references are mostly made of their sources' words, and are nearly as long."""
    pairs = [(text.words(item.source or ""), text.words(item.first_reference or "")) for item in dataset.items[:100]]
    shared = sum((Counter(source) & Counter(reference)).total() for source, reference in pairs)
    longer = sum(max(map(len, pair)) for pair in pairs)
    return len(pairs) >= 10 and shared > 0.6 * longer


METRICS = (
    Metric(
        id="sari",
        label="SARI",
        family="SARI",
        headline=True,
        summary="For simplification: whether the output adds, keeps and deletes the same words as the references.",
        formula=r"\text{SARI} = \frac{F_\text{add} + F_\text{keep} + F_\text{delete}}{3}",
        scorer=SariScorer,
        needs=(Need.CANDIDATE, Need.REFERENCES, Need.QUESTION),
        quotes_output=True,
        rewards_empty=True,
        suits=_are_rewritings,
        options=(
            TOKENIZE,
            Option("lowercase", True, "Ignore letter case."),
            Option(
                "deletion", "f1", "How deleting is scored. The paper takes the precision.", choices=("f1", "precision")
            ),
        ),
        citation=Citation(
            "xu2016sari",
            "Xu, Wei and Napoles, Courtney and Pavlick, Ellie and Chen, Quanze and Callison-Burch, Chris",
            2016,
            "Optimizing Statistical Machine Translation for Text Simplification",
            "TACL",
        ),
        caveats=(
            "It needs several references, and it does not see grammar or meaning.",
            "A system's score comes from its summed counts, as in EASSE. The mean of its rows can rank "
            "systems otherwise.",
        ),
    ),
)
