import pytest

import scorelens
from scorelens.teaching.examples import example
from tests.samples import CASES, outputs_of


@pytest.fixture(scope="module")
def scores():
    return scorelens.score(example("Translation"), "chrf")


def test_a_misspelt_keyword_is_an_error_that_names_the_nearest(scores):
    with pytest.raises(TypeError, match=r'no argument "basline"\. Did you mean "baseline"'):
        scorelens.compare(scores, basline="literal")
    with pytest.raises(scorelens.InputError, match='Did you mean "references"'):
        scorelens.score(candidates=["a"], refrences=["a"])


def test_an_argument_that_has_no_effect_warns_at_the_callers_line(scores):
    with pytest.warns(UserWarning, match="metrics has no effect") as caught:
        scorelens.compare(scores, metrics="bleu")
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="normalize has no effect"):
        scorelens.score(scores.dataset, "chrf", normalize=False)


def test_load_takes_the_commands_reading_flags():
    assert len(scorelens.load(CASES / "45-row-per-reference.csv", group_references=False).items) == 4
    (lines,) = outputs_of(scorelens.load(CASES / "49-messages.jsonl", input_format="lines")).values()
    assert lines == (CASES / "49-messages.jsonl").read_text().splitlines()
