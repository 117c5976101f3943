"""A rater and a judge see the same conversation, and nothing that gives its system away."""

import json

import msgspec

import scorelens
from scorelens.studies.cards import blank_card
from scorelens.studies.design import Design
from scorelens.studies.plan import plan
from scorelens.studies.purposes import PURPOSES
from tests.conversations import calls, returns, says, user

YES_NO = "judge:dimension=solved,kind=yes_no,question=Was it solved?"


def talk(name, result="sunny"):
    prompt = {"role": "system", "content": f"You are secret-{name}."}
    thought = says("Bye") | {"reasoning": f"secret-{name} thinks"}
    return [prompt, user("Weather?"), calls(f"tool_{name}", city="Oslo"), returns(f"tool_{name}", result), thought]


DATASET = scorelens.load([{"id": 1, "model": name, "messages": talk(name)} for name in "ab"])


def first_card(dataset, design):
    return blank_card(
        design, dataset, {str(k): one for k, one in enumerate(plan(dataset, design)) if one.task == 0}, ""
    )


def test_a_card_hides_system_prompts_and_reasoning():
    rubric = PURPOSES["Which is better"].rubric
    for dataset in (DATASET, DATASET.narrow(["a"])):
        card = first_card(dataset, Design(rubric) if len(dataset.systems) > 1 else Design())
        assert "secret" not in msgspec.json.encode(card).decode()
        assert [len(output.turns) for output in card.outputs] == [4] * len(dataset.systems)
    shown = first_card(DATASET, Design(rubric, show_system_prompts=True))
    assert {output.turns[0].text for output in shown.outputs} == {"You are secret-a.", "You are secret-b."}


def test_conversations_that_end_alike_are_rated_apart():
    assert [output.systems for output in plan(DATASET, Design())] == [["a"], ["b"]]


def test_a_judge_is_sent_the_turns_that_a_rater_sees(judge_mock, workspace):
    scorelens.score(DATASET, YES_NO, workspace=workspace)
    sent = [json.loads(request["messages"][1]["content"]) for request in judge_mock.requests]
    assert {
        "output": [
            {"role": "user", "text": "Weather?"},
            {"role": "assistant", "calls": [{"name": "tool_a", "arguments": '{"city": "Oslo"}'}]},
            {"role": "tool", "tool": "tool_a", "text": "sunny"},
            {"role": "assistant", "text": "Bye"},
        ]
    } in sent
    scorelens.score(DATASET, YES_NO, workspace=workspace)
    assert len(judge_mock.requests) == 2  # each conversation has its own stored answer, though both end in "Bye"


def test_a_note_says_when_a_conversation_is_too_long_for_the_judge(judge_mock, workspace, monkeypatch):
    monkeypatch.setenv("SCORELENS_JUDGE_MODEL", "short")
    rows = [{"id": k, "messages": talk("a", "sunny " * size)} for k, size in enumerate((1, 1000))]
    (result,) = scorelens.score(rows, YES_NO).results
    assert (result.n, "too long for the judge" in result.row_notes(1)[0]) == (1, True)


def test_a_pass_may_be_of_a_judges_answers(judge_mock, workspace):
    rows = [
        {"id": k // 2, "trial": k % 2, "messages": talk("a", text)} for k, text in enumerate(["ok", "ok", "ok", "bad"])
    ]
    assert [r.score for r in scorelens.score(rows, [YES_NO, f"pass^2:of={YES_NO}"], workspace=workspace).results] == [
        0.75,
        50,
    ]
    assert len(judge_mock.requests) == 2
