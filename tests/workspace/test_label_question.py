"""Labels as a question on a rater's card, and in files. The raters here are simulated."""

from dataclasses import replace

import pytest

import scorelens
from scorelens.metrics import InputError, Label
from scorelens.questions import KINDS
from scorelens.studies import label_list
from scorelens.studies.design import Design
from scorelens.workspace import comments, evaluations, gathered, labelling, raters, studies
from scorelens.workspace.access import Visitor
from scorelens.workspace.admission import Link
from scorelens.workspace.rating import take_step
from scorelens.workspace.steps import Step
from tests.samples import near, ratings_from

QUESTION = replace(KINDS["labels"].example, labels=(Label("r", "rude"), Label("w", "wrong")))


def start(workspace, question=QUESTION):
    dataset = scorelens.load(candidates={"a": [f"text {k}" for k in range(3)]})
    study = studies.create(
        workspace, "labels", dataset, Design((question,)), evaluations.save(workspace, "log", dataset)
    )
    link = Link(Visitor("browser", False), raters.invite(workspace, study.id, "simulated").token)
    return study, lambda **step: take_step(workspace, link, Step(**step))


def save(step, screen, answer, **more):
    card = screen.card
    answers = {card.outputs[0].id: {"labels": answer}}
    return step(go="next", task=card.task, revision=card.revision, asked=screen.asked, answers=answers, **more)


def counts(workspace, study):
    frame = gathered.ratings_of(workspace, studies.find(workspace, study.id)).ratings.frame
    return {name: (values.sum(), len(values)) for name, values in frame.groupby("dimension")["value"]}


def test_the_list_may_grow_under_an_open_card_and_cards_are_offered_again(workspace):
    study, step = start(workspace)
    screen = save(step, step(), {"chosen": ["r", "w"], "seen": ["r", "w"]}, comment="Both.")
    late = labelling.change(workspace, study.id, "labels", lambda old: label_list.add(old, "late")).design.labels[-1]
    screen = save(step, screen, {"chosen": [], "seen": ["r", "w"]})
    assert (screen.problem, len(screen.rubric[0].labels)) == ("", 3)
    screen = save(step, screen, {"chosen": [late.id], "seen": ["r", "w", late.id]})
    assert counts(workspace, study) == {"rude": (1, 3), "wrong": (1, 3), "late": (1, 1)}

    assert labelling.offer_again(workspace, study.id) == 2
    for _ in range(2):
        screen = step(task=step().return_to)
        save(step, screen, screen.card.answers[screen.card.outputs[0].id]["labels"], comment=screen.card.comment)
    assert counts(workspace, study) == {"rude": (1, 3), "wrong": (1, 3), "late": (1, 3)}
    dataset = evaluations.load(workspace, evaluations.find(workspace, "log"))
    (said,) = comments.on_outputs(workspace, study.evaluation_id, dataset).values()
    assert [(one.note, one.labels) for (one,) in said.values() if one.note] == [("Both.", ("rude", "wrong"))]


@pytest.mark.parametrize("answer", [{"chosen": ["r", "w"], "seen": []}, {"chosen": ["x"], "seen": []}, ["r"], 1])
def test_an_answer_that_does_not_fit_is_refused(workspace, answer):
    study, step = start(workspace, replace(QUESTION, several=False))
    assert "do not fit" in save(step, step(), answer).problem
    assert counts(workspace, study) == {}


def test_a_study_needs_a_label_to_begin(workspace):
    with pytest.raises(InputError, match="at least one label"):
        start(workspace, KINDS["labels"].example)


@pytest.mark.parametrize("both", ["Rude; wrong", '"wrong, rude"', '"[""rude"", ""wrong""]"'])
def test_a_file_with_lists_of_labels_has_agreement_for_each(both):
    first, second = [both, "rude", "", "none", "wrong", "rude"], [both, "", "no fault", "wrong", "wrong", "rude"]
    rows = [f"{k},r{rater},{cell}" for rater, cells in enumerate((first, second)) for k, cell in enumerate(cells)]
    ratings = ratings_from("\n".join(["id,rater,labels", *rows]))
    # Both agree on 5 of the 6. One rater says yes to 2 and the other to 3, so chance gives 1/2, and kappa is 2/3.
    expected = {"rude": 2 / 3, "wrong": 2 / 3}
    assert {one.dimension: one.cohen[0]["kappa"] for one in scorelens.agreement(ratings).dimensions} == near(
        expected, 1e-9
    )
    assert {one.label.name: one.rates[""].value for one in scorelens.ratings(ratings).labels} == near(
        {"rude": 5 / 12, "wrong": 5 / 12}
    )


def test_a_column_of_numbers_that_is_called_labels_is_a_rating():
    assert ratings_from("id,rater,labels\n1,a,3\n2,a,5\n1,b,2\n2,b,5\n").kinds == {"labels": "scale"}
