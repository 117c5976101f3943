"""Checking the scores against the reference libraries, and the measures of WMT's metrics task."""

import json

import numpy as np
import pytest

import scorelens
from scorelens.analysis.judges.wmt_accuracy import tie_calibrated_accuracy
from scorelens.metrics import REGISTRY
from scorelens.teaching.examples import example
from tests.samples import SMALL_BERT, near

OVERLAP = ["bleu", "chrf", "ter", "rouge1", "rouge2", "rougeL", "rougeLsum"]


@pytest.mark.slow
@pytest.mark.parametrize("files", ["wmt22-en-de/general*", "summeval/*.jsonl"])
def test_real_data_verifies(shared, command, files):
    metrics = [word for metric in (*OVERLAP, "chrf++", "rougeS") for word in ("-m", metric)]
    sample = 30 if "wmt" in files else 1
    result = command("score", *sorted(shared.glob(files)), *metrics, "--sample", sample, "--verify", "--format", "json")
    found = json.loads(result.stdout)["verification"]
    assert (result.exit_code, len(found["metrics"]), found["unchecked"]) == (0, 8, ["ROUGE-S"])
    assert ("drops every letter outside a-z" in result.stderr) == ("wmt" in files)


@pytest.mark.parametrize("metric", OVERLAP)
def test_one_wrong_count_fails(command, monkeypatch, tmp_path, metric):
    scorer = REGISTRY[metric].scorer
    right = scorer.count

    def wrong(self, segments):
        counts = right(self, segments)
        counts.stats[-1, 2 if metric in ("bleu", "chrf") else 0] -= 1
        return counts

    example("Translation").to_frame().to_csv(tmp_path / "texts.csv", index=False)
    words = ["score", tmp_path / "texts.csv", "-m", metric, "--no-cache", "--verify"]
    assert command(*words).exit_code == 0
    monkeypatch.setattr(scorer, "count", wrong)
    result = command(*words)
    assert (result.exit_code, " differs from " in result.stderr) == (1, True)


@pytest.mark.parametrize("options", ["", ",idf=true,rescale=true"])
def test_bertscore_verifies(model, options):
    texts = {
        "candidates": ["a dog ran", "", "the sun is up"],
        "references": [["the dog ran", "dogs run"], "rain", "day"],
    }
    found = scorelens.verify(scorelens.score(metrics=f"bertscore:model={model(SMALL_BERT)}{options}", **texts))
    assert [(one.agrees, one.outputs) for one in found.metrics] == [(True, 3)]


def test_tie_calibration_finds_the_gap_that_people_do_not_see():
    # People tie the first two systems. With gaps up to 0.1 as ties, the first item has 3 of 3 and the second 1 of 1.
    metric, human = np.array([[0.5, 0.6, 0.9], [0.2, np.nan, 0.5]]), np.array([[1, 1, 2], [1, 1, 3]])
    assert tie_calibrated_accuracy(metric, human) == near((1, 0.1), 1e-9)


def test_wmts_accuracies_equal_mt_metrics_eval(shared):
    # From its pce.compute_one_minus_pce and tau_optimization with acc_23, on these rows' scores.
    # It sums in float32, which breaks up to 3 exact ties among the 78,000 permutations.
    expected = {"chrf": (0.668808, 0.48029664), "bleu": (0.669026, 0.48029664), "ter": (0.556, 0.48058747)}
    file = shared / "mqm-ted/mqm_ted_ende.tsv"
    found = scorelens.correlate(file, list(expected), ratings=file)
    for metric in found.metrics:
        by_system, by_item = (found.wmt_accuracy(metric, "mqm", level) for level in ("system", "item"))
        assert by_system["soft_accuracy"] == near(expected[metric.name][0], 5e-5)
        assert by_item["tie_accuracy"] == near(expected[metric.name][1], 1e-8)


def test_blank_references_are_a_difference_on_purpose():
    texts = {
        "candidates": ["a b c d", "e f g h"],
        "references": [["a b c d " * 3, ""], ["e f g h " * 3, "e f g h " * 3]],
    }
    (one,) = scorelens.verify(scorelens.score(metrics="bleu", cache=False, **texts)).metrics
    assert one.agrees
    assert "takes a blank line for a reference" in one.sentence


def test_error_rates_verify_and_nothing_checked_is_no_pass():
    texts = {"candidates": ["A b", "x y z", "q"], "references": [["a c", "a b d"], "x z", "..."]}
    assert scorelens.verify(scorelens.score(metrics=["wer", "cer:normalize=basic"], **texts)).agrees
    assert not scorelens.verify(scorelens.score(metrics="em", **texts)).agrees
