"""Files as the tools wrote them, from runs with a mock or tiny model. Each expected value is the one that the tool
printed for that run: inspect_ai 0.3.298, promptfoo 0.121.20, lm_eval 0.4.13 (distilgpt2) and deepeval 4.3.1."""

import pytest

import scorelens
from tests.samples import CASES, near, scores_of

WRITTEN = CASES / "written-by"
PROMPTS = {"Capital of {{country}}?": 1 / 3, "One word: capital of {{country}}?": 1}


@pytest.mark.parametrize(
    ("file", "own_score", "printed"),
    [
        ("inspect.eval", "match", {"mockllm/model": 2 / 3}),
        ("promptfoo.json", "pass", PROMPTS),
        ("promptfoo.jsonl", "pass", PROMPTS),
        ("harness-choice.jsonl", "acc", {"harness-choice": 0.5}),
        ("harness-extraction.jsonl", "exact_match", {"strict-match": 0, "flexible-extract": 0.5}),
        ("deepeval.json", "Exact Match", {"deepeval": 0.5}),
    ],
)
def test_exact_match_and_the_tools_own_column_give_what_the_tool_printed(file, own_score, printed):
    dataset = scorelens.load(WRITTEN / file)
    assert scores_of(dataset, "em") == near({system: 100 * share for system, share in printed.items()})
    assert scores_of(dataset, f"column:name={own_score}") == near(printed)


def test_inspects_reasoning_and_promptfoos_cost_arrive():
    assert len(scorelens.load(WRITTEN / "inspect.eval").reasoning["mockllm/model"]) == 3
    assert scores_of(scorelens.load(WRITTEN / "promptfoo.json"), "column:name=cost") == near(
        dict.fromkeys(PROMPTS, 0.004), 1e-9
    )


def test_promptfoos_csv_is_refused_with_the_way_out():
    with pytest.raises(scorelens.InputError, match=r"promptfoo eval -o results\.json"):
        scorelens.load(WRITTEN / "promptfoo.csv")
