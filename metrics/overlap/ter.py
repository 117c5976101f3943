"""Translation edit rate. Statistics: the fewest edits to any reference, and the mean reference length."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics.ter import TER

from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Metric, Option, Scale
from ..core.explanation import Explanation, Formula, Highlight, Line, Mark, Table, Token, reference_label
from ..core.scorer import Counts, Details, Floats, Note, Scorer, ratio
from ..core.text import space_characters
from . import kernels
from .counting import Batch, Vocabulary, fast, id_arrays
from .sacre import library_signature, settle_tokenizer

MAX_WORDS = 2_000
_MARKS = {kernels.KEEP: Mark.MATCH, kernels.REPLACE: Mark.PARTIAL, kernels.DELETE: Mark.MISS, kernels.INSERT: Mark.MISS}


class TerScorer(Scorer):
    width = 2
    threads = 4
    unscaled = ("edits", "reference_length")

    def prepare(self, dataset: Dataset) -> None:
        flag = self.settings.flag
        self.script = settle_tokenizer(self, dataset)
        asian = self.script in ("zh", "char")
        self.library = TER(flag("normalized") or asian, flag("no_punct"), asian, flag("case_sensitive"))
        self._vocabulary = Vocabulary()
        self.equals = "" if self.script == "char" else "sacrebleu"

    def signature(self) -> str:
        return library_signature(self.library) + ("|split:char" if self.script == "char" else "")

    def _tokenize(self, text: str) -> str:
        return str(self.library.tokenizer((space_characters(text) if self.script == "char" else text).rstrip()))

    def _tokenized(self, segment: Segment) -> Segment:
        """sacreBLEU tokenises references twice, which matters when normalising; this is the first time."""
        if not self.library.normalized:
            return segment
        references = tuple(self._tokenize(text) or text for text in segment.references)
        return segment._replace(item=segment.item._replace(references=references))

    def count(self, segments: Sequence[Segment]) -> Counts:
        batch = Batch.of(list(map(self._tokenized, segments)), lambda t: self._vocabulary.encode(self._tokenize(t)))
        _, lengths = batch.lengths()
        edits = batch.edit_counts(MAX_WORDS).min(axis=1)
        stats = np.column_stack([edits, lengths.clip(0).sum(axis=1) / (lengths >= 0).sum(axis=1)])
        refused = np.flatnonzero(edits == kernels.FAR)
        stats[refused] = np.nan
        return Counts(
            stats, [Note(int(r), f"n/a: TER takes too long on more than {MAX_WORDS:,} words.") for r in refused]
        )

    def aggregate(self, totals: Floats) -> Floats:
        edits, length = totals[..., 0], totals[..., 1]
        return 100 * np.where(length > 0, ratio(edits, length), edits > 0)

    def details(self, totals: Floats) -> Details:
        return {"edits": float(totals[0]), "reference_length": float(totals[1])}

    def explain(self, segment: Segment) -> Explanation:
        words = self._tokenize(segment.candidate).split()
        references = [self._tokenize(text).split() for text in self._tokenized(segment).references]
        ours, *theirs = id_arrays(words, *references)
        scripts = [fast(kernels.edit_script, 10 * len(ours) * len(ids))(ours, ids) for ids in theirs]
        best = min(range(len(scripts)), key=lambda k: scripts[k][0])
        edits, shifts, our_edits, their_edits = scripts[best]
        order = np.arange(len(words), dtype=np.int32)
        moved: dict[int, str] = {}
        for number, shift in enumerate(shifts, 1):
            moved |= {int(position): f"shift {number}" for position in order[shift[0] : shift[0] + shift[1]]}
            order = kernels.apply_shift(order, shift)
        before = [Token(w, Mark.OTHER if k in moved else Mark.PLAIN, moved.get(k, "")) for k, w in enumerate(words)]
        after = [Token(words[k], _MARKS[edit]) for k, edit in zip(order, our_edits, strict=True)]
        target = [Token(word, _MARKS[edit]) for word, edit in zip(references[best], their_edits, strict=True)]
        lines = [Line("Candidate", before), Line("After shifts", after)] if moved else [Line("Candidate", after)]
        lines.append(Line(reference_label(best, len(references)), target))
        legend = {
            Mark.MATCH: "kept",
            Mark.PARTIAL: "substituted",
            Mark.MISS: "deleted or inserted",
            Mark.OTHER: "shifted",
        }
        kinds = [
            ("Shifts", len(shifts)),
            ("Substitutions", int((our_edits == kernels.REPLACE).sum())),
            ("Deletions", int((our_edits == kernels.DELETE).sum())),
            ("Insertions", int((their_edits == kernels.INSERT).sum())),
        ]
        length = float(np.mean([len(tokens) for tokens in references]))
        score = float(self.aggregate(np.array([edits, length])))
        formula = Formula(
            rf"\text{{TER}} = 100 \cdot \frac{{\text{{edits}}}}{{\text{{reference words}}}} "
            rf"= 100 \cdot \frac{{{edits}}}{{{length:g}}} = {score:.2f}"
        )
        reason = f"It takes {edits} {'edit' if edits == 1 else 'edits'} to turn it into the reference."
        return Explanation(
            score, [Highlight(lines, legend)], [Table("Edits", ("Edit", "Count"), kinds), formula], reason
        )


METRICS = (
    Metric(
        id="ter",
        label="TER",
        family="TER",
        headline=True,
        summary="The edits needed to turn the candidate into a reference, per 100 reference words.",
        formula=(
            r"\text{TER} = \frac{\text{insertions} + \text{deletions} + \text{substitutions} + "
            r"\text{shifts}}{\text{mean reference length}}"
        ),
        scorer=TerScorer,
        quotes_output=True,
        scale=Scale("0 upwards", higher_is_better=False),
        options=(
            Option(
                "tokenize",
                "auto",
                "none splits at spaces; zh and char also split characters. auto follows the script.",
                choices=("auto", "none", "zh", "char"),
            ),
            Option("case_sensitive", False, "Count a change of letter case as an edit."),
            Option("normalized", False, "Split punctuation from words."),
            Option("no_punct", False, "Remove punctuation."),
        ),
        citation=Citation(
            "snover2006ter",
            "Snover, Matthew and Dorr, Bonnie and Schwartz, Rich and Micciulla, Linnea and Makhoul, John",
            2006,
            "A Study of Translation Edit Rate with Targeted Human Annotation",
            "AMTA",
        ),
        caveats=(
            "It goes over 100 when the candidate is much too long.",
            "Every edit costs 1, whatever it does to the meaning.",
        ),
        differences=(
            "Chinese turns on sacreBLEU's normalized and asian_support; other unspaced "
            "scripts are split into characters.",
            f"An output or a reference of more than {MAX_WORDS:,} words is n/a.",
        ),
    ),
)
