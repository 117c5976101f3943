"""Each test runs on SQLite and on PostgreSQL."""

import random
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import pytest

import scorelens
from scorelens.metrics import STANDARD_RUBRIC, InputError
from scorelens.reports.files import ratings_frame, to_csv
from scorelens.studies import results
from scorelens.studies.design import Design
from scorelens.teaching.examples import example, simulated_ratings
from scorelens.workspace import access, assignment, cards, evaluations, gathered, raters, studies
from scorelens.workspace.importing import import_ratings
from tests.samples import ratings_from
from tests.server import ROOT

DATASET = example("Translation").take(range(4))


def study_of(workspace, dataset=DATASET, **design):
    return studies.create(workspace, "study", dataset, Design(STANDARD_RUBRIC[:2], **design))


def answers(workspace, study, task, value=4):
    return {key: dict.fromkeys(study.design.points, value) for key in studies.tasks(workspace, study.id)[task]}


def rate_next(workspace, rater, value=4, now=None):
    """Returns the task, or None when there is none left."""
    progress = assignment.advance(workspace, rater, now)
    if progress.current is None:
        return None
    task = progress.met[progress.current][0]
    cards.submit(workspace, rater, task, answers(workspace, progress.study, task, value), "", 2.5)
    return task


def rate_all(workspace, rater, **options):
    return list(iter(lambda: rate_next(workspace, rater, **options), None))


def counted(workspace, study):
    return gathered.ratings_of(workspace, study).ratings


def test_every_output_reaches_its_target_and_no_more(workspace):
    study = study_of(workspace)
    team = [raters.invite(workspace, study.id, "same name") for _ in range(5)]
    generator = random.Random(0)
    while team:
        if rate_next(workspace, rater := generator.choice(team)) is None:
            team.remove(rater)
    assert set(Counter(counted(workspace, study).frame["output"]).values()) == {3 * 2}
    assert gathered.progress(workspace, study).done == gathered.progress(workspace, study).wanted == 36


def test_the_order_is_each_raters_own_and_a_card_stays_open(workspace):
    study = study_of(workspace, raters_per_output=None)
    a, b = (raters.invite(workspace, study.id, name) for name in "ab")
    assert assignment.advance(workspace, a) == assignment.advance(workspace, a)
    ours, theirs = rate_all(workspace, a), rate_all(workspace, b)
    assert ours != theirs
    assert sorted(ours) == sorted(theirs) == list(range(12))


def test_abandoned_skipped_and_excluded_work_goes_to_others(workspace):
    study = study_of(workspace, raters_per_output=1)
    gone, skipper, sloppy, steady = (raters.invite(workspace, study.id, name) for name in "abcd")
    assignment.advance(workspace, gone)
    cards.skip(workspace, skipper, assignment.advance(workspace, skipper).met[0][0])
    rate_next(workspace, sloppy)
    assert len(rate_all(workspace, steady)) == 10
    assert len(rate_all(workspace, steady, now=time.time() + assignment.LEASE_SECONDS + 1)) == 1
    raters.set_excluded(workspace, sloppy.id, True)
    assert (len(rate_all(workspace, steady)), counted(workspace, study).raters) == (1, ["d"])
    raters.set_excluded(workspace, sloppy.id, False)
    assert sorted(counted(workspace, study).raters) == ["c", "d"]


def test_a_repeat_changes_nothing_and_a_revision_keeps_history(workspace):
    study = study_of(workspace)
    rater = raters.named(workspace, study.id, "A")
    task = rate_next(workspace, rater)
    cards.submit(workspace, rater, task, answers(workspace, study, task))
    assert len(gathered.record(workspace, study)) == 2
    cards.submit(workspace, rater, task, answers(workspace, study, task, None), "unsure\0")
    assert (gathered.record(workspace, study)["revision"].tolist(), len(counted(workspace, study).frame)) == (
        [1, 1, 2, 2],
        0,
    )
    assert cards.card(workspace, study, raters.named(workspace, study.id, "a"), task).answers == answers(
        workspace, study, task, None
    )


def test_what_may_not_be_saved(workspace):
    study = study_of(workspace)
    rater = raters.invite(workspace, study.id, "a")
    task = assignment.advance(workspace, rater).met[0][0]
    other = (task + 1) % 12
    for where, given in (
        (task, answers(workspace, study, task, 6)),
        (task, {}),
        (task, answers(workspace, study, other)),
        (other, answers(workspace, study, other)),
    ):
        with pytest.raises(InputError):
            cards.submit(workspace, rater, where, given)
    studies.set_closed(workspace, study.id, True)
    with pytest.raises(InputError, match="closed"):
        cards.submit(workspace, rater, task, answers(workspace, study, task))
    raters.set_revoked(workspace, rater.id, True)
    with pytest.raises(InputError, match="no longer valid"):
        cards.submit(workspace, rater, task, answers(workspace, study, task))
    assert gathered.record(workspace, study).empty


def test_identical_outputs_are_rated_once_and_credited_to_each(workspace):
    study = study_of(
        workspace, scorelens.load(candidates={"x": ["same"], "y": ["same "], "z": ["other"]}), side_by_side=True
    )
    for name in "ab":
        assert len(rate_all(workspace, raters.invite(workspace, study.id, name))) == 1
    ratings = counted(workspace, study)
    assert (sorted(ratings.systems), scorelens.agreement(ratings).dimensions[0].outputs) == (["x", "y", "z"], 2)
    exported = ratings_from(to_csv(ratings_frame(ratings)))
    assert (len(exported.frame), len(exported.once)) == (len(ratings.frame), len(ratings.once)) == (12, 8)


def test_side_by_side_positions_are_shuffled_and_blind(workspace):
    study = study_of(workspace, side_by_side=True)
    seen = [cards.card(workspace, study, raters.invite(workspace, study.id, "r"), 0) for _ in range(12)]
    assert len({card.outputs for card in seen}) > 1
    assert not any(system in repr(seen) for system in DATASET.systems)
    assert (seen[0].source, seen[0].references) == (DATASET.items[0].source, ())


def test_attention_checks_are_reported_and_never_counted(workspace):
    study = study_of(workspace, checks=2)
    for name, value in (("asleep", 5), ("awake", 1)):
        assert len(rate_all(workspace, raters.invite(workspace, study.id, name), value=value)) == 14
    assert counted(workspace, study).frame["output"].nunique() == 12
    assert results.attention_results(study, gathered.record(workspace, study))["failed"].to_dict() == {
        "asleep": 2,
        "awake": 0,
    }


def test_the_rubric_is_editable_until_rating_begins(workspace):
    study = study_of(workspace)
    studies.revise(workspace, study.id, "new", [STANDARD_RUBRIC[0].resized(7)])
    rate_next(workspace, raters.invite(workspace, study.id, "a"), value=7)
    with pytest.raises(InputError, match="begun"):
        studies.revise(workspace, study.id, "new", STANDARD_RUBRIC)


def test_a_study_outlives_its_evaluation(workspace):
    evaluations.save(workspace, "e", DATASET)
    (evaluation,) = evaluations.listed(workspace)
    study = studies.default_study(workspace, evaluation, DATASET)
    rate_next(workspace, raters.named(workspace, study.id, "a"))
    assert studies.default_study(workspace, evaluation, DATASET) == study
    evaluations.delete(workspace, evaluation.id)
    assert (studies.texts(workspace, study.id).fingerprint, len(counted(workspace, study).frame)) == (
        DATASET.fingerprint,
        5,
    )


def test_importing_twice_adds_nothing(workspace):
    ratings = simulated_ratings()
    study, new = import_ratings(workspace, "one", ratings, example("Translation"))
    assert (new, import_ratings(workspace, "two", replace(ratings, frame=ratings.frame[::-1]))) == (
        True,
        (study, False),
    )
    assert (len(counted(workspace, study).frame), counted(workspace, study).simulated) == (len(ratings.frame), True)


def test_joining_again_resumes_and_links_make_the_app_shared(workspace):
    study = study_of(workspace)
    raters.named(workspace, study.id, "owner")
    assert not access.is_shared(workspace)
    studies.set_join_link(workspace, study.id, True)
    assert access.is_shared(workspace)
    first = raters.join(workspace, study.id, "a", "browser 1")
    assert raters.join(workspace, study.id, "b", "browser 1") == first
    assert raters.join(workspace, study.id, "a", "browser 2").name == "a (2)"


def test_signing_in_and_resetting_the_key(workspace):
    key = access.ensure_key(workspace)
    assert (
        access.ensure_key(workspace),
        access.sign_in(workspace, "b", "wrong"),
        access.sign_in(workspace, "b", key),
    ) == (
        None,
        False,
        True,
    )
    assert (access.is_signed_in(workspace, "b"), access.is_signed_in(workspace, "c")) == (True, False)
    access.reset_key(workspace)
    assert (access.is_signed_in(workspace, "b"), access.sign_in(workspace, "b", key)) == (False, False)


@pytest.mark.slow
def test_50_writers_and_a_kill_lose_and_repeat_nothing(workspace):
    study = study_of(workspace, scorelens.load(candidates=[f"text {k}" for k in range(200)]))
    team = [raters.invite(workspace, study.id, str(k)) for k in range(50)]
    url = workspace.db.engine.url.render_as_string(hide_password=False)

    def start(group):
        return subprocess.Popen(
            [sys.executable, "-m", "tests.workspace.writer", url, *(r.token for r in group)],
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
        )

    killed, survivor = start(team[:25]), start(team[25:])
    acknowledged = [killed.stdout.readline() for _ in range(60)]
    killed.kill()
    acknowledged += killed.communicate()[0].splitlines(keepends=True)
    assert killed.returncode == -signal.SIGKILL
    restarted = start(team[:25])
    acknowledged += [
        line for process in (survivor, restarted) for line in process.communicate()[0].splitlines(keepends=True)
    ]
    record = gathered.record(workspace, study)
    stored = Counter(f"{r.rater} {r.output} {r.value:g}\n" for r in record.itertuples())
    assert (survivor.returncode, restarted.returncode, set(record["revision"])) == (0, 0, {1})
    assert set(acknowledged) <= set(stored)
    assert (set(stored.values()), len(stored), len(acknowledged) > 570) == ({2}, 200 * 3, True)  # two dimensions each
