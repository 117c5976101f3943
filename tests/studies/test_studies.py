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
from scorelens import access
from scorelens.metrics import STANDARD_RUBRIC, InputError
from scorelens.reports.files import ratings_frame, to_csv
from scorelens.storage import evaluations
from scorelens.studies import assignment, cards, raters, results, store
from scorelens.studies.design import Design
from scorelens.studies.importing import import_ratings
from scorelens.teaching.examples import example, simulated_ratings
from tests.samples import ratings_from
from tests.server import ROOT

DATASET = example("Translation").take(range(4))


def study_of(db, dataset=DATASET, **design):
    return store.create(db, "study", dataset, Design(STANDARD_RUBRIC[:2], **design))


def answers(db, study, task, value=4):
    return {key: dict.fromkeys(study.design.points, value) for key in store.tasks(db, study.id)[task]}


def rate_next(db, rater, value=4, now=None):
    """Returns the task, or None when there is none left."""
    progress = assignment.advance(db, rater, now)
    if progress.current is None:
        return None
    task = progress.met[progress.current][0]
    cards.submit(db, rater, task, answers(db, progress.study, task, value), "", 2.5)
    return task


def rate_all(db, rater, **options):
    return list(iter(lambda: rate_next(db, rater, **options), None))


def counted(db, study):
    return results.counted(study, results.record(db, study))


def test_every_output_reaches_its_target_and_no_more(db):
    study = study_of(db)
    team = [raters.invite(db, study.id, "same name") for _ in range(5)]
    generator = random.Random(0)
    while team:
        if rate_next(db, rater := generator.choice(team)) is None:
            team.remove(rater)
    assert set(Counter(counted(db, study).frame["output"]).values()) == {3 * 2}
    assert results.progress(db, study).done == results.progress(db, study).wanted == 36


def test_the_order_is_each_raters_own_and_a_card_stays_open(db):
    study = study_of(db, raters_per_output=None)
    a, b = (raters.invite(db, study.id, name) for name in "ab")
    assert assignment.advance(db, a) == assignment.advance(db, a)
    ours, theirs = rate_all(db, a), rate_all(db, b)
    assert ours != theirs
    assert sorted(ours) == sorted(theirs) == list(range(12))


def test_abandoned_skipped_and_excluded_work_goes_to_others(db):
    study = study_of(db, raters_per_output=1)
    gone, skipper, sloppy, steady = (raters.invite(db, study.id, name) for name in "abcd")
    assignment.advance(db, gone)
    cards.skip(db, skipper, assignment.advance(db, skipper).met[0][0])
    rate_next(db, sloppy)
    assert len(rate_all(db, steady)) == 10
    assert len(rate_all(db, steady, now=time.time() + assignment.LEASE_SECONDS + 1)) == 1
    raters.set_excluded(db, sloppy.id, True)
    assert (len(rate_all(db, steady)), counted(db, study).raters) == (1, ["d"])
    raters.set_excluded(db, sloppy.id, False)
    assert sorted(counted(db, study).raters) == ["c", "d"]


def test_a_repeat_changes_nothing_and_a_revision_keeps_history(db):
    study = study_of(db)
    rater = raters.named(db, study.id, "A")
    task = rate_next(db, rater)
    cards.submit(db, rater, task, answers(db, study, task))
    assert len(results.record(db, study)) == 2
    cards.submit(db, rater, task, answers(db, study, task, None), "unsure\0")
    assert (results.record(db, study)["revision"].tolist(), len(counted(db, study).frame)) == ([1, 1, 2, 2], 0)
    assert cards.card(db, study, raters.named(db, study.id, "a"), task).answers == answers(db, study, task, None)


def test_what_may_not_be_saved(db):
    study = study_of(db)
    rater = raters.invite(db, study.id, "a")
    task = assignment.advance(db, rater).met[0][0]
    other = (task + 1) % 12
    for where, given in (
        (task, answers(db, study, task, 6)),
        (task, {}),
        (task, answers(db, study, other)),
        (other, answers(db, study, other)),
    ):
        with pytest.raises(InputError):
            cards.submit(db, rater, where, given)
    store.set_closed(db, study.id, True)
    with pytest.raises(InputError, match="closed"):
        cards.submit(db, rater, task, answers(db, study, task))
    raters.set_revoked(db, rater.id, True)
    with pytest.raises(InputError, match="no longer valid"):
        cards.submit(db, rater, task, answers(db, study, task))
    assert results.record(db, study).empty


def test_identical_outputs_are_rated_once_and_credited_to_each(db):
    study = study_of(db, scorelens.load(candidates={"x": ["same"], "y": ["same "], "z": ["other"]}), side_by_side=True)
    for name in "ab":
        assert len(rate_all(db, raters.invite(db, study.id, name))) == 1
    ratings = counted(db, study)
    assert (sorted(ratings.systems), scorelens.agreement(ratings).dimensions[0].outputs) == (["x", "y", "z"], 2)
    exported = ratings_from(to_csv(ratings_frame(ratings)))
    assert (len(exported.frame), len(exported.once)) == (len(ratings.frame), len(ratings.once)) == (12, 8)


def test_side_by_side_positions_are_shuffled_and_blind(db):
    study = study_of(db, side_by_side=True)
    seen = [cards.card(db, study, raters.invite(db, study.id, "r"), 0) for _ in range(12)]
    assert len({card.outputs for card in seen}) > 1
    assert not any(system in repr(seen) for system in DATASET.systems)
    assert (seen[0].source, seen[0].references) == (DATASET.items[0].source, ())


def test_attention_checks_are_reported_and_never_counted(db):
    study = study_of(db, checks=2)
    for name, value in (("asleep", 5), ("awake", 1)):
        assert len(rate_all(db, raters.invite(db, study.id, name), value=value)) == 14
    assert counted(db, study).frame["output"].nunique() == 12
    assert results.attention_results(study, results.record(db, study))["failed"].to_dict() == {"asleep": 2, "awake": 0}


def test_the_rubric_is_editable_until_rating_begins(db):
    study = study_of(db)
    store.revise(db, study.id, "new", [STANDARD_RUBRIC[0].resized(7)])
    rate_next(db, raters.invite(db, study.id, "a"), value=7)
    with pytest.raises(InputError, match="begun"):
        store.revise(db, study.id, "new", STANDARD_RUBRIC)


def test_a_study_outlives_its_evaluation(db):
    evaluations.save(db, "e", DATASET)
    (evaluation,) = evaluations.listed(db)
    study = store.default_study(db, evaluation, DATASET)
    rate_next(db, raters.named(db, study.id, "a"))
    assert store.default_study(db, evaluation, DATASET) == study
    evaluations.delete(db, evaluation.id)
    assert (store.texts(db, study.id).fingerprint, len(counted(db, study).frame)) == (DATASET.fingerprint, 5)


def test_importing_twice_adds_nothing(db):
    ratings = simulated_ratings()
    study, new = import_ratings(db, "one", ratings, example("Translation"))
    assert (new, import_ratings(db, "two", replace(ratings, frame=ratings.frame[::-1]))) == (True, (study, False))
    assert (len(counted(db, study).frame), counted(db, study).simulated) == (len(ratings.frame), True)


def test_joining_again_resumes_and_links_make_the_app_shared(db):
    study = study_of(db)
    raters.named(db, study.id, "owner")
    assert not access.is_shared(db)
    store.set_join_link(db, study.id, True)
    assert access.is_shared(db)
    first = raters.join(db, study.id, "a", "browser 1")
    assert raters.join(db, study.id, "b", "browser 1") == first
    assert raters.join(db, study.id, "a", "browser 2").name == "a (2)"


def test_signing_in_and_resetting_the_key(db):
    key = access.ensure_key(db)
    assert (access.ensure_key(db), access.sign_in(db, "b", "wrong"), access.sign_in(db, "b", key)) == (
        None,
        False,
        True,
    )
    assert (access.is_signed_in(db, "b"), access.is_signed_in(db, "c")) == (True, False)
    access.reset_key(db)
    assert (access.is_signed_in(db, "b"), access.sign_in(db, "b", key)) == (False, False)


def test_50_writers_and_a_kill_lose_and_repeat_nothing(db):
    study = study_of(db, scorelens.load(candidates=[f"text {k}" for k in range(200)]))
    team = [raters.invite(db, study.id, str(k)) for k in range(50)]
    url = db.engine.url.render_as_string(hide_password=False)

    def start(group):
        return subprocess.Popen(
            [sys.executable, "-m", "tests.studies.writer", url, *(r.token for r in group)],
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
    record = results.record(db, study)
    stored = Counter(f"{r.rater} {r.output} {r.value:g}\n" for r in record.itertuples())
    assert (survivor.returncode, restarted.returncode, set(record["revision"])) == (0, 0, {1})
    assert set(acknowledged) <= set(stored)
    assert (set(stored.values()), len(stored), len(acknowledged) > 570) == ({2}, 200 * 3, True)  # two dimensions each
