"""Checks on what an agent did, and pass@k and pass^k."""

import json
from itertools import combinations, permutations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorelens
from scorelens.metrics import InputError, headlines, parse
from scorelens.teaching.examples import example
from tests.conversations import TAU, calls, returns, says, trials, user
from tests.samples import explained, near


def scores(data, *metrics):
    return [result.score for result in scorelens.score(data, metrics, cache=False).results]


@pytest.mark.shared
def test_tau_bench_gives_the_published_figures(shared):
    dataset = scorelens.load(shared / TAU)
    # Yao et al. (2024) publish pass^1 to pass^4. The rest are counted in the data's README.
    assert scores(dataset, *(f"pass^{k}:of=reward" for k in (1, 2, 3, 4))) == near([42.0, 27.3, 22.0, 20.0], 0.05)
    assert scores(dataset, "pass@2", "pass@4") == near([56.67, 72])
    assert scores(dataset, "tool-calls", "tool-called:name=cancel_reservation", "tool-errors") == near(
        [1164 / 200, 100 * 46 / 200, 100 * 36 / 200]
    )
    assert headlines(dataset)[0].label == "reward"


@pytest.mark.shared
def test_121_trials_do_not_turn_an_undecided_check_into_a_pass(shared):
    (check,) = scorelens.check(shared / TAU, at_least={"reward": 0.35}).checks
    assert (check.verdict, [check.low, check.high]) == ("undecided", near([0.315, 0.525], 0.01))


@given(st.lists(st.lists(st.integers(0, 1), min_size=3, max_size=6), min_size=2, max_size=4), st.integers(1, 3))
def test_the_chances_equal_a_count_over_all_draws(items, k):
    expected = [100 * fmean(fmean(map(rule, combinations(item, k))) for item in items) for rule in (any, all)]
    assert scores(trials({"a": items}), f"pass@{k}:of=reward", f"pass^{k}:of=reward") == near(expected, 1e-9)


def test_an_item_with_too_few_trials_is_left_out_with_a_note():
    (result,) = scorelens.score(trials({"a": [[1, 1, 0], [1]]}), "pass^2").results
    assert (result.score, result.n) == (near(100 / 3), 1)
    assert any("fewer than 2 trials" in note for note in result.notes)


def test_a_pass_may_be_of_any_yes_or_no_metric():
    rows = trials({"a": [[1, 1], [1, 0]]})
    spec = "pass@2:of=contains:text=TRY 1,case_sensitive=true"
    assert scores(rows, "pass@2:of=contains:text=TRY 1", spec, str(parse(spec))) == [100, 0, 0]
    with pytest.raises(InputError, match="needs a yes or a no"):
        scores(rows, "pass^2:of=length")


def test_where_lower_is_better_a_trial_passes_without_the_fault():
    talks = [[user("Go"), calls("go"), returns("go", text), says("Done")] for text in ("ok", "ok", "ok", "Error: no")]
    rows = [{"id": k // 2, "trial": k % 2, "messages": talk} for k, talk in enumerate(talks)]
    assert scores(rows, "tool-errors", "pass^2:of=tool-errors", "pass@2:of=tool-errors") == [25, 50, 100]


def test_an_unscored_trial_cannot_help_a_rule_to_pass():
    def verdict(last):
        return scorelens.check(trials({"a": [[1, 1, last]] * 60}), at_least={"pass^2": 80}).verdict

    assert (verdict(1), verdict(None)) == ("pass", "undecided")


def matched(made, expected, options=""):
    talk = [user("Go"), *(calls(name, **arguments) for name, arguments in made), says("Done")]
    wanted = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in expected]
    return scorelens.score(
        [{"messages": talk, "expected_calls": wanted}], f"tool-match:{options}", cache=False
    ).results[0]


@pytest.mark.parametrize(
    ("options", "expected", "score"),
    [
        ("", [("pay", {"to": "b", "sum": 2.0}), ("find", {})], 100),
        ("order=same", [("pay", {"to": "b", "sum": 2}), ("find", {})], 0),
        ("", [("pay", {"sum": 2})], 0),
        ("", [("pay", {"to": "b", "sum": "2"})], 0),
        ("arguments=subset", [("pay", {"sum": 2})], 100),
        ("arguments=ignore", [("pay", {"sum": 3})], 100),
        ("arguments=ignore", [("pay", {}), ("pay", {})], 0),
        ("arguments=ignore,allow_extra=false", [("pay", {})], 0),
        ("", [], 100),
        ("allow_extra=false", [], 0),
    ],
)
def test_tool_match_follows_its_options(options, expected, score):
    result = matched([("find", {}), ("pay", {"sum": 2, "to": "b"})], expected, options)
    assert result.score == explained(result, 0).score == score


SOME_CALLS = st.lists(st.tuples(st.just("f"), st.dictionaries(st.sampled_from("xy"), st.just(1))), max_size=4)


@given(SOME_CALLS, SOME_CALLS)
def test_tool_match_finds_a_pairing_whenever_there_is_one(made, expected):
    def fits(ways):
        return any(all(a[1].items() <= b[1].items() for a, b in zip(expected, way, strict=True)) for way in ways)

    assert matched(made, expected, "arguments=subset").score == 100 * fits(permutations(made, len(expected)))
    assert matched(made, expected, "arguments=subset,order=same").score == 100 * fits(combinations(made, len(expected)))


def test_the_breakdown_names_the_argument_that_differs():
    explanation = explained(matched([("pay", {"sum": 2})], [("pay", {"sum": 3})]), 0)
    assert explanation.working[0].rows == [("1. pay", "sum", "3", "2")]


@pytest.mark.parametrize(
    ("word", "expected"),
    [("bye", [1, 1, 1]), ("sorry", [0, 1, 1]), ("refund", [0, 0, 1]), ("A17", [0, 0, 1]), ("secret", [0, 0, 0])],
)
def test_a_search_looks_where_it_is_told(word, expected):
    talk = [{"role": "system", "content": "secret"}, user("refund"), calls("find", "Sorry", code="A17"), says("Bye")]
    for name in (f"contains:text={word}", f"regex:pattern={word},ignore_case=true"):
        found = scores([{"messages": talk}], *(f"{name},in={place}" for place in ("reply", "assistant", "all")))
        assert found == [100 * hit for hit in expected]


def test_turns_are_counted_without_the_system_prompt():
    talk = [{"role": "system", "content": "Be kind"}, user("Hi"), calls("f"), returns("f", "1"), says("Bye")]
    assert scores([{"messages": talk}], "turns", "turns:speaker=user", "turns:speaker=assistant") == [4, 1, 2]


def test_a_log_without_references_leads_with_its_own_scores():
    assert [spec.metric.id for spec in headlines(example("Agent"))] == [
        "column",
        "pass^k",
        "tool-match",
        "tool-errors",
        "tool-calls",
        "turns",
    ]
