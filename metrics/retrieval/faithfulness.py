"""Faithfulness by natural language inference (NLI): is each claim of an answer entailed by its context?"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.dataset import Dataset, Segment
from ..core.declaration import Citation, Engine, Metric, Need, Option
from ..core.errors import UnavailableError
from ..core.explanation import Explanation, Formula, Highlight, Line, Mark, Remark, Token
from ..core.scorer import Counts, MeanScorer, Note
from ..core.text import words
from ..models import neural
from .claims import claims, windows
from .overlap import NO_CONTEXT, is_grounded

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-small"
AGGREGATES = {"mean": np.mean, "min": np.min, "product": np.prod}
_VERDICTS = {Mark.MATCH: "supported", Mark.MISS: "contradicted", Mark.PARTIAL: "not found"}
_KEY = "The weakest claim comes first. The small number is the model's probability that the evidence supports it."


class Finding(NamedTuple):
    claim: str
    support: float
    verdict: Mark
    evidence: str


def _closest(claim: str, passages: Sequence[str], limit: int) -> list[str]:
    """The windows that share most words with the claim; all of them if `limit` is 0."""
    used = set(words(claim))
    return sorted(passages, key=lambda passage: -len(used.intersection(words(passage))))[: limit or None]


def _label_columns(config: Any, model: str) -> tuple[int, list[int]]:
    labels = {int(column): label.lower() for column, label in config.id2label.items()}
    entailed = [column for column, label in labels.items() if label.startswith("entail")]
    if not entailed:
        raise UnavailableError(f'"{model}" is not an NLI model: its config has no entailment label.')
    return entailed[0], [column for column, label in labels.items() if label.startswith("contra")]


class FaithfulnessScorer(MeanScorer):
    libraries = (*neural.LIBRARIES, "sentencex")
    parts = ("score", "supported_claims", "claims")
    unscaled = ("supported_claims", "claims")

    def prepare(self, dataset: Dataset) -> None:
        self.model = neural.pin_model(self, dataset)

    def characters_read(self, segment: Segment) -> int:
        context = sum(map(len, segment.contexts))
        read = min(context, 6 * self.settings.whole("window") * self.settings.whole("evidence") or context)
        return 2 * (1 + len(segment.candidate) // 120) * (120 + read)

    def _infer(self, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], tuple[float, float]]:
        """P(entailment) and P(contradiction) for each evidence and claim. Evidence that is too long for the
        model is read in overlapping parts, and a claim of more than half its limit is cut."""
        tokenizer = neural.tokenizer(self.model)
        network = neural.network(self.model, "AutoModelForSequenceClassification")
        entailed, contradicted = _label_columns(network.config, self.model)
        limit = neural.token_limit(tokenizer, network)
        inputs, owners = [], []
        for pair in pairs:
            evidence, claim = pair
            if len(ids := tokenizer.encode(claim, add_special_tokens=False, verbose=False)) > limit // 2:
                claim = tokenizer.decode(ids[: limit // 2])
            parts = tokenizer(
                evidence,
                claim,
                truncation="only_first",
                max_length=limit,
                stride=limit // 8,
                return_overflowing_tokens=True,
            )
            for k in range(len(parts["input_ids"])):
                inputs.append({name: parts[name][k] for name in tokenizer.model_input_names})
                owners.append(pair)
        found: dict[tuple[str, str], tuple[float, float]] = {}
        for pair, logits in zip(owners, neural.forward(network, inputs), strict=True):
            p = logits.softmax(0)
            found[pair] = max(found.get(pair, (0.0, 0.0)), (float(p[entailed]), float(p[contradicted].sum())))
        return found

    def findings(self, segments: Sequence[Segment]) -> list[list[Finding]]:
        size, limit = self.settings.whole("window"), self.settings.whole("evidence")
        plans = []
        for segment in segments:
            passages = windows(segment.contexts, size)
            plans.append([(claim, _closest(claim, passages, limit)) for claim in claims(segment.candidate)])
        pairs = list(dict.fromkeys((p, claim) for plan in plans for claim, passages in plan for p in passages))
        inferred = self._infer(pairs) if pairs else {}

        def find(claim: str, passages: list[str]) -> Finding:
            if not passages:
                return Finding(claim, 0.0, Mark.PARTIAL, "")
            best = max(passages, key=lambda passage: inferred[passage, claim])
            support = inferred[best, claim][0]
            if support >= 0.5:
                return Finding(claim, support, Mark.MATCH, best)
            # NLI models often call unrelated text a contradiction, so only the closest window may contradict.
            against = inferred[passages[0], claim][1] >= 0.5
            return Finding(claim, support, Mark.MISS if against else Mark.PARTIAL, passages[0])

        return [[find(*step) for step in plan] for plan in plans]

    def _score(self, findings: Sequence[Finding]) -> float:
        combine: Any = AGGREGATES[self.settings.text("aggregate")]
        return 100 * float(combine([finding.support for finding in findings])) if findings else np.nan

    def count(self, segments: Sequence[Segment]) -> Counts:
        values, notes = [], []
        for row, (segment, findings) in enumerate(zip(segments, self.findings(segments), strict=True)):
            values.append((self._score(findings), sum(f.verdict == Mark.MATCH for f in findings), len(findings)))
            if not findings:
                notes.append(Note(row, "n/a: the answer makes no claim; it may be a refusal."))
            elif not segment.contexts:
                notes.append(Note(row, NO_CONTEXT))
            elif any(len(finding.claim) > 1200 for finding in findings):
                notes.append(Note(row, "A sentence is so long that the model may have read only its beginning."))
        return self.counted(values, notes)

    def explain(self, segment: Segment) -> Explanation:
        (findings,) = self.findings([segment])
        weakest_first = sorted(enumerate(findings, 1), key=lambda numbered: numbered[1].support)
        lines = [
            Line(
                f"Claim {number}: {_VERDICTS[verdict]}",
                [Token(claim, verdict, f"{support:.2f}")],
                f"Best evidence: {evidence or '(there is no context)'}",
            )
            for number, (claim, support, verdict, evidence) in weakest_first
        ]
        score = self._score(findings)
        supports = ", ".join(f"{f.support:.4f}" for _, f in weakest_first[:4]) + r", \dots" * (len(findings) > 4)
        supported = sum(finding.verdict == Mark.MATCH for finding in findings)
        formulas = [
            rf"\text{{{supported} of {len(findings)} claims supported}}",
            rf"100 \cdot \operatorname{{{self.settings['aggregate']}}}({supports}) = {score:.2f}",
        ]
        return Explanation(score, [Highlight(lines, _VERDICTS)], [*map(Formula, formulas), Remark(_KEY)])


METRICS = (
    Metric(
        id="faithfulness",
        label="Faithfulness",
        family="Faithfulness",
        headline=True,
        engine=Engine.MODEL,
        summary="How likely it is, by an inference model, that the context supports the answer's weakest claim.",
        formula=r"\text{faithfulness} = \min_\text{claims} \; \max_\text{windows} \; p(\text{window entails claim})",
        scorer=FaithfulnessScorer,
        needs=(Need.CANDIDATE, Need.CONTEXTS),
        options=(
            Option(
                "model",
                DEFAULT_MODEL,
                "An NLI model's Hugging Face name or folder.",
                suggestions=(DEFAULT_MODEL, "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "facebook/bart-large-mnli"),
            ),
            Option("aggregate", "min", "How the claims' probabilities become one score.", choices=tuple(AGGREGATES)),
            Option("window", 120, "Words of context read at once.", bounds=(10, 400)),
            Option(
                "evidence",
                1,
                "How many of the windows closest in wording are read for a claim; 0 reads all.",
                bounds=(0, 1000),
            ),
        ),
        citation=Citation(
            "laban2022summac",
            "Laban, Philippe and Schnabel, Tobias and Bennett, Paul N. and Hearst, Marti A.",
            2022,
            "SummaC: Re-Visiting NLI-based Models for Inconsistency Detection in Summarization",
            "TACL",
        ),
        caveats=(
            "The default model and the rules for lead-ins and refusals are English.",
            "A claim that rests on two distant passages may be marked as not found.",
            "By default the model reads the window closest in wording to each claim; evidence=0 reads them all.",
            "Faithful is not true: the context itself may be wrong.",
        ),
        suits=is_grounded,
    ),
)
