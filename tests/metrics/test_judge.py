import logging
import subprocess
import sys
from pathlib import Path

import pytest

import scorelens
from scorelens.metrics import PRESETS, UnavailableError, hub
from scorelens.reports.files import to_csv, to_json
from tests.judge_mock import KEY
from tests.server import free_port, wait_for

pytestmark = pytest.mark.usefixtures("judge_mock")


def judged(*outputs, metric="judge"):
    return scorelens.score(None, metric, candidates=outputs)


def test_bad_replies_are_n_a_with_the_reason():
    (found,) = judged("good", "fenced", "prose", "range", "cut", "hollow").results
    assert (found.rows[:2].tolist(), found.n) == ([4, 2], 2)
    for position, reason in enumerate(["could not be parsed", "outside 1 to 5", "cut off", "did not send"], 2):
        assert reason in found.row_notes(position)[0]
    assert found.counts.rationales[1] == "Fine {really}."
    assert "a model's" in found.notes[0]


def test_the_judge_gets_the_raters_rubric_and_a_bounded_number_of_calls(judge_mock):
    judged(*map(str, range(30)), metric="judge:dimension=fluency")
    prompt = judge_mock.requests[0]["messages"][0]["content"]
    assert all(text in prompt for text in (PRESETS["fluency"].question, *PRESETS["fluency"].anchors))
    assert (len(judge_mock.asked), 1 < judge_mock.peak <= 4) == (30, True)


def test_rate_limits_and_time_outs_are_retried_and_a_run_resumes(judge_mock, monkeypatch):
    monkeypatch.setenv("SCORELENS_JUDGE_TIMEOUT", "0.3")
    (found,) = judged("good", "busy", "down", "slow").results
    assert found.defined.tolist() == [True, True, False, False]
    assert ["RateLimitError" in found.row_notes(2)[0], "APITimeoutError" in found.row_notes(3)[0]] == [True, True]
    judge_mock.failing, judge_mock.asked = False, []
    assert judged("good", "busy", "down", "slow").results[0].n == 4
    assert sorted(judge_mock.asked) == ["down", "slow"]


def test_the_key_is_in_no_log_export_or_message(caplog):
    caplog.set_level(logging.INFO)
    scores = judged("echo", "down")
    with pytest.raises(UnavailableError, match="401") as refusal:
        judged("denied")
    assert "Your key is [key]" in to_csv(scores.rows_frame())
    assert KEY not in to_json(scores.to_dict()) + to_csv(scores.rows_frame()) + caplog.text + str(refusal.value)


def test_there_is_no_default_endpoint(monkeypatch):
    monkeypatch.delenv("SCORELENS_JUDGE_URL")
    with pytest.raises(UnavailableError, match="No judge is set up"):
        judged("good")


def test_against_a_real_local_server(model, monkeypatch):
    """A model this small seldom keeps to the format, so a row may be rated or n/a; either way its reply is kept."""
    folder, port = hub.require(model("HuggingFaceTB/SmolLM2-135M-Instruct")), free_port()
    serve = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        folder,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(f"http://127.0.0.1:{port}/health", server, 120)
            monkeypatch.setenv("SCORELENS_JUDGE_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.setenv("SCORELENS_JUDGE_MODEL", str(folder))
            (found,) = judged("The train leaves at nine.", metric="judge:dimension=fluency,max_tokens=40").results
        finally:
            server.kill()
    assert found.counts.rationales[0].strip()
    assert found.defined[0] or "the judge's" in found.row_notes(0)[0]
