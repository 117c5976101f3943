"""Is retrieval or generation at fault? Sorts a RAG system's questions by the first stage that failed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorelens.metrics import Dataset, Floats, parse
from scorelens.scoring import Result, Run, Scores
from scorelens.wording import plural

MISSED, UNFAITHFUL, OFF_QUESTION, FINE, UNSCORED = OUTCOMES = (
    "Retrieval missed",
    "Retrieved, but unfaithful",
    "Faithful, but off the question",
    "Fine",
    "Not scored",
)
STRICT = " This is strict on long answers, so read the claims."
CUTOFFS = (1, 2, 3, 5, 10, 20, 50, 100)


@dataclass(frozen=True)
class Thresholds:
    """On 0-100. A stage fails below its threshold."""

    context: float = 40
    faithfulness: float = 50
    overlap: float = 70
    answer: float = 35


@dataclass(frozen=True)
class Diagnosis:
    """`outcomes` has one entry per item for each system; `rules` says how each stage was decided."""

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


def diagnose(scores: Scores, limits: Thresholds) -> Diagnosis:
    dataset = scores.dataset
    by_id = {results[0].spec.metric.id: results for results in reversed(scores.by_metric)}
    shape = (len(dataset.systems), len(dataset.items))

    def rows(metric: str) -> Floats:
        return np.array([result.rows for result in by_id[metric]]) if metric in by_id else np.full(shape, np.nan)

    judged = rows("mrr")
    best_passage = (
        np.array([r.counts.stats[:, 1] for r in by_id["context-relevance"]])
        if "context-relevance" in by_id
        else rows("")
    )
    grounding, floor = ("faithfulness", limits.faithfulness) if "faithfulness" in by_id else ("overlap", limits.overlap)
    empty = np.array([[output.contexts == () for output in outputs] for outputs in dataset.outputs.values()])
    refused = np.isnan(rows(grounding)) & np.array(
        [[o.text is not None for o in found] for found in dataset.outputs.values()]
    )
    stages = [
        np.where(np.isnan(judged), empty | (best_passage < limits.context), judged == 0),
        rows(grounding) < floor,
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
        f"Unfaithful: {grounding} is below {floor:g}.{STRICT * (grounding != 'overlap')}"
        if grounding in by_id
        else "Faithfulness is not checked.",
        f"Off the question: answer relevance is below {limits.answer:g}, or the answer claims nothing."
        if "answer-relevance" in by_id
        else "Answer relevance is not checked yet.",
    ]
    return Diagnosis(dict(zip(dataset.systems, outcomes.tolist(), strict=True)), rules, bool(retrieval))


def curves(dataset: Dataset, metric: str) -> dict[int, Sequence[Result]]:
    """A metric with a cutoff, such as p@k, at each K up to the longest ranking."""
    longest = max(len(output.ranking or ()) for outputs in dataset.outputs.values() for output in outputs)
    cutoffs = sorted({k for k in (*CUTOFFS, longest) if 0 < k <= min(longest, CUTOFFS[-1])})
    return {k: Run(dataset, parse(metric).with_options(k=k)).results() for k in cutoffs}
