"""Small made-up evaluations. Their texts and outputs were written for Scorelens; no real system produced them."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scorelens import api
from scorelens.metrics import STANDARD_RUBRIC, Dataset

if TYPE_CHECKING:
    from scorelens.ratings import Ratings

EXAMPLES = {
    "Translation": "translation.tsv",
    "Summarisation": "summarisation.tsv",
    "Question answering": "questions.tsv",
    "RAG": "rag.jsonl",
    "Agent": "agent.jsonl",
}


def path(name: str) -> Path:
    return Path(__file__).with_name(EXAMPLES[name])


@cache
def example(name: str) -> Dataset:
    return api.load(path(name))


@cache
def simulated_ratings() -> "Ratings":
    """Four simulated raters of the translation example: chrF plus seeded noise, with one of them harsh."""
    import pandas as pd

    from scorelens.ratings import COLUMNS, Ratings

    dataset, generator = example("Translation"), np.random.default_rng(7)
    rows = []
    for result in api.score(dataset, "chrf", cache=False).results:
        for item, score in zip(dataset.items, result.rows, strict=True):
            for number, dimension in enumerate(STANDARD_RUBRIC):
                quality = 0.3 + score / 20 + generator.normal(0, 0.45)
                for rater, bias in enumerate((0.2, 0.1, 0.3, -0.6), 1):
                    value = np.clip(round(quality + bias + generator.normal(0, 0.25 + 0.1 * number)), 1, 5)
                    rows.append(
                        (
                            item.id,
                            result.system,
                            f"{item.id} {result.system}",
                            f"simulated {rater}",
                            dimension.name,
                            float(value),
                        )
                    )
    scales = {dimension.name: (1.0, 2.0, 3.0, 4.0, 5.0) for dimension in STANDARD_RUBRIC}
    return Ratings(pd.DataFrame(rows, columns=list(COLUMNS)), scales, simulated=True)
