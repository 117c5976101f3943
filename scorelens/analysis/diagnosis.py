"""Is retrieval or generation at fault? Sorts a RAG system's questions by the first stage that failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from scorelens.metrics import Dataset, Floats, Spec, memoized, parse
from scorelens.scoring import Result, Run, Scores
from scorelens.wording import plural

if TYPE_CHECKING:
    import pandas as pd

MISSED, UNFAITHFUL, OFF_QUESTION, FINE, UNSCORED = OUTCOMES = (
    "Retrieval missed",
    "Retrieved, but unfaithful",
    "Faithful, but off the question",
    "Fine",
    "Not scored",
)
STAGES = ("mrr", "context-relevance", "overlap", "faithfulness", "answer-relevance")
CUTOFFS = (1, 2, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Thresholds:
    """On 0-100. A stage fails below its threshold.

    That of faithfulness is low because nearly every long answer has one claim that an NLI model doubts; see
    docs/performance.md.
    """

    context: float = 40
    faithfulness: float = 0.2
    overlap: float = 70
    answer: float = 35


@dataclass(frozen=True)
class Diagnosis:
    """`outcomes` has one entry per item for each system; `rules` says how each stage was decided."""

    scores: Scores
    outcomes: dict[str, list[str]]
    rules: list[str]
    retrieval_checked: bool

    @property
    def sentence(self) -> str:
        found = [outcome for outcomes in self.outcomes.values() for outcome in outcomes if outcome != UNSCORED]
        missed, wrong = found.count(MISSED), found.count(UNFAITHFUL) + found.count(OFF_QUESTION)
        if not self.retrieval_checked and not missed:
            return f"Generation failed for {wrong:,} of {plural(len(found), 'answer')}. Retrieval is not checked yet."
        if not missed + wrong:
            return f"No fault was found in {len(found):,} answers."
        lead = (
            "Retrieval and generation fail equally often"
            if missed == wrong
            else f"{'Retrieval' if missed > wrong else 'Generation'} is at fault more often"
        )
        return (
            f"{lead}: of {len(found):,} answers, retrieval missed for {missed:,} and generation failed for {wrong:,}."
        )

    def to_dict(self) -> dict[str, Any]:
        """As the command's JSON."""
        counts = [
            {"system": system, "outcome": outcome, "n": found.count(outcome)}
            for system, found in self.outcomes.items()
            for outcome in OUTCOMES
        ]
        dataset = self.scores.dataset
        about = {"sentence": self.sentence, "rules": self.rules, "notes": dataset.all_notes}
        return {"outcomes": counts} | about | dataset.about_sample

    def to_frame(self) -> "pd.DataFrame":
        """A row per system and outcome."""
        import pandas as pd

        return pd.DataFrame(self.to_dict()["outcomes"]).assign(**self.scores.dataset.about_sample)

    def rows_frame(self) -> "pd.DataFrame":
        """A row per system and item, with its scores and outcome."""
        return self.scores.rows_frame().assign(outcome=[one for found in self.outcomes.values() for one in found])


def is_rag(dataset: Dataset) -> bool:
    return "contexts" in dataset.given or "ranking" in dataset.given


def stages_beyond(specs: Sequence[Spec], dataset: Dataset) -> list[Spec]:
    """A metric for each stage that the Dataset allows and `specs` do not cover."""
    covered = {spec.metric.id for spec in specs}
    return [spec for spec in map(parse, STAGES) if spec.metric.id not in covered and not spec.metric.lacks(dataset)]


def unfaithful(scores: Floats, supported_claims: Floats, limits: Thresholds) -> NDArray[np.bool_]:
    return np.asarray((scores < limits.faithfulness) | (supported_claims == 0))


def diagnose(scores: Scores, limits: Thresholds) -> Diagnosis:
    dataset = scores.dataset
    by_id = {results[0].spec.metric.id: results for results in reversed(scores.by_metric)}
    shape = (len(dataset.systems), len(dataset.items))

    def rows(metric: str) -> Floats:
        return np.array([result.rows for result in by_id[metric]]) if metric in by_id else np.full(shape, np.nan)

    def part(metric: str, name: str) -> Floats:
        return np.array([result.part(name) for result in by_id[metric]]) if metric in by_id else rows(metric)

    judged, best_passage = rows("mrr"), part("context-relevance", "best")
    if "faithfulness" in by_id:
        grounding = "faithfulness"
        failed = unfaithful(rows(grounding), part(grounding, "supported_claims"), limits)
        test = (
            f"no claim is supported, or faithfulness is below {limits.faithfulness:g}. Many long answers fail this "
            "wrongly, so read the claims"
        )
    else:
        grounding, failed, test = "overlap", rows("overlap") < limits.overlap, f"overlap is below {limits.overlap:g}"
    empty = np.array([[output.contexts == () for output in outputs] for outputs in dataset.outputs.values()])
    refused = np.isnan(rows(grounding)) & np.array(
        [[o.text is not None for o in found] for found in dataset.outputs.values()]
    )
    stages = [
        np.where(np.isnan(judged), empty | (best_passage < limits.context), judged == 0),
        failed,
        (rows("answer-relevance") < limits.answer) | (refused & (grounding in by_id)),
        ~np.isnan(rows(grounding)) | (judged > 0),
    ]
    outcomes = np.select(stages, OUTCOMES[:4], UNSCORED)
    retrieval = ["no relevant id was retrieved"] * ("mrr" in by_id)
    retrieval += [f"no passage has a relevance of {limits.context:g} (for questions with no relevant ids)"] * (
        "context-relevance" in by_id
    )
    rules = [
        f"{MISSED}: "
        f"{', or '.join(retrieval) or 'nothing was retrieved; relevant ids or context relevance would tell more'}.",
        f"Unfaithful: {test}." if grounding in by_id else "Faithfulness is not checked.",
        f"Off the question: answer relevance is below {limits.answer:g}, or the answer claims nothing."
        if "answer-relevance" in by_id
        else "Answer relevance is not checked yet.",
    ]
    return Diagnosis(scores, dict(zip(dataset.systems, outcomes.tolist(), strict=True)), rules, bool(retrieval))


@memoized(3)
def curves(dataset: Dataset, metric: str) -> dict[int, Sequence[Result]]:
    """A metric with a cutoff, such as p@k, at each K up to the longest ranking."""
    longest = max(len(output.ranking or ()) for outputs in dataset.outputs.values() for output in outputs)
    cutoffs = sorted({k for k in (*CUTOFFS, longest) if 0 < k <= min(longest, CUTOFFS[-1])})
    return {k: Run(dataset, parse(metric).with_options(k=k)).results() for k in cutoffs}
