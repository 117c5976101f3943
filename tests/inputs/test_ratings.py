import pytest

import scorelens
from scorelens.inputs.scales import parse_bounds
from scorelens.metrics import InputError
from tests.samples import by_raters, ratings_from

EXPECTED = [("1", "a", 4.5), ("1", "b", 3), ("2", "a", 2)]


@pytest.mark.parametrize(
    "content",
    [
        "id,rater,quality\n1,a,4.5\n1,b,3\n2,a,2\n2,b,\n",
        "Study 3\n\nID;Annotator;Quality;Comment\n1;a;4,5;fine\n1;b;3;\n;;;\n2;a;2,0;\n2;b;n/a;\n",
        "item,rater,dimension,score,seconds\n1,a,quality,4.5,9\n1,b,quality,3,8\n2,a,quality,2,7\n2,a,quality,2,7\n",
        "unit,a,b\n1,4.5,3\n2,2,-\n",
    ],
)
def test_long_and_wide_forms(content):
    assert (
        sorted(ratings_from(content).frame[["item", "rater", "value"]].itertuples(index=False, name=None)) == EXPECTED
    )


def test_words_need_their_order():
    with pytest.raises(InputError, match="words: good, poor, fair"):
        by_raters("good,poor", "Fair,poor")
    assert by_raters("good,poor", "Fair,poor", order=["poor", "fair", "good"]).frame["value"].tolist() == [3, 1, 2, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,rater,fluency\n1,a,4\n2,a,4x\n", 'row 3: "4x"'),
        ("id,rater,fluency\n1,a,4\n1,a,5\n", "row 3: a rates .* twice"),
        ("rater,fluency\na,4\n", "no id column"),
        ("id,c1,c2\n1,0,3\n2,2,1\n3,3,0\n4,1,2\n", "may be counts"),
    ],
)
def test_refusals(content, cause):
    with pytest.raises(InputError, match=cause):
        ratings_from(content)


def test_a_crowd_platforms_export(shared):
    ratings = scorelens.load_ratings(shared / "rankme/stp1_likert.csv")
    assert (len(ratings.frame), len(ratings.raters), len(ratings.systems)) == (914 * 3, 16, 3)
    assert {name: points[-1] for name, points in ratings.scales.items()} == {
        "informativeness": 6,
        "naturalness": 6,
        "quality": 6,
    }


def test_a_scale_is_read_as_people_type_it():
    assert list(map(parse_bounds, ["1-5", " 1 – 5", "-2 to 2", ""])) == [(1, 5), (1, 5), (-2, 2), None]
    for typed in ("5", "5-1"):
        with pytest.raises(InputError, match="lowest and highest"):
            parse_bounds(typed)


def test_a_dimension_named_like_a_text_is_kept_or_named():
    ratings = ratings_from("id,rater,Fluency,Summary,Trust,Text\n1,simulated,4,5,3,a dog\n2,simulated,3,2,1,a cat\n")
    assert (ratings.dimensions, ratings.notes[0].split(": ", 1)[1]) == (
        ["fluency", "summary"],
        "columns not used: Trust.",
    )
