"""Exact match and token F1 for short answers, as SQuAD defines them."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from functools import partial

from .dataset import Dataset, Segment
from .declaration import Citation, Metric
from .explanation import Block, Explanation, Formula, Highlight, Mark, Table, f_formula, reference_label
from .ngram_view import ngram_line
from .scorer import Counts, MeanScorer
from .text import ngrams

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the)\b")


def normalize(answer: str) -> list[str]:
    """SQuAD's normalisation, except that an answer such as "A" or "+" is not reduced to nothing."""
    lowered = answer.lower()
    bare = lowered.translate(_PUNCTUATION)
    return _ARTICLES.sub(" ", bare).split() or bare.split() or lowered.split()


def _normalized_table(segment: Segment) -> Table:
    references = segment.references
    texts = {"Candidate": segment.candidate} | {
        reference_label(k, len(references)): r for k, r in enumerate(references)
    }
    rows = [(label, text, " ".join(normalize(text))) for label, text in texts.items()]
    return Table("Without case, punctuation and articles", ("Text", "As given", "Normalised"), rows)


class ExactMatchScorer(MeanScorer):
    def count(self, segments: Sequence[Segment]) -> Counts:
        return self.counted([100 * (normalize(s.candidate) in map(normalize, s.references)) for s in segments])

    def explain(self, segment: Segment) -> Explanation:
        score = float(self.count([segment]).stats[0, 0])
        verdict = "equals a reference" if score else "equals no reference"
        formula = Formula(rf"\text{{The normalised candidate {verdict}: }} {score:g}")
        return Explanation(score, [_normalized_table(segment)], [formula])


def _best_overlap(segment: Segment) -> tuple[float, float, float, int, str]:
    """F, precision, recall and shared words against the best reference, and that reference."""
    ours = Counter(normalize(segment.candidate))
    found = []
    for reference in segment.references:
        theirs = Counter(normalize(reference))
        shared = (ours & theirs).total()
        f = 200 * shared / (ours.total() + theirs.total())
        found.append((f, 100 * shared / max(ours.total(), 1), 100 * shared / theirs.total(), shared, reference))
    return max(found)


class TokenF1Scorer(MeanScorer):
    parts = ("f", "precision", "recall")

    def count(self, segments: Sequence[Segment]) -> Counts:
        return self.counted([_best_overlap(segment)[:3] for segment in segments])

    def explain(self, segment: Segment) -> Explanation:
        f, precision, recall, shared, reference = _best_overlap(segment)
        ours, theirs = normalize(segment.candidate), normalize(reference)
        lines = [
            ngram_line("Candidate", ours, 1, Counter(ngrams(theirs, 1))),
            ngram_line("Best reference", theirs, 1, Counter(ngrams(ours, 1))),
        ]
        legend = {Mark.MATCH: "shared", Mark.PARTIAL: "clipped repeat", Mark.MISS: "not shared"}
        rows = [("Precision", shared, len(ours), precision), ("Recall", shared, len(theirs), recall)]
        working: list[Block] = [
            Table("Shared words", ("Measure", "Matched", "Of", "Value"), rows),
            f_formula(precision, recall, f),
        ]
        return Explanation(f, [Highlight(lines, legend), _normalized_table(segment)], working)


def _are_short(dataset: Dataset) -> bool:
    references = [text for item in dataset.items[:200] for text in item.references if text]
    return sum(map(len, references)) <= 25 * len(references)


_answer = partial(
    Metric,
    family="Answers",
    citation=Citation(
        "rajpurkar2016squad",
        "Rajpurkar, Pranav and Zhang, Jian and Lopyrev, Konstantin and Liang, Percy",
        2016,
        "SQuAD: 100,000+ Questions for Machine Comprehension of Text",
        "EMNLP",
    ),
    caveats=("Made for short English answers; a right answer in a full sentence scores low.",),
    differences=('An answer made only of articles or punctuation, such as the option "A", keeps them.',),
)

METRICS = (
    _answer(
        id="em",
        label="Exact match",
        headline=_are_short,
        summary="Whether the answer equals a reference, ignoring case, punctuation and articles.",
        formula=r"\text{EM} = [\,\text{norm}(\text{candidate}) = \text{norm}(\text{a reference})\,]",
        scorer=ExactMatchScorer,
    ),
    _answer(
        id="f1",
        label="Token F1",
        headline=lambda dataset: len(dataset.items) == 1 or _are_short(dataset),
        summary="Words shared between the answer and the best reference, in any order.",
        formula=r"F_1 = \frac{2 P R}{P + R}",
        scorer=TokenF1Scorer,
    ),
)
