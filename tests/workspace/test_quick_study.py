from dataclasses import replace

import scorelens
from scorelens.workspace import evaluations, quick_study, raters, studies
from tests.rating import DATASET, SimulatedRater, counted


def alone(workspace):
    """The one evaluation's quick study, and the owner as its rater."""
    (evaluation,) = evaluations.listed(workspace)
    study = quick_study.opened(workspace, evaluation)
    return study, SimulatedRater(workspace, rater_id=raters.named(workspace, study.id, "simulated").id)


def test_it_outlives_its_evaluation(workspace):
    key = evaluations.save(workspace, "e", DATASET)
    study, rater = alone(workspace)
    rater.rate_next()
    assert alone(workspace)[0] == study
    evaluations.delete(workspace, key)
    assert studies.texts(workspace, study).fingerprint == DATASET.fingerprint
    assert len(counted(workspace, study).frame) == 5


def test_it_follows_systems_that_are_added_renamed_and_replaced(workspace):
    def add(name, texts):
        (evaluation,) = evaluations.listed(workspace)
        before = evaluations.load(workspace, evaluation)
        more = scorelens.load(candidates={name: texts}).outputs
        evaluations.extend(workspace, evaluation, replace(before, outputs=before.outputs | more))

    evaluations.save(workspace, "e", scorelens.load(candidates={"a": ["one", "two"]}))
    study, rater = alone(workspace)
    assert len(rater.rate_all(5)) == 2
    add("b", ["one", "new"])
    assert len(alone(workspace)[1].rate_all(1)) == 1  # "one" is rated already
    evaluations.rename_system(workspace, evaluations.listed(workspace)[0], "a", "first")
    evaluations.remove_system(workspace, evaluations.listed(workspace)[0], "b")
    add("b", ["other", "texts"])
    assert len(alone(workspace)[1].rate_all(2)) == 2
    assert [s.id for s in studies.listed(workspace)] == [study.id]
    means = counted(workspace, study).frame.groupby("system")["value"].mean().to_dict()
    assert means == {"first": 5, "b (2)": (5 + 1) / 2, "b": 2}
