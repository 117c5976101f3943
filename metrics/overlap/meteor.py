"""METEOR, aligned and scored by NLTK."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from ..core import text
from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Metric, Option
from ..core.explanation import Block, Explanation, Formula, Highlight, Line, Mark, Table, Token, reference_label
from ..core.lazy import library
from ..core.scorer import Counts, MeanScorer
from . import wordnet
from .sacre import TOKENIZE, Tokenizer, settle_tokenizer

NO_WORDNET = "WordNet is not installed, so METEOR matches only exact words and stems."
ALPHA, BETA, GAMMA = 0.9, 3.0, 0.5


class MeteorScorer(MeanScorer):
    libraries = ("nltk", "sacrebleu")

    def prepare(self, dataset: Dataset) -> None:
        self.tokenizer = Tokenizer(settle_tokenizer(self, dataset), lowercase=True)
        wanted = self.settings.flag("synonyms")
        self.synonyms = wanted and wordnet.locate() is not None
        self.settings["synonyms"] = f"wordnet-{wordnet.version()}" if self.synonyms else "none"
        if wanted and not self.synonyms:
            self.remarks.append(NO_WORDNET)

    def _lexicon(self) -> dict[str, Any]:
        """Stand-ins for NLTK's stemmer and WordNet that remember each word's answer."""
        synsets: Any = wordnet.synsets if self.synonyms else lambda word: []
        return {"stemmer": SimpleNamespace(stem=text.stem), "wordnet": SimpleNamespace(synsets=synsets)}

    def _by_reference(self, segment: Segment) -> list[float]:
        meteor = library("nltk.translate.meteor_score").single_meteor_score
        ours, lexicon = self.tokenizer.split(segment.candidate), self._lexicon()
        return [
            100 * meteor(self.tokenizer.split(r), ours, alpha=ALPHA, beta=BETA, gamma=GAMMA, **lexicon)
            for r in segment.references
        ]

    def count(self, segments: Sequence[Segment]) -> Counts:
        return self.counted([max(self._by_reference(segment)) for segment in segments])

    def explain(self, segment: Segment) -> Explanation:
        scores = self._by_reference(segment)
        best = scores.index(max(scores))
        ours, theirs = self.tokenizer.split(segment.candidate), self.tokenizer.split(segment.references[best])
        matches = library("nltk.translate.meteor_score").align_words(ours, theirs, **self._lexicon())[0]
        our_line, their_line = ([Token(word, Mark.MISS) for word in side] for side in (ours, theirs))
        rows = []
        chunks, previous = 0, (-2, -2)
        for i, j in matches:
            chunks += (i - 1, j - 1) != previous
            previous = (i, j)
            kind = (
                "exact" if ours[i] == theirs[j] else "stem" if text.stem(ours[i]) == text.stem(theirs[j]) else "synonym"
            )
            mark = {"exact": Mark.MATCH, "stem": Mark.PARTIAL, "synonym": Mark.OTHER}[kind]
            our_line[i], their_line[j] = Token(ours[i], mark, str(chunks)), Token(theirs[j], mark, str(chunks))
            rows.append((ours[i], theirs[j], kind, chunks))
        lines = [Line("Candidate (numbers are chunks)", our_line), Line(reference_label(best, len(scores)), their_line)]
        legend = {Mark.MATCH: "exact", Mark.PARTIAL: "same stem", Mark.OTHER: "synonym", Mark.MISS: "unaligned"}
        alignment = Table("The alignment", ("Candidate", "Reference", "Match", "Chunk"), rows, folded=True)
        tally = [(len(rows), len(ours), len(theirs), chunks)]
        counts = Table("Counts", ("Aligned", "Candidate words", "Reference words", "Chunks"), tally)
        evidence: list[Block] = [Highlight(lines, legend), alignment]
        if not rows:
            return Explanation(scores[best], evidence, [counts])
        precision, recall = len(rows) / len(ours), len(rows) / len(theirs)
        mean = precision * recall / (ALPHA * precision + (1 - ALPHA) * recall)
        penalty = GAMMA * (chunks / len(rows)) ** BETA
        formulas = [
            r"F = "
            rf"\frac{{{precision:.3f} \cdot {recall:.3f}}}{{0.9 \cdot {precision:.3f} + 0.1 \cdot {recall:.3f}}} "
            rf"= {mean:.3f}",
            rf"\text{{Fragmentation penalty}} = 0.5 \cdot ({chunks}/{len(rows)})^3 = {penalty:.4f}",
            rf"\text{{METEOR}} = 100 \cdot {mean:.3f} \cdot (1 - {penalty:.4f}) = {scores[best]:.2f}",
        ]
        return Explanation(scores[best], evidence, [counts, *map(Formula, formulas)])


METRICS = (
    Metric(
        id="meteor",
        label="METEOR",
        family="METEOR",
        headline=lambda dataset: dataset.size <= 100_000 and text.language_of(dataset.specimen) == "en",
        summary="Words aligned by form, stem or synonym, in few chunks (NLTK's variant).",
        formula=(
            r"\text{METEOR} = \frac{P R}{0.9 P + 0.1 R} \cdot \left(1 - 0.5 "
            r"\left(\frac{\text{chunks}}{\text{aligned}}\right)^3\right)"
        ),
        scorer=MeteorScorer,
        quotes_output=True,
        options=(TOKENIZE, Option("synonyms", True, "Match WordNet synonyms.")),
        citation=Citation(
            "banerjee2005meteor",
            "Banerjee, Satanjeev and Lavie, Alon",
            2005,
            "METEOR: An Automatic Metric for MT Evaluation with Improved Correlation with Human Judgments",
            "ACL Workshop on Intrinsic and Extrinsic Evaluation Measures",
        ),
        caveats=(
            "Stems and synonyms are English only.",
            "A perfect copy is still one chunk, so it scores just under 100.",
            "Not comparable with the Java METEOR 1.5.",
        ),
        differences=("NLTK leaves tokenising to the caller; here sacreBLEU's tokenisers do it.",),
    ),
)
