"""What each lesson and each round of the ready class says of its example, held against the example's scores."""

import re

import pytest

import scorelens
from scorelens.metrics import PRESETS, Prompt, explanation, parse
from scorelens.teaching.examples import simulated_ratings
from scorelens.teaching.material import LESSONS, READY_CLASS
from scorelens.teaching.playground import PlaygroundState


class Example:
    """`example["bleu"]` is each candidate's score."""

    def __init__(self, dataset):
        self.dataset = dataset

    def results(self, metric):
        return scorelens.score(self.dataset, metric, cache=False).results

    def __getitem__(self, metric):
        return [r.rows[0] if len(self.dataset.items) == 1 else r.score for r in self.results(metric)]

    def prefers(self, name, *metrics):
        return all(scores.index(max(scores)) == "ABC".index(name) for scores in map(self.__getitem__, metrics))

    def rows(self, metric, name, title):
        """A table of the breakdown."""
        found = self.results(metric)[0].scorer.explain(self.dataset.segment(name, 0))
        tables = (block for block in (*found.evidence, *found.working) if isinstance(block, explanation.Table))
        return next(table.rows for table in tables if table.title == title)


def example_of(lesson):
    if lesson.rows:
        return Example(scorelens.load(lesson.rows, columns=dict.fromkeys(list(lesson.rows[0])[1:], "candidate")))
    return Example(PlaygroundState.of(lesson.example).dataset())


def why_it_is_hard(example):
    assert all(example[metric][0] > 2.5 * example[metric][1] for metric in ("bleu", "rougeL", "meteor"))


def bleu(example):
    repeats, short = (result.details for result in example.results("bleu"))
    assert repeats["precisions"][0] == 100 * 6 / 8  # two of its four "the" are clipped
    assert (short["precisions"], short["brevity_penalty"] < 0.5) == ([100] * 4, True)


def chrf(example):
    assert example["bleu"][0] < 20 < 50 < example["chrf"][0]


def ter(example):
    assert [count for _, count in example.rows("ter", "A", "Edits")] == [1, 0, 0, 0]
    assert [count for _, count in example.rows("ter", "B", "Edits")] == [0, 2, 0, 0]


def rouge(example):
    assert example["rouge1"][0] == example["rouge1"][1] == example["rougeL"][0] > example["rougeL"][1]


def meteor(example):
    if "wordnet" not in example.results("meteor")[0].signature:
        pytest.skip("WordNet is not installed")
    assert {kind for _, _, kind, _ in example.rows("meteor", "A", "The alignment")} == {"exact", "stem", "synonym"}
    assert 99 < example["meteor"][1] < 100


def bertscore(example):
    raw, rescaled = example["bertscore"], example["bertscore:rescale=true"]
    assert min(raw) > 80  # "raw scores are high even for unrelated text"
    assert rescaled[2] < 30 < 70 < min(rescaled[:2])  # "opposites look alike"


def perplexity(example):
    assert example["given-perplexity"][1] > 5 * example["given-perplexity"][0]


def exact_match(example):
    assert example["em"] == [100, 0]


def labels(example):
    assert example["accuracy"] == [80, 80]
    assert example["macro-f1"][0] < 50 < example["macro-f1"][1]


def checks(example):
    assert (example["number"], example["contains"][1], example["em"][0]) == ([100, 0], 100, 0)


def diversity(example):
    assert (example.prefers("A", "self-bleu"), example.prefers("B", "distinct")) == (True, True)


def retrieval(example):
    assert example["r@5"][0] == example["r@5"][1]
    assert example.prefers("B", "mrr", "ndcg@5")


def faithfulness(example):
    assert example["overlap"][1] > example["overlap"][0] / 2
    assert example["faithfulness"][1] < example["faithfulness"][0] / 2


def relevance(example):
    assert example["overlap"] == [100, 100]
    assert example.prefers("A", "answer-relevance")


def error_rates(example):
    assert example["wer"] == pytest.approx([200 / 7, 100 / 7])
    assert example["cer"][0] == pytest.approx(100 / 38)


def sari(example):
    assert example["bleu"][0] > 2 * example["sari"][0]
    assert example.prefers("B", "sari")


def comet(example):
    assert example.prefers("B", "chrf")


CLAIMS = {
    "WER and CER": error_rates,
    "SARI": sari,
    "COMET": comet,
    "Why it is hard": why_it_is_hard,
    "BLEU": bleu,
    "chrF": chrf,
    "TER": ter,
    "ROUGE": rouge,
    "METEOR": meteor,
    "Perplexity": perplexity,
    "Exact match and F1": exact_match,
    "Accuracy and macro F1": labels,
    "Checks": checks,
    "Diversity and length": diversity,
    "Retrieval": retrieval,
}
MODEL_CLAIMS = {"BERTScore": bertscore, "Faithfulness": faithfulness, "Relevance": relevance}


def test_every_scored_lesson_is_checked():
    scored = {title for title, lesson in LESSONS.items() if lesson.example or lesson.rows}
    assert {*CLAIMS, *MODEL_CLAIMS, "pass@k and pass^k"} == scored


def test_the_lesson_on_trials_has_two_systems_that_pass_equally_often():
    scores = scorelens.score(LESSONS["pass@k and pass^k"].trials, ["pass^1", "pass^4", "pass@4"], cache=False)
    assert [result.score for result in scores.results] == [50, 50, 50, 50, 0, 100]


@pytest.mark.parametrize("title", CLAIMS)
def test_a_lessons_example_shows_what_it_says(title):
    CLAIMS[title](example_of(LESSONS[title]))


@pytest.mark.parametrize("title", MODEL_CLAIMS)
def test_a_model_lessons_example_shows_what_it_says(title, model):
    example = example_of(LESSONS[title])
    model(*parse(LESSONS[title].example["metrics"][0]).models(example.dataset))
    MODEL_CLAIMS[title](example)


def test_the_lessons_without_scores():
    replies = map(Prompt(PRESETS["helpfulness"]).read, LESSONS["Model judge"].replies)
    assert [None if reply.problem else reply.score for reply in replies] == [5, None, 1, None]
    assert "simulated" in " ".join(simulated_ratings().all_notes)
    # "When nearly every rating is the same, alpha is low however well raters agree."
    rows = [{"id": k, "rater": r, "rating": 4 if k == r else 5} for k in range(12) for r in range(2)]
    (found,) = scorelens.agreement(scorelens.load_ratings(rows, scale=(1, 5))).dimensions
    assert found.alpha["nominal"] < 0.1 < 0.8 < found.others["gwet_ac1"]


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_lesson_speaks_of_the_page_and_not_of_the_command(lesson):
    texts = [lesson.plain, lesson.use, lesson.fails, lesson.look, *(c for m in lesson.subjects for c in m.caveats)]
    assert not re.search(r"--[a-z]|\w=\w|`", " ".join(texts))


def test_the_ready_class_shows_what_it_says():
    def scored(entry, *candidates):
        return Example(PlaygroundState.of(entry | ({"candidates": candidates} if candidates else {})).dataset())

    choice, _, rating, high, low, _ = READY_CLASS["rounds"]
    assert scored(choice).prefers("A", *choice["metrics"])
    assert scored(rating)["rouge1"][1] == 100 > scored(rating)["bleu"][1]
    (text,) = high["references"]
    assert scored(high, text.replace("Take", "Skip"), text.replace("twice", "thrice")).prefers("A", "bleu")
    good, bad = scored(low, "They called off the game owing to a downpour.", "My cousin bakes lovely pies.")["chrf"]
    assert max(good, bad) < 25
