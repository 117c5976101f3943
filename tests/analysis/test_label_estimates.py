"""RAGTruth's human labels are replayed as a reviewer's, beside a mock judge whose errors are known."""

import json

import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens.ratings import Ratings
from scorelens.studies import label_list
from scorelens.workspace import reviews
from tests.reviewing import Reviewer
from tests.samples import near

pytestmark = pytest.mark.shared
FINDS, FALSE_ALARMS, SAMPLE, TRIALS = 0.8, 0.15, 60, 1000


@pytest.fixture
def truth(shared):
    lines = (shared / "ragtruth/qa-dev.jsonl").read_text(encoding="utf-8").splitlines()
    return np.array([bool(json.loads(line)["hallucinated"]) for line in lines])


def judged(truth, generator, examples=()):
    """The judge is always right about the outputs that it has as examples."""
    says_yes = generator.random(len(truth)) < np.where(truth, FINDS, FALSE_ALARMS)
    says_yes[list(examples)] = truth[list(examples)]
    return [
        {"id": k, "system": "a", "output": f"answer {k}", "judged errors": int(yes)} for k, yes in enumerate(says_yes)
    ]


def as_ratings(truth, sample):
    frame = pd.DataFrame({"item": list(map(str, sample)), "value": truth[sample].astype(float)})
    frame = frame.assign(system="a", output=frame["item"], rater="replayed", dimension="invents")
    return Ratings(frame, {"invents": (0.0, 1.0)}, kinds={"invents": "labels"}, lower_is_better=frozenset(["invents"]))


def estimate(log, ratings, **options):
    found = scorelens.estimate(log, "column:name=judged errors", ratings=ratings, cache=False, **options)
    return found.estimations[0].systems[0]


def test_a_review_gives_the_estimate_that_is_simulated_below(truth, workspace):
    log = judged(truth, np.random.default_rng(0))
    reviewer = Reviewer(workspace, log)
    reviewer.change(label_list.add, name="invents")
    sample = list(map(int, reviewer.draw(SAMPLE)))
    for item in sample:
        reviewer.review(str(item), *(["invents"] if truth[item] else []))
    ours = estimate("saved:log", "study:log review", workspace=workspace)
    assert ours.estimate.span == near(estimate(log, as_ratings(truth, sample)).estimate.span, 1e-12)


@pytest.mark.slow
def test_intervals_cover_the_true_rate(truth):
    dataset = scorelens.load(judged(truth, np.random.default_rng(0)))
    covered, widths = np.zeros(2), np.zeros(2)
    for seed in range(TRIALS):
        sample = list(map(int, reviews.drawn(dataset, seed, (), SAMPLE)))
        examples = [item for wanted in (True, False) for item in [k for k in sample if truth[k] == wanted][:2]]
        score = estimate(judged(truth, np.random.default_rng(seed), examples), as_ratings(truth, sample))
        for k, (low, high) in enumerate((score.estimate.span, score.alone.span)):
            covered[k] += low <= truth.mean() <= high
            widths[k] += high - low
    print(f"With the judge, and alone: coverage {covered / TRIALS}, width {widths / TRIALS}")
    assert covered.min() >= 0.93 * TRIALS
    assert widths[0] < widths[1]
