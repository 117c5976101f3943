"""A review keeps every note and label, and counts only what may be counted. The reviewers here are simulated."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from click.testing import CliRunner

import scorelens
from scorelens.analysis.decisions.rules import Requirement, Rule
from scorelens.cli import main
from scorelens.metrics import InputError, propose_groups
from scorelens.reports.files import comments_frame, ratings_frame, record_frame, to_csv
from scorelens.studies import label_list
from scorelens.workspace import Workspace, evaluations, labelling, reviews
from tests.reviewing import Reviewer
from tests.samples import near, ratings_from

LOG = [{"id": k, "system": system, "output": f"{system} says {k}"} for k in range(30) for system in "ab"]


@pytest.fixture
def reviewer(workspace):
    return Reviewer(workspace, LOG)


def test_only_the_sample_counts_and_only_in_its_order(reviewer):
    sample = reviewer.draw(10)
    picked = next(str(k) for k in range(30) if str(k) not in sample)
    reviewer.review(picked, "rude")
    assert reviewer.rates() == {}
    for item in (*sample[:4], sample[7]):
        reviewer.review(item, *(["rude"] if item in (sample[0], sample[7]) else []))
    assert reviewer.rates() == {"rude": (0.25, 4)}
    for item in sample[4:7]:
        reviewer.review(item)
    assert reviewer.rates() == {"rude": (0.25, 8)}
    assert reviewer.send(picked).progress == reviews.Progress(reviewed=9, sample=20, sample_left=12)


def test_a_sample_grows_without_changing(reviewer):
    first = reviewer.draw(5)
    assert reviewer.draw(100)[:5] == first
    assert sorted(reviewer.study.design.sample) == sorted(map(str, range(30)))


def test_an_output_that_was_reviewed_before_a_label_existed_is_unknown_for_it(reviewer):
    sample = reviewer.draw(10)
    for position, item in enumerate(sample):
        reviewer.review(item, *(["late"] if position == 6 else []))
    assert reviewer.rates() == {"late": (0, 3)}  # the output that it was made for would always have it
    reviewer.send(sample[0], note="A note does not answer for a label.")
    reviewer.review(sample[3], "late")  # picked out from memory, so it is an example
    assert reviewer.rates() == {"late": (0, 3)}
    for item in sample[:6]:
        reviewer.review(item)
    assert reviewer.rates() == {"late": (0.2, 10)}


def test_merging_a_late_duplicate_costs_no_reviews(reviewer):
    given = {0: ["wrong"], 1: ["wrong"], 9: ["wrnog"]}
    for position, item in enumerate(reviewer.draw(10)):
        reviewer.review(item, *given.get(position, []))
    reviewer.change(partial(label_list.merge, is_duplicate=True), "wrnog", "wrong")
    assert reviewer.rates() == {"wrong": (0.3, 10)}


def test_a_merged_label_is_known_only_where_all_its_parts_are(reviewer):
    sample = reviewer.draw(10)
    given = {0: ["early"], 1: ["early"], 6: ["late"], 7: ["early", "late"]}
    for position, item in enumerate(sample):
        reviewer.review(item, *given.get(position, []))
    reviewer.change(label_list.merge, "late", "early")
    assert reviewer.rates() == {"early": (near(1 / 3), 3)}
    for item in sample[:6]:
        reviewer.review(item)
    assert reviewer.rates() == {"early": (0.4, 10)}
    unticked = reviewer.send(sample[7], untick=reviewer.labels["early"].id)
    assert [label.is_chosen for label in unticked.labels] == [False]


def test_a_rule_follows_its_label_and_history_is_kept(reviewer, workspace):
    for position, item in enumerate(reviewer.draw(30)):
        reviewer.review(item, *(["curt"] if position < 18 else []))
        reviewer.review(item, system="b")
    rule = Rule((Requirement("better", "human:curt"),), "a", "b", study=reviewer.study.id)
    evaluations.set_rule(workspace, reviewer.evaluation.id, rule)
    reviewer.change(label_list.reword, "curt", name="rude", description="It is short with the user.")
    (check,) = scorelens.check("saved:log", workspace=workspace).checks
    assert (check.metric, check.verdict, check.delta) == ("human:rude", "pass", near(-0.6))
    removed = reviewer.labels["rude"].id
    reviewer.change(label_list.remove, "rude")
    assert reviewer.rates() == {}
    reviewer.change(lambda old: label_list.restore(old, removed))
    assert reviewer.rates() == {"rude": (0.6, 30)}
    assert [change.sentence.split()[0] for change in reviewer.study.design.history] == [
        "Added",
        "Renamed",
        "Removed",
        "Brought",
    ]


def test_two_people_at_once_lose_nothing(reviewer):
    items = reviewer.draw(8)
    reviewer.change(label_list.add, name="shared")

    def work(who):
        name, label = who
        for item in items:
            reviewer.send(item, reviewer=name, new_label=label)
            reviewer.send(item, reviewer=name, note=f"seen by {label}")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, [("simulated 1", "one"), ("simulated 1", "two"), ("simulated 2", "three")]))
    said = {(c.rater, frozenset(c.labels), frozenset(c.note.split("\n"))) for c in reviewer.rated.ratings.comments}
    assert said == {
        ("simulated 1", frozenset(["one", "two"]), frozenset(["seen by one", "seen by two"])),
        ("simulated 2", frozenset(["three"]), frozenset(["seen by three"])),
    }
    assert len(reviewer.rated.ratings.comments) == 16


def test_a_repeated_request_changes_nothing(reviewer):
    for _ in range(2):
        reviewer.send("1", new_label="Rude", note="Twice", turn=3)
    assert reviewer.rated.record["revision"].max() == 1
    assert reviewer.rated.ratings.comments == (("1", "a", "Reviewer", "Twice", 3, ("Rude",), ()),)


def test_it_follows_a_renamed_system_and_outlives_its_evaluation(reviewer, workspace):
    first = reviewer.draw(2)[0]
    reviewer.review(first, "rude")
    reviewer.review(first, system="b")
    evaluations.rename_system(workspace, reviewer.evaluation, "a", "new")
    evaluations.remove_system(workspace, reviewer.evaluation, "b")
    evaluations.rename_system(workspace, reviewer.evaluation, "new", "b")
    assert [label.is_chosen for label in reviewer.send(first, "b").labels] == [True]
    study = reviewer.study
    evaluations.delete(workspace, reviewer.evaluation.id)
    texts = scorelens.load_ratings(f"study:{study.name}", workspace=workspace).texts
    assert texts.segment("b", texts.rows[first]).candidate == f"a says {first}"


def test_a_backup_has_it_whole(reviewer, workspace, tmp_path):
    reviewer.review(reviewer.draw(2)[0], "rude", note="Curt.")
    scorelens.backup(tmp_path / "all.backup", workspace=workspace)
    other = Workspace(scorelens.Settings(tmp_path / "other"))
    scorelens.restore(tmp_path / "all.backup", workspace=other)
    ours, theirs = (scorelens.ratings("study:log review", workspace=one).to_dict() for one in (workspace, other))
    assert (theirs, len(theirs["comments"])) == (ours, 1)
    other.close()


def test_exports_give_the_same_rates_when_they_are_imported(reviewer):
    sample = reviewer.draw(12)
    reviewer.review(next(str(k) for k in range(30) if str(k) not in sample), "rude")
    for position, item in enumerate(sample):
        reviewer.review(item, *(["rude"] * (position % 3 == 0)), *(["wrong"] * (position > 7)))
    rated = reviewer.rated
    for frame in (ratings_frame(rated.ratings), record_frame(rated.record, rated.ratings)):
        again = scorelens.ratings(ratings_from(to_csv(frame)))
        assert [(one.label.name, one.rates["a"].value) for one in again.labels] == [("wrong", 1), ("rude", near(1 / 3))]
        assert again.ratings.lower_is_better == {"rude", "wrong"}
    record = pd.read_csv(io.StringIO(to_csv(record_frame(rated.record, rated.ratings))))
    assert record.query("latest and dimension == 'rude'").groupby("example")["value"].sum().to_dict() == {
        False: 4,
        True: 1,
    }


def test_the_command_gives_labels_notes_and_rates(home):
    reviewer = Reviewer(Workspace.default(), LOG)
    reviewer.review("7", "rude", note="Curt.")

    def run(*flags):
        return CliRunner().invoke(main, ["ratings", "study:log review", *flags], catch_exceptions=False).stdout

    assert all(words in run() for words in ("No label has a rate yet", "Curt.", "rude"))
    for item in reviewer.draw(30):
        reviewer.review(item)
    document = json.loads(run("--format", "json"))
    assert [(rate["system"], rate["rate"], rate["n"]) for rate in document["labels"][0]["rates"]] == [
        ("a", near(1 / 30), 30)
    ]
    assert [(one["item"], one["labels"]) for one in document["comments"] if one["note"] == "Curt."] == [("7", ["rude"])]
    assert 'The most common label is "rude", on 3%' in run()


@pytest.mark.parametrize("name", ["", "system", "a; b", "x" * 61])
def test_a_name_that_exports_could_not_hold_is_refused(reviewer, name):
    with pytest.raises(InputError):
        reviewer.change(label_list.add, name=name)


def test_a_judge_is_checked_on_outputs_that_were_not_its_examples(workspace, judge_mock):
    # The mock says yes unless the output has "bad" in it. The reviewer gives the label to outputs 0 to 11.
    rows = [{"id": k, "system": "a", "output": f"text {k} {'fine' if 4 <= k < 16 else 'bad'}"} for k in range(30)]
    reviewer = Reviewer(workspace, rows)
    reviewer.change(label_list.add, name="odd", description="It is odd.")
    for item in reviewer.draw(30):
        reviewer.review(item, *(["odd"] * (int(item) < 12)), note="Why" if item in ("0", "5", "13", "20") else None)
    labelling.teach_judge(workspace, reviewer.study, "labels", reviewer.labels["odd"])
    assert set(reviewer.labels["odd"].example_items) == {"0", "5", "13", "20"}
    (trust,) = scorelens.trust(ratings="study:log review", dimension="odd", workspace=workspace).judges
    # Without those four, the judge says yes to 10, people do to 10, and both do to 7.
    assert (trust.size, trust.precision.value, trust.recall.value) == (26, near(0.7), near(0.7))
    assert not any(f"text {k} " in asked for k in (0, 5, 13, 20) for asked in judge_mock.asked)
    told = judge_mock.requests[0]["messages"][0]["content"]
    assert all(words in told for words in ("It is odd.", "text 5 fine", '"answer": "no"'))
    estimate = scorelens.estimate(
        "saved:log", "judge", ratings="study:log review", dimension="odd", workspace=workspace
    )
    assert estimate.estimations[0].systems[0].estimate.value == near(0.4)
    assert not any("picked at random" in note for note in estimate.notes)


def test_a_judges_groups_are_only_proposed(reviewer, workspace, judge_mock):
    groups = propose_groups(workspace.judge(""), ["Invented.", "Not in the source.", "Curt."], [])
    assert [(group.name, group.notes) for group in groups] == [
        ("made up", ("Invented.", "Not in the source.")),
        ("rude", ("Curt.",)),
    ]
    reviewer.review("1", note="Curt.")
    reviewer.change(label_list.add, name="rude", by_model=True)
    (one,) = scorelens.ratings("study:log review", workspace=workspace).labels
    assert (one.title, one.outputs, one.unknown) == ("rude (proposed by a model)", 0, 1)


def test_a_raters_card_never_has_a_judges_examples(reviewer, workspace):
    reviewer.review("1", "rude")
    labelling.teach_judge(workspace, reviewer.study, "labels", reviewer.labels["rude"])
    (shown,) = reviewer.study.design.rubric_for_raters
    assert shown.labels == (replace(reviewer.labels["rude"], examples="", example_items=()),)


def test_the_export_of_notes_is_not_read_back_as_rates(reviewer, tmp_path):
    sample = reviewer.draw(10)
    for item in (sample[0], sample[5]):
        reviewer.review(item, "rude")
    notes = comments_frame(scorelens.load_ratings("study:log review", workspace=reviewer.workspace))
    assert dict(zip(notes["id"], notes["example"], strict=True)) == {sample[0]: False, sample[5]: True}
    (tmp_path / "notes.csv").write_text(to_csv(notes))
    with pytest.raises(InputError, match="picked by hand"):
        scorelens.load_ratings(tmp_path / "notes.csv")
