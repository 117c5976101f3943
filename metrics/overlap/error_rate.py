"""Word and character error rates. Statistics: substitutions, deletions, insertions and the reference's length."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Metric, Option, Scale
from ..core.explanation import Explanation, Formula, Highlight, Line, Mark, Table, Token, reference_label
from ..core.scorer import Counts, Details, Floats, Note, NoteKind, Scorer, ratio
from ..core.text import tokenizer_for

_MOST_CONFUSIONS = 15
_MOST_CELLS = 10**9  # of the table of distances
_SEVERAL_SPACES = re.compile(r"\s\s+")
_PUNCTUATION = regex.compile(r"\p{P}")
_MARKS = {"equal": Mark.MATCH, "replace": Mark.PARTIAL, "delete": Mark.MISS, "insert": Mark.OTHER}
_LEGEND = {Mark.MATCH: "right", Mark.PARTIAL: "substituted", Mark.MISS: "deleted", Mark.OTHER: "inserted"}
_NOTHING = "(nothing)"

Units = Sequence[str]


def _edits(reference: Units, candidate: Units) -> list[Any]:
    """Each edit has its kind, its place in the reference and its place in the candidate."""
    return Levenshtein.editops(reference, candidate).as_list()


class ErrorRateScorer(Scorer):
    width = 4
    libraries = ("rapidfuzz",)
    unscaled = ("substitutions", "deletions", "insertions", "reference_length")
    equals = "jiwer"
    unit: ClassVar[str]

    def normalised(self, text: str) -> str:
        if self.settings["normalize"] == "none":
            return text
        return " ".join(_PUNCTUATION.sub("", text.lower()).split())

    def split(self, text: str) -> Units:
        raise NotImplementedError

    def _closest(self, segment: Segment) -> tuple[int, Units, Units]:
        """Find the reference that takes the fewest edits. Give its position, its units and the candidate's."""
        ours, references = self.split(segment.candidate), list(map(self.split, segment.references))
        best = 0
        if len(references) > 1:
            best = min(range(len(references)), key=lambda k: Levenshtein.distance(references[k], ours))
        return best, references[best], ours

    def _statistics(self, segment: Segment) -> tuple[float, ...]:
        _, theirs, ours = self._closest(segment)
        if len(theirs) * len(ours) > _MOST_CELLS:
            return (np.nan,) * self.width
        kinds = [kind for kind, _, _ in _edits(theirs, ours)]
        return kinds.count("replace"), kinds.count("delete"), kinds.count("insert"), len(theirs)

    def count(self, segments: Sequence[Segment]) -> Counts:
        stats = np.array(list(map(self._statistics, segments)), float)
        too_long = np.flatnonzero(np.isnan(stats[:, 0]))
        notes = [Note(int(row), "n/a: the texts are too long to align.") for row in too_long]
        emptied = np.flatnonzero(stats[:, 3] == 0)
        stats[emptied] = np.nan
        notes += [
            Note(int(row), "Left out: normalising leaves no reference.", kind=NoteKind.LEFT_OUT) for row in emptied
        ]
        return Counts(stats, notes)

    def aggregate(self, totals: Floats) -> Floats:
        edits, length = totals[..., :3].sum(axis=-1), totals[..., 3]
        return 100 * np.where(length > 0, ratio(edits, length), edits)

    def details(self, totals: Floats) -> Details:
        return dict(zip(self.unscaled, totals.tolist(), strict=True))

    def _confusions(self, segment: Segment) -> Iterator[tuple[str, str]]:
        _, theirs, ours = self._closest(segment)
        for kind, their_place, our_place in _edits(theirs, ours):
            said = _NOTHING if kind == "insert" else theirs[their_place]
            written = _NOTHING if kind == "delete" else ours[our_place]
            yield said.replace(" ", "␣"), written.replace(" ", "␣")

    def overview(self, segments: Sequence[Segment]) -> Table:
        counted = Counter(pair for segment in segments for pair in self._confusions(segment))
        rows = [(*pair, times) for pair, times in counted.most_common(_MOST_CONFUSIONS)]
        return Table("The commonest confusions", ("In the reference", "In the output", "Times"), rows)

    def explain(self, segment: Segment) -> Explanation:
        best, theirs, ours = self._closest(segment)
        token = partial(Token, joined=self.unit == "characters")
        reference, candidate = [], []
        for kind, their_start, their_end, our_start, our_end in Levenshtein.opcodes(theirs, ours).as_list():
            said, written = theirs[their_start:their_end], ours[our_start:our_end]
            reference += [token(unit, _MARKS[kind]) for unit in said]
            if kind == "replace" and self.unit == "words":
                candidate += [token(unit, Mark.PARTIAL, f"for {was}") for unit, was in zip(written, said, strict=True)]
            else:
                candidate += [token(unit, _MARKS[kind]) for unit in written]
        statistics = self._statistics(segment)
        substituted, deleted, inserted, length = map(int, statistics)
        score = float(self.aggregate(np.array(statistics, float)))
        lines = [Line("Candidate", candidate), Line(reference_label(best, len(segment.references)), reference)]
        kinds = [("Substitutions", substituted), ("Deletions", deleted), ("Insertions", inserted)]
        formula = Formula(
            rf"\text{{{self.metric.upper()}}} = 100 \cdot \frac{{S + D + I}}{{N}} "
            rf"= 100 \cdot \frac{{{substituted} + {deleted} + {inserted}}}{{{max(length, 1)}}} = {score:.2f}"
        )
        reason = (
            f"Of the reference's {length} {self.unit}, it changes {substituted} and drops {deleted}. It "
            f"adds {inserted}."
        )
        return Explanation(
            score, [Highlight(lines, _LEGEND)], [Table("Edits", ("Edit", "Count"), kinds), formula], reason
        )


class WordScorer(ErrorRateScorer):
    unit = "words"

    def prepare(self, dataset: Dataset) -> None:
        if tokenizer_for(dataset.specimen) != "13a":
            self.remarks.append("This script has no spaces between words, so use cer instead.")
        texts = [text for item in dataset.items[:2000] for text in item.references]
        texts += [output.text or "" for outputs in dataset.outputs.values() for output in outputs[:2000]]
        if self.settings["normalize"] == "none" and any(re.search(r"\S[^\S ]\S", text) for text in texts):
            self.remarks.append(
                "As in jiwer, a single line break, tab or no-break space does not separate words. With "
                "normalize=basic, it does."
            )

    def split(self, text: str) -> Units:
        text = self.normalised(text)
        if text.isprintable():  # its only whitespace is the plain space
            return text.split()
        return [word for word in _SEVERAL_SPACES.sub(" ", text).strip().split(" ") if word]


class CharacterScorer(ErrorRateScorer):
    unit = "characters"

    def split(self, text: str) -> Units:
        return self.normalised(text).strip()


def _are_transcripts(dataset: Dataset) -> bool:
    """Transcripts are sentences that are all in one letter case, with no full stops or commas."""
    references = [text for item in dataset.items[:200] for text in item.references]
    text = " ".join(references)
    are_sentences = len(references) >= 10 and text.count(" ") >= 4 * len(references)
    return are_sentences and (text.islower() or text.isupper()) and not re.search(r"[.,?!](\s|$)", text)


_error_rate = partial(
    Metric,
    family="Error rates",
    formula=r"\text{error rate} = 100 \cdot \frac{S + D + I}{N}",
    quotes_output=True,
    scale=Scale("0 upwards", higher_is_better=False),
    suits=_are_transcripts,
    options=(
        Option(
            "normalize",
            "none",
            "basic makes all letters small and removes punctuation. none takes the texts as they are.",
            choices=("none", "basic"),
        ),
    ),
    citation=Citation(
        "morris2004wer",
        "Morris, Andrew Cameron and Maier, Viktoria and Green, Phil",
        2004,
        "From WER and RIL to MER and WIL: Improved Evaluation Measures for Connected Speech Recognition",
        "Interspeech",
    ),
    caveats=(
        "It goes over 100 when the output is much too long.",
        "Letter case, punctuation and the spelling of numbers all count, unless the texts are normalised alike.",
    ),
    differences=(
        "With several references, the one that takes the fewest edits counts.",
        "An item with an empty reference is left out, with a note, whereas jiwer counts its output as insertions.",
    ),
)

METRICS = (
    _error_rate(
        id="wer",
        label="WER",
        scorer=WordScorer,
        headline=True,
        summary="Word error rate: the words that are substituted, deleted or inserted, per 100 reference words.",
    ),
    _error_rate(
        id="cer",
        label="CER",
        scorer=CharacterScorer,
        summary="Character error rate: the same edits as WER, counted on characters.",
    ),
)
