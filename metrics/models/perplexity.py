"""Perplexity, from a causal model or from given log-probabilities. Statistics: surprise in nats, tokens, bytes."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Engine, Metric, Need, Option, Scale
from ..core.explanation import Explanation, Formula, Highlight, Line, Remark, Table, Token
from ..core.scorer import Counts, Details, Floats, Note, Scorer, ratio
from . import neural

_FULL_SHADE_BITS = 16


class SurpriseScorer(Scorer):
    width = 3
    unscaled = ("tokens", "bits_per_byte")

    @abstractmethod
    def surprises(self, segment: Segment) -> list[tuple[str, float]]:
        """Each token, and minus its natural log-probability."""

    def count(self, segments: Sequence[Segment]) -> Counts:
        stats = np.full((len(segments), 3), np.nan)
        notes = []
        for row, segment in enumerate(segments):
            if tokens := self.surprises(segment):
                stats[row] = math.fsum(nats for _, nats in tokens), len(tokens), len(segment.candidate.encode())
            else:
                notes.append(Note(row, "n/a: there is no token to predict."))
        return Counts(stats, notes)

    def aggregate(self, totals: Floats) -> Floats:
        if self.settings.get("measure") == "bits-per-byte":
            return ratio(totals[..., 0] / math.log(2), totals[..., 2], np.nan)
        return np.asarray(np.exp(ratio(totals[..., 0], totals[..., 1]).clip(max=700)))

    def details(self, totals: Floats) -> Details:
        nats, tokens, size = totals.tolist()
        return {"tokens": tokens, "bits_per_byte": nats / math.log(2) / size if size else None}

    def explain(self, segment: Segment) -> Explanation:
        surprises = self.surprises(segment)
        nats, size = math.fsum(n for _, n in surprises), len(segment.candidate.encode())
        bits = [(word, n / math.log(2)) for word, n in surprises]
        tokens = [Token(word, tag=f"{b:.0f}", shade=min(b / _FULL_SHADE_BITS, 1)) for word, b in bits]
        table = Table(
            "Every token", ("Token", "Probability", "Bits"), [(w, f"{2**-b:.3g}", b) for w, b in bits], folded=True
        )
        formulas = [
            rf"\text{{Perplexity}} = e^{{{nats:.2f} / {len(bits)}}} = {math.exp(min(nats / len(bits), 700)):.2f}"
        ]
        if size:
            formulas.append(
                rf"\text{{Bits per byte}} = \frac{{{nats / math.log(2):.1f}}}{{{size}}} = "
                rf"{nats / math.log(2) / size:.3f}"
            )
        remark = Remark(
            "A stronger tint is more surprising. The small number is the surprise in bits: "
            "each bit halves the probability."
        )
        score = float(self.aggregate(np.array([nats, len(bits), size])))
        return Explanation(
            score, [Highlight([Line("Candidate", tokens)], {}), remark], [*map(Formula, formulas), table]
        )


class GivenScorer(SurpriseScorer):
    also_reads = ("text",)  # for bits per byte

    def surprises(self, segment: Segment) -> list[tuple[str, float]]:
        logprobs = segment.output.logprobs or ()
        words = segment.candidate.split()
        names = words if len(words) == len(logprobs) else [f"token {k + 1}" for k in range(len(logprobs))]
        return [(name, abs(logprob)) for name, logprob in zip(names, logprobs, strict=True)]


class ModelScorer(SurpriseScorer):
    libraries = neural.LIBRARIES

    def prepare(self, dataset: Dataset) -> None:
        self.model = neural.pin_model(self, dataset)

    def surprises(self, segment: Segment) -> list[tuple[str, float]]:
        """Each token is scored once. Past the first window, it sees at least half a window before it."""
        import torch

        neural.require_causal(self.model)
        tokenizer, network = neural.tokenizer(self.model), neural.network(self.model, "AutoModelForCausalLM")
        start = next((t for t in (tokenizer.bos_token_id, tokenizer.eos_token_id) if t is not None), None)
        ids = ([] if start is None else [start]) + tokenizer.encode(
            segment.candidate, add_special_tokens=False, verbose=False
        )
        window = max(2, min(self.settings.whole("window"), neural.token_limit(tokenizer, network)))
        nats: list[float] = []
        while len(nats) < len(ids) - 1:
            first = len(nats) + 1
            begin = max(0, first - window // 2)
            span = torch.tensor(ids[begin : begin + window], device=neural.device())
            with torch.no_grad():
                logits = network(span[None]).logits[0, first - begin - 1 : -1]
            nats += torch.nn.functional.cross_entropy(logits, span[first - begin :], reduction="none").tolist()
        return [(tokenizer.decode([token]).strip() or "␣", n) for token, n in zip(ids[1:], nats, strict=True)]


_perplexity = partial(
    Metric,
    family="Perplexity",
    formula=r"\text{PPL} = \exp\left(-\frac{1}{T} \sum_{t=1}^{T} \ln p(x_t \mid x_{<t})\right)",
    scale=Scale("1 upwards", higher_is_better=False, percent=False),
    citation=Citation(
        "jelinek1977perplexity",
        "Jelinek, Fred and Mercer, Robert L. and Bahl, Lalit R. and Baker, James K.",
        1977,
        "Perplexity: a measure of the difficulty of speech recognition tasks",
        "Journal of the Acoustical Society of America",
    ),
    caveats=(
        "There is no universal good or bad value: it depends on the model, its tokeniser and the text.",
        "Across tokenisers, compare bits per byte.",
        "Repetitive and false text can be very predictable.",
    ),
    differences=(
        "The corpus value is weighted by tokens. A start token is prepended, so the first token is scored too.",
    ),
)

METRICS = (
    _perplexity(
        id="perplexity",
        label="Perplexity",
        summary="How surprised a language model is by the text, as a number of equally likely choices per token.",
        scorer=ModelScorer,
        needs=(Need.CANDIDATE,),
        engine=Engine.MODEL,
        options=(
            Option(
                "model", "gpt2", "A causal model's Hugging Face name or folder.", suggestions=("gpt2", "distilgpt2")
            ),
            Option("measure", "perplexity", "Which number is the score.", choices=("perplexity", "bits-per-byte")),
            Option("window", 1024, "The most tokens read at once; it slides by half.", bounds=(2, 131072)),
        ),
        variants={"Bits per byte": {"measure": "bits-per-byte"}, "Perplexity (distilgpt2)": {"model": "distilgpt2"}},
    ),
    _perplexity(
        id="given-perplexity",
        label="Perplexity (given)",
        headline=True,
        summary="Perplexity from the token probabilities that came with the outputs.",
        scorer=GivenScorer,
        needs=(Need.LOGPROBS,),
    ),
)
