"""Ratings as forms and labelling tools export them."""

import csv
import gzip
import io
import json

import krippendorff
import pandas as pd
import pytest

import scorelens
from scorelens.inputs import ratings_summary
from scorelens.metrics import InputError
from scorelens.reports.files import to_xlsx
from tests.samples import case, near, noted, ratings_from

FORM = [[5, 2, 4, 1], [4, 2, 4, 1], [5, 1, 3, 2]]  # a row per rater
TWO_BY_TWO = [[5, 2], [4, 1]]
EXPORTS = {"56-form.csv": (FORM, 0.810), "57-mturk.csv": (TWO_BY_TWO, 0.70), "58-label-studio.csv": (TWO_BY_TWO, 0.70)}


def matrix(ratings):
    return ratings.frame.pivot(index="rater", columns="item", values="value").to_numpy().tolist()


def with_semicolons(rows):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=";").writerows(rows)
    return buffer.getvalue()


SAVED = {
    "export.csv": lambda data, rows: data,
    "export.csv.gz": lambda data, rows: gzip.compress(data),
    "semicolons.csv": lambda data, rows: with_semicolons(rows).encode("utf-8-sig"),
    "title.csv": lambda data, rows: with_semicolons([["Round 2"], [], *rows[:2], [""] * len(rows[0]), *rows[2:]]),
    "export.xlsx": lambda data, rows: to_xlsx({"Responses": pd.DataFrame(rows[1:], columns=rows[0])}),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_ratings_that_were_made(name, saved):
    data, (expected, alpha) = case(name).data, EXPORTS[name]
    ratings = ratings_from(SAVED[saved](data, list(csv.reader(data.decode().splitlines()))), saved)
    assert matrix(ratings) == expected
    (found,) = scorelens.agreement(ratings).dimensions
    assert [found.alpha["ordinal"], krippendorff.alpha(expected, level_of_measurement="ordinal")] == near([alpha] * 2)


def test_the_bracket_names_the_dimension():
    assert ratings_summary(ratings_from(case("56-form.csv").data)) == (
        "12 ratings by 3 raters of 4 outputs, on fluency, read as a form's responses."
    )
    swapped = ratings_from("Timestamp,Fluency [Text 1],Fluency [Text 2],Tone [Text 1],Tone [Text 2]\nnow,5,2,3,4\n")
    assert swapped.frame[["item", "dimension", "value"]].sort_values(["dimension", "item"]).to_numpy().tolist() == [
        ["Text 1", "fluency", 5],
        ["Text 2", "fluency", 2],
        ["Text 1", "tone", 3],
        ["Text 2", "tone", 4],
    ]


def test_a_form_that_asks_one_question_twice_is_refused():
    with pytest.raises(InputError, match="twice"):
        ratings_from("Timestamp,How fluent?,How fluent?\nnow,5,2\nlater,4,1\n")


def test_qualtrics_has_three_header_rows_and_previews():
    rows = [
        ["StartDate", "Status", "Duration (in seconds)", "ResponseId", *(f"Q{k}_1" for k in range(1, 5))],
        ["Start Date", "Response Type", "Duration (in seconds)", "Response ID"]
        + [f"Text {k} - Fluency" for k in range(1, 5)],
        [json.dumps({"ImportId": str(k)}) for k in range(8)],
        ["2025-03-04", "Survey Preview", 3, "R_0", 1, 1, 1, 1],
        *(["2025-03-05", "IP Address", 40 + k, f"R_{k}", *given] for k, given in enumerate(FORM, 1)),
    ]
    ratings = ratings_from(with_semicolons(rows))
    assert (matrix(ratings), list(ratings.dimensions), noted(ratings, "1 preview")) == (FORM, ["fluency"], True)


def test_rejected_work_is_left_out_with_a_note():
    ratings = ratings_from(case("57-mturk.csv").data)
    assert (list(ratings.raters), list(ratings.systems)) == (["W1", "W2"], ["a"])
    assert noted(ratings, "1 rejected assignment left out")


def test_a_radio_group_of_crowd_elements_is_one_rating():
    rows = ["HITId,WorkerId,Answer.fluency.1,Answer.fluency.2", "H1,W1,false,true", "H2,W1,true,false"]
    assert matrix(ratings_from("\n".join(rows))) == [[2, 1]]


def test_label_studios_json():
    def annotation(rater, value, **more):
        result = [{"from_name": "quality", "to_name": "text", "type": "rating", "value": {"rating": value}}]
        return {"completed_by": rater, "lead_time": 4.2, "result": result, **more}

    tasks = [
        {"id": 10, "data": {"text": "a"}, "annotations": [annotation(1, 5), annotation(2, 4)]},
        {
            "id": 11,
            "data": {"text": "b"},
            "annotations": [annotation(1, 2), annotation(2, 1), annotation(3, 5, was_cancelled=True)],
        },
    ]
    ratings = ratings_from(json.dumps(tasks), "project.json")
    assert (matrix(ratings), list(ratings.dimensions), noted(ratings, "1 skipped")) == (TWO_BY_TWO, ["quality"], True)


@pytest.mark.parametrize("added", ["Total,,14,5,11,4", ",Average,4.7,1.7,3.7,1.3\n,SD,0.6,0.6,0.6,0.6", ",,5,2,4,1"])
def test_totals_below_a_forms_responses_are_no_rater(added):
    ratings = ratings_from(f"{case('56-form.csv').data.decode()}{added}\n")
    assert (matrix(ratings), noted(ratings, "totals or averages")) == (FORM, True)


def test_a_response_typed_in_without_a_time_counts():
    assert matrix(ratings_from(f"{case('56-form.csv').data.decode()},r4,1,1,1,1\n")) == [*FORM, [1, 1, 1, 1]]


def test_averages_beside_and_below_a_column_per_rater_are_no_ratings():
    ratings = ratings_from("id,r1,r2,Average\n1,5,4,4.5\n2,2,1,1.5\nMean,3.5,2.5,3\n")
    assert (matrix(ratings), noted(ratings, "not used: Average"), noted(ratings, "row 4")) == (TWO_BY_TWO, True, True)
