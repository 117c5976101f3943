"""How well NLI and word overlap tell faithful answers from others, on BEGIN and RAGTruth.

Arguments are METRIC strings; without any, the two defaults are measured.
"""

import csv
import json
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import stats

import scorelens
from scorelens.analysis.diagnosis import Thresholds, unfaithful
from scorelens.metrics import Floats, Item, Output, Segment, hub, parse

from .common import DATA, show

SETTINGS = ["overlap", "faithfulness"]
AGGREGATES: dict[str, Any] = {"min": np.min, "mean": np.mean, "product": np.prod}


def _labelled() -> dict[str, list[tuple[Segment, bool]]]:
    begin = csv.DictReader(
        (DATA / "begin/begin_dev_wow.tsv").read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    ragtruth = map(json.loads, (DATA / "ragtruth/qa-dev.jsonl").read_text().splitlines())
    return {
        "BEGIN": [
            (
                Segment(Item(r["knowledge"]), Output(r["response"], (r["knowledge"],))),
                r["begin_label"].startswith("Fully"),
            )
            for r in begin
        ],
        "RAGTruth": [
            (Segment(Item(str(r["id"])), Output(r["answer"], tuple(r["contexts"]))), not r["hallucinated"])
            for r in ragtruth
        ],
    }


def _auc(scores: Floats, faithful: Any) -> float:
    return float(stats.mannwhitneyu(scores[faithful], scores[~faithful]).statistic / faithful.sum() / (~faithful).sum())


def _quality(scores: Floats, passed: Any, labelled: list[tuple[Segment, bool]]) -> tuple[str, str, int]:
    """AUC with its interval from resampling questions; balanced accuracy, with the shares of faithful answers that
    pass and of others that fail; and the answers that are n/a and left out."""
    keep = ~np.isnan(scores)
    scores, faithful = scores[keep], np.array([label for _, label in labelled])[keep]
    questions = np.unique([segment.item.id for segment, _ in labelled], return_inverse=True)[1][keep]
    groups, generator = [np.flatnonzero(questions == q) for q in np.unique(questions)], np.random.default_rng(0)
    draws = (
        np.concatenate([groups[k] for k in generator.integers(len(groups), size=len(groups))]) for _ in range(1000)
    )
    low, high = np.percentile([_auc(scores[rows], faithful[rows]) for rows in draws], [2.5, 97.5])
    kept, caught = passed[keep][faithful].mean(), (~passed[keep][~faithful]).mean()
    balanced = f"{(kept + caught) / 2:.2f} ({kept:.2f}, {caught:.2f})"
    return f"{_auc(scores, faithful):.3f} ({low:.2f} to {high:.2f})", balanced, int((~keep).sum())


def _rows(setting: str, name: str, labelled: list[tuple[Segment, bool]]) -> Iterator[tuple[object, ...]]:
    spec, dataset, segments = parse(setting), scorelens.load(candidates=["a"]), [segment for segment, _ in labelled]
    for model in spec.models(dataset):
        hub.fetch(model)
    scorer: Any = spec.prepare(dataset)
    scorer.count(segments[:1])
    started = time.perf_counter()
    if spec.metric.id == "overlap":
        found = {"": scorer.count(segments).stats[:, 0]}
        passed = {"": found[""] >= Thresholds().overlap}
    else:  # the claims are checked once, for all the ways of aggregating
        claims = [
            each for start in range(0, len(segments), 16) for each in scorer.findings(segments[start : start + 16])
        ]
        found = {
            how: np.array([100 * f([c.support for c in each]) if each else np.nan for each in claims])
            for how, f in AGGREGATES.items()
        }
        supported = np.array([sum(c.verdict == "match" for c in each) for each in claims])
        passed = {how: ~unfaithful(scores, supported, Thresholds()) for how, scores in found.items()}
    each_answer = (time.perf_counter() - started) / len(segments)
    for how, scores in found.items():
        yield name, setting, how, *_quality(scores, passed[how], labelled), each_answer


def main() -> None:
    for setting in sys.argv[1:] or SETTINGS:
        rows = [row for name, labelled in _labelled().items() for row in _rows(setting, name, labelled)]
        show(["Set", "Metric", "Aggregate", "ROC AUC", "Balanced accuracy", "n/a", "s an answer"], rows)


if __name__ == "__main__":
    main()
