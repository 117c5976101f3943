import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.meteor_score import meteor_score
from sacrebleu import sentence_bleu

import scorelens
from scorelens.metrics import NO_WORDNET, wordnet
from tests import samples
from tests.samples import explained, near, result, row


@pytest.fixture(scope="module")
def real_wordnet():
    if wordnet.locate() is None:
        pytest.skip("WordNet is not installed")
    return wordnet._reader()


ENGLISH = st.lists(
    st.sampled_from(["the", "big", "large", "car", "cars", "auto", "walks", "walked", "kid", "child"]),
    min_size=1,
    max_size=9,
)


@given(words=ENGLISH, references=st.lists(ENGLISH, min_size=1, max_size=3))
def test_meteor_equals_nltk(real_wordnet, words, references):
    expected = meteor_score(references, words, wordnet=real_wordnet)
    assert row("meteor", " ".join(words), list(map(" ".join, references))) == near(100 * expected, 1e-9)


def test_meteor_matches_synonyms_only_with_wordnet(real_wordnet, monkeypatch):
    assert row("meteor", "a kid", "a child") == 93.75  # one chunk of two: 1 - 0.5 * (1/2)^3
    monkeypatch.setattr(wordnet, "locate", lambda: None)
    found = result("meteor", "a kid", "a child")
    assert (found.score, found.notes) == (25, [NO_WORDNET])  # F 0.5, penalty 0.5
    assert "synonyms:none" in found.signature


def test_meteor_shows_why_a_copy_is_not_100():
    found = result("meteor", "she paints walls", "she paints walls")
    assert found.score == near(98.15)
    assert any("Fragmentation" in getattr(block, "latex", "") for block in explained(found).working)
    assert "NLTK's variant" in found.spec.metric.summary


def test_squad(shared):
    scores = scorelens.score(sorted((shared / "squad").iterdir()), ["em", "f1"])
    assert [r.score for r in scores.results] == near([86.206, 92.196, 40.142, 50.982], 0.0006)
    assert "missing an output for 13 ids" in " ".join(scores.dataset.notes)


@pytest.mark.parametrize(
    ("text", "reference", "f1"), [("A", "A", 100), ("the", "A", 0), ("red red red", "red", 50), ("+", "-", 0)]
)
def test_an_answer_is_never_normalised_away(text, reference, f1):
    assert row("f1", text, reference) == f1


def test_labels():
    given, right = ["ham", "Ham ", "ham", "spam", "eggs"], ["ham", "ham", "spam", "spam", "spam"]
    assert result("accuracy", given, right).score == 60
    assert result("macro-f1", given, right).score == near(65)  # ham 2*2/(3+2), spam 2*1/(1+3)


def test_diversity_is_over_the_corpus():
    assert result("distinct", ["thanks a lot"] * 3).score == near(33.33)
    alone = result("self-bleu", ["thanks a lot"])
    assert alone.score is None
    assert "at least two" in alone.notes[0]


@given(st.lists(samples.sentence, min_size=2, max_size=6))
def test_self_bleu_equals_bleu_against_the_other_outputs(texts):
    expected = [sentence_bleu(text, texts[:k] + texts[k + 1 :]).score for k, text in enumerate(texts)]
    assert result("self-bleu:tokenize=13a", texts).rows == near(expected, 1e-9)


def test_length():
    assert result("length", ["a b c", "我们"]).score == 2.5
    assert result("length-ratio", ["a b c", "a"], [["a", "a b c"], ["a b c d e f"]]).score == 0.5  # 4 / (2 + 6)


@pytest.mark.parametrize(("column", "value"), [("probabilities", float), ("logprobs", math.log)])
def test_perplexity_is_weighted_by_tokens(column, value):
    (found,) = scorelens.score([{column: [value(1 / 2)] * 9}, {column: [value(1 / 32)]}], "given-perplexity").results
    assert (found.score, found.rows.tolist()) == (near(2.64), near([2, 32]))


def test_a_numeric_column_is_a_metric():
    data = [{"candidate": "a", "COMET": 0.5}, {"candidate": "b", "COMET": None}, {"candidate": "c", "COMET": "0,75"}]
    found = scorelens.score(data).results[-1]
    assert (found.metric, found.score, found.n) == ("column:name=COMET", 0.625, 2)
