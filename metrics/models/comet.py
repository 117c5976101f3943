"""COMET, as the library unbabel-comet computes it."""

import re
from collections.abc import Sequence

from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Engine, Metric, Need, Option, Scale
from ..core.errors import InputError
from ..core.explanation import Explanation, Highlight, Line, Remark, Token
from ..core.scorer import Counts, MeanScorer, Note, NoteKind, Settings
from . import comet_process, hub

_NOT_FOR_PROFIT = re.compile(r"Unbabel/(wmt2[23]-cometkiwi|XCOMET)", re.IGNORECASE)


class CometScorer(MeanScorer):
    batch = 32
    also_reads = ("references",)

    @classmethod
    def models(cls, settings: Settings, dataset: Dataset) -> tuple[str, ...]:
        return (hub.COMET + settings.text("model"),)

    def prepare(self, dataset: Dataset) -> None:
        (model,) = self.models(self.settings, dataset)
        self.python, self.checkpoint = comet_process.interpreter(), hub.checkpoint(model)
        about = (hub.require(model) / "hparams.yaml").read_text(encoding="utf-8")
        needs_reference = bool(re.search(r"class_identifier: *(regression|ranking)_metric", about))
        has_references = "references" in dataset.given
        if needs_reference and not has_references:
            raise InputError(
                f"{self.settings['model']} needs references. Add them, or choose a model that needs none, such as "
                "comet:model=Unbabel/wmt22-cometkiwi-da."
            )
        self.reads_reference = needs_reference or (has_references and bool(re.search(r"(?m)^ *- ref$", about)))
        self.settings["reference"] = "first" if self.reads_reference else "none"
        self.settings["revision"] = hub.revision(model)
        self.settings["unbabel-comet"] = comet_process.library_version(self.python)
        if self.reads_reference and max(dataset.reference_counts, default=1) > 1:
            self.remarks.append("COMET reads one reference, so only each item's first is used.")
        if _NOT_FOR_PROFIT.match(self.settings.text("model")):
            self.remarks.append("This model's licence, CC BY-NC-SA 4.0, does not allow commercial use.")

    def characters_read(self, segment: Segment) -> int:
        return sum(map(len, self._sample(segment).values()))

    def _sample(self, segment: Segment) -> dict[str, str]:
        sample = {"src": (segment.item.source or "").strip(), "mt": segment.candidate.strip()}
        return sample | {"ref": (segment.item.first_reference or "").strip()} if self.reads_reference else sample

    def count(self, segments: Sequence[Segment]) -> Counts:
        samples = {row: sample for row, sample in enumerate(map(self._sample, segments)) if sample.get("ref") != ""}
        process = comet_process.process_of(self.python, self.checkpoint, self.settings.text("precision"))
        scores = dict(zip(samples, process.scores(list(samples.values())) if samples else (), strict=True))
        rows = range(len(segments))
        notes = [
            Note(row, "Left out: there is no reference.", kind=NoteKind.LEFT_OUT) for row in rows if row not in scores
        ]
        notes += [
            Note(row, "The model scores an empty output like any other.") for row in scores if not samples[row]["mt"]
        ]
        return self.counted([100 * scores.get(row, float("nan")) for row in rows], notes)

    def explain(self, segment: Segment) -> Explanation:
        titles = {"src": "Source", "mt": "Candidate", "ref": "Reference"}
        lines = [Line(titles[name], [Token(text)]) for name, text in self._sample(segment).items()]
        remark = Remark("The model reads these texts, and predicts a person's rating. It has no parts that add up.")
        return Explanation(None, [Highlight(lines, {}), remark])


METRICS = (
    Metric(
        id="comet",
        label="COMET",
        family="COMET",
        engine=Engine.MODEL,
        summary="A model that was trained on people's ratings of translations predicts the rating of this one.",
        formula=(
            r"\text{COMET} = \frac{100}{m} \sum_{i=1}^{m} f(\text{source}_i, \text{candidate}_i, "
            r"\text{reference}_i)"
        ),
        scorer=CometScorer,
        needs=(Need.CANDIDATE, Need.QUESTION),
        quotes_output=True,
        scale=Scale("about 0 to 100"),
        options=(
            Option(
                "model",
                "Unbabel/wmt22-comet-da",
                "A Hugging Face model name, or a checkpoint's file or folder. The cometkiwi models need no reference.",
                suggestions=("Unbabel/wmt22-comet-da", "Unbabel/wmt22-cometkiwi-da"),
            ),
            Option(
                "precision",
                "float16",
                "comet-score uses float16. float32 is what the library's predict uses, and is quicker on "
                "most processors.",
                choices=("float16", "float32"),
            ),
        ),
        citation=Citation(
            "rei2020comet",
            "Rei, Ricardo and Stewart, Craig and Farinha, Ana C and Lavie, Alon",
            2020,
            "COMET: A Neural Framework for MT Evaluation",
            "EMNLP",
        ),
        caveats=(
            "Scores of different models, or of different languages, cannot be compared.",
            "An empty output, or one in the wrong language, can still score well.",
        ),
        differences=(
            "Scores are 100 times those of comet-score. In float16, a row's last bit depends on the other rows in its "
            "batch, in comet-score too, so single rows can differ by about 0.01.",
            "The tests run the real library on tiny checkpoints with seeded weights, and not on the published ones.",
        ),
    ),
)
