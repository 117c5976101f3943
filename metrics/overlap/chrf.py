"""chrF and chrF++. Statistics, for each order: candidate n-grams, reference n-grams, matches."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.chrf import CHRF

from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Metric, Option
from ..core.explanation import (
    Block,
    Explanation,
    Highlight,
    Line,
    Mark,
    Table,
    Token,
    Views,
    f_formula,
    reference_label,
    shares_in_words,
)
from ..core.ngram_view import ngram_line
from ..core.scorer import Counts, Details, Floats, Scorer, f_measure, ratio
from ..core.text import Gram, ngrams
from .counting import Batch, Vocabulary, ngram_totals
from .sacre import LOWERCASE, library_signature

PAIRS_AT_ONCE = 20_000  # of a candidate and a reference
DRAWN_CHARACTERS = 5_000


def _by_reference(batch: Batch, order: int) -> Floats:
    """[segment, reference, order, (candidate, reference, matches)]"""
    length, others = batch.lengths()
    theirs = ngram_totals(others, order)
    ours = ngram_totals(length, order)[:, None] * (theirs > 0)
    return np.stack([ours, theirs, batch.ngram_matches(order)[:, :-1]], axis=-1, dtype=float)


def _counts_in(text: str, wanted: set[Gram], order: int) -> Counter[Gram]:
    grams = zip(*(text[start:] for start in range(order)), strict=False)
    return Counter(filter(wanted.__contains__, grams))


def _averages(totals: Floats) -> tuple[Floats, Floats]:
    """Precision and recall, averaged over the orders that both sides have."""
    ours, theirs, matches = totals[..., 0::3], totals[..., 1::3], totals[..., 2::3]
    orders = ((ours > 0) & (theirs > 0)).sum(axis=-1)
    # cumsum adds in order, as sacreBLEU does, so that a near tie between references falls the same way.
    precision, recall = ((matches / side.clip(1)).cumsum(axis=-1)[..., -1] for side in (ours, theirs))
    return ratio(precision, orders), ratio(recall, orders)


class ChrfScorer(Scorer):
    threads = 2

    def prepare(self, dataset: Dataset) -> None:
        whole = self.settings.whole
        self.library = CHRF(whole("char_order"), whole("word_order"), whole("beta"), self.settings.flag("lowercase"))
        self.width = 3 * self.library.order
        self.equals = "sacrebleu"
        self._words = Vocabulary(self.library._remove_punctuation)

    def signature(self) -> str:
        return f"{library_signature(self.library)}|beta:{self.library.beta}"

    def _cased(self, text: str) -> str:
        return text.lower() if self.library.lowercase else text

    def _characters(self, text: str) -> str:
        return "".join(self._cased(text).split())

    def _best(self, segments: Sequence[Segment]) -> tuple[Floats, NDArray[np.intp]]:
        """The statistics against each segment's best reference, and which one that is."""
        batch = Batch.of(segments, lambda text: self._characters(text).encode("utf-32-le"))
        stats = _by_reference(batch, self.library.char_order)
        if self.library.word_order:
            words = Batch.of(segments, lambda text: self._words.encode(self._cased(text)))
            stats = np.concatenate([stats, _by_reference(words, self.library.word_order)], axis=2)
        stats = stats.reshape(len(segments), -1, self.width)
        best = self.aggregate(stats).argmax(axis=1)
        return stats[np.arange(len(segments)), best], best

    def count(self, segments: Sequence[Segment]) -> Counts:
        step = max(1, PAIRS_AT_ONCE // max(len(segment.item.references) for segment in segments))
        return Counts(np.vstack([self._best(segments[k : k + step])[0] for k in range(0, len(segments), step)]))

    def aggregate(self, totals: Floats) -> Floats:
        return 100 * f_measure(*_averages(totals), self.library.beta)

    def corpus_score(self, totals: Floats) -> float:
        return self.library._compute_f_score(totals.tolist())

    def details(self, totals: Floats) -> Details:
        precision, recall = _averages(totals)
        return {"precision": 100 * float(precision), "recall": 100 * float(recall)}

    def _line(self, label: str, text: str, other: str, order: int) -> Line:
        """Runs of characters with the same mark, with the spaces that chrF ignores put back for reading."""
        drawn = self._cased(text)[:DRAWN_CHARACTERS]
        if len(text) > DRAWN_CHARACTERS:
            label += f" (the first {DRAWN_CHARACTERS:,} of {len(text):,} characters; all of them count)"
        ours = self._characters(text[: DRAWN_CHARACTERS + 10 * order])  # to the end of the last n-gram that is drawn
        others = _counts_in(self._characters(other), set(ngrams(ours, order)), order)
        characters = iter(ngram_line(label, ours, order, others).tokens)
        runs: list[Token] = []
        for word in drawn.split():
            for position in range(len(word)):
                token = next(characters)
                if position and runs[-1].mark == token.mark:
                    runs[-1] = Token(runs[-1].text + token.text, token.mark, joined=runs[-1].joined)
                else:
                    runs.append(Token(token.text, token.mark, joined=position > 0))
        return Line(label, runs)

    def explain(self, segment: Segment) -> Explanation:
        (stats,), (best,) = self._best([segment])
        ours, theirs = segment.candidate, segment.references[best]
        label = reference_label(best, len(segment.references))
        legend = {Mark.MATCH: "matched", Mark.PARTIAL: "clipped repeat", Mark.MISS: "no match"}
        orders = range(1, self.library.char_order + 1)
        views = {
            f"{n}-grams": [
                Highlight([self._line("Candidate", ours, theirs, n), self._line(label, theirs, ours, n)], legend)
            ]
            for n in orders
        }
        names = [f"{n}\u00a0char." for n in orders]
        names += [f"{n + 1}\u00a0word" for n in range(self.library.word_order)]
        rows = [
            (name, int(hits), int(mine), int(other), float(100 * hits / mine), float(100 * hits / other))
            for name, (mine, other, hits) in zip(names, stats.reshape(-1, 3), strict=True)
            if mine and other
        ]
        table = Table("By order", ("Order", "Matched", "Candidate", "Reference", "Precision", "Recall"), rows)
        score = float(self.aggregate(stats))
        precision, recall = (100 * float(part) for part in _averages(stats))
        working: list[Block] = [table, f_formula(precision, recall, score, self.library.beta)]
        return Explanation(score, [Views(views)], working, shares_in_words("runs of characters", precision, recall))


METRICS = (
    Metric(
        id="chrf",
        label="chrF",
        family="chrF",
        headline=True,
        summary="Overlap of character sequences, so a nearly right word earns part of the credit.",
        formula=r"\text{chrF} = \frac{(1+\beta^2)\, P R}{\beta^2 P + R}",
        scorer=ChrfScorer,
        quotes_output=True,
        options=(
            Option("char_order", 6, "The longest character n-gram.", bounds=(1, 12)),
            Option("word_order", 0, "The longest word n-gram; 2 gives chrF++.", bounds=(0, 4)),
            Option("beta", 2, "How many times more recall matters than precision.", bounds=(1, 10)),
            LOWERCASE,
        ),
        variants={"chrF++": {"word_order": 2}},
        citation=Citation(
            "popovic2015chrf",
            "Popović, Maja",
            2015,
            "chrF: character n-gram F-score for automatic MT evaluation",
            "WMT",
        ),
        variant_citations={
            "chrF++": Citation(
                "popovic2017chrf", "Popović, Maja", 2017, "chrF++: words helping character n-grams", "WMT"
            )
        },
        caveats=("Unrelated texts in one language still share letters, so scores rarely come near 0.",),
        differences=("The signature includes beta.",),
    ),
)
