"""The batched path that every model metric shares, on whichever device there is."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from scorelens.metrics import UnavailableError, hub
from scorelens.metrics.models import batches, neural
from tests.samples import SMALL_BERT, SMALL_GPT, near, result

TEXTS = [" ".join(["the", "old", "ferry", "left", "port", "late", "again"] * 4)[: 60 + 3 * k] for k in range(20)]


def allocating(most, tried):
    import torch

    def work(batch):
        tried.append(len(batch))
        torch.empty(2**58 if len(batch) > most else 1, device=batches.device())
        return [-position for position in batch]

    return work


@pytest.mark.slow
def test_out_of_memory_halves_the_batch():
    assert batches.in_batches([10] * 12, allocating(3, tried := []), tokens=1000) == [-k for k in range(12)]
    assert tried == [12, 6, 3, 3, 3, 3]
    with pytest.raises(UnavailableError, match="out of memory on one text of 10 tokens"):
        batches.in_batches([10] * 12, allocating(0, []), tokens=1000)


@pytest.mark.slow
def test_a_model_that_does_not_fit_on_the_device_says_so():
    too_large = SimpleNamespace(to=lambda device: allocating(0, [])([1]))
    with pytest.raises(UnavailableError, match=r'"huge" cannot be used.*does not fit.*precision=bfloat16'):
        neural.on_device(too_large, neural.Model("huge"))


@pytest.mark.parametrize("idf", [False, True])
def test_padded_batches_equal_bert_score(model, idf):
    from bert_score import score

    references = [f"{text[3 * number :]} {number}" for number, text in enumerate(TEXTS[::-1])]
    folder = hub.require(model(SMALL_BERT))
    expected = score(TEXTS, references, model_type=str(folder), num_layers=5, idf=idf, nthreads=0)
    found = result(f"bertscore:model={SMALL_BERT},idf={idf}", TEXTS, references)
    for part, theirs in zip(("precision", "recall", "f"), expected, strict=True):
        assert found.part(part) == near((100 * theirs).tolist(), 1e-3)


def test_perplexity_is_the_same_in_a_batch_as_alone(model):
    metric = f"perplexity:model={model(SMALL_GPT)},window=16"
    alone = [result(metric, text).score for text in TEXTS[::6]]
    assert result(metric, TEXTS).rows[::6] == pytest.approx(alone, rel=1e-4)


def test_lower_precision_is_named_in_the_signature(model):
    metric = f"bertscore:model={model(SMALL_BERT)}"
    usual, lower = (result(metric + more, "a dog ran", "the cat ran") for more in ("", ",precision=bfloat16"))
    assert ("precision" in usual.signature, "precision:bfloat16" in lower.signature) == (False, True)
    assert 0 < abs(usual.score - lower.score) < 1


@pytest.mark.slow
def test_without_torch_model_metrics_say_why_and_the_others_work():
    script = """
import sys
sys.modules.update(torch=None, transformers=None, bert_score=None, ir_measures=None)
import scorelens
rows = [{"candidate": "a dog", "reference": "a dog", "context": "a dog", "ranking": "x", "relevant": "x"}]
print({result.metric for result in scorelens.score(rows).results})
scorelens.score(rows, "bertscore")
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert all(name in ran.stdout for name in ("bleu", "meteor", "mrr", "overlap"))
    assert ran.stderr.endswith(f"{hub.NO_TORCH}\n")
