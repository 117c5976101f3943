"""An agent's log, from upload to a comparison, a rule, a blind preference and a judge, with no script."""

import json
import re
from math import comb
from statistics import fmean

import pytest
from playwright.sync_api import expect

import scorelens
from scorelens.workspace import evaluations
from tests.browser.steps import PHONE, becomes, click, fill, go, link, looks_right, scored, sees, table, upload
from tests.conversations import TAU, says, user
from tests.judge_mock import KEY
from tests.server import choose, settle

pytestmark = [pytest.mark.shared, pytest.mark.xdist_group("second browser")]


def add_to(page, label, value):
    choose(page, label, value)
    page.keyboard.press("Tab")
    settle(page)


def two_versions(page, log):
    upload(page, log)
    sees(page, "50 items with 4 trials each")
    page.get_by_text("Reading options").last.click()
    choose(page, "Keep some rows, by", "trial")
    add_to(page, "Values to keep in filter 1", "1")
    sees(page, "50 items with 2 trials each")
    click(page, "Save and score")
    go(page, "Data")
    click(page, "Add a system")
    upload(page, log)
    fill(page, "Name of the new system", "v2")
    sees(page, "50 items with 2 trials each")
    page.get_by_text("Reading options").last.click()
    for value in "23":
        add_to(page, "Values to keep in filter 1", value)
    for value in "01":
        page.get_by_role("dialog").get_by_role("button", name=f"Remove {value}").click()
        settle(page)
    click(page, "Add")
    go(page, "Scores")


def test_from_upload_to_a_rule_a_preference_and_a_judge(serve, visit, shared, judge_mock):
    judge = {"SCORELENS_JUDGE_URL": f"{judge_mock.url}/v1", "SCORELENS_JUDGE_MODEL": "mock", "SCORELENS_JUDGE_KEY": KEY}
    server, log = serve(**judge).start(), json.loads((shared / TAU).read_text())
    page = visit(f"{server.url}/data", viewport={"width": 1280, "height": 800})
    two_versions(page, shared / TAU)
    scored(page)
    passes = [sum(run["reward"] for run in log if run["task_id"] == task and run["trial"] > 1) for task in range(50)]
    both_pass = 100 * fmean(comb(int(count), 2) for count in passes)
    becomes(lambda: float(table(page)["v2"]["pass^2 of reward"]), both_pass)
    looks_right(page)
    click(page, "Read the items that pass only sometimes", "link")
    sees(page, "Pass reward only sometimes: ")
    expect(page.locator(".turn.user").first).to_be_visible()
    looks_right(page)
    fill(page, "Search", "transfer_to_human_agents")
    expect(page.locator(".conversation mark").first).to_be_visible()
    click(page, "Why this score", "radio")
    choose(page, "Explain", "Tool match")
    sees(page, "It made 8 of the 10 expected calls.")

    go(page, "Compare")
    sees(page, "These 50 items cannot tell")
    looks_right(page)
    go(page, "Decide")
    click(page, "Write a rule")
    add_to(page, "Must get better", "pass^2 of reward")
    click(page, "Save and decide")
    sees(page, "v2 is undecided")
    expect(page.locator(".conversation")).to_have_count(2)
    looks_right(page)

    go(page, "Studies")
    click(page, "Which is better", "radio")
    assert "Airline Agent Policy" not in page.locator(".conversation").first.inner_text()
    click(page, "Create the study")
    click(page, "Make a join link")
    click(page, "I have saved it")
    phone = visit(link(page, "join="), **PHONE)
    phone.get_by_label("Your name").fill("simulated rater")
    phone.get_by_role("button", name=re.compile("Start")).click()
    first, second = (phone.get_by_label(f"Conversation {side}") for side in "AB")
    expect(first).to_be_visible()
    assert first.bounding_box()["y"] + first.bounding_box()["height"] <= second.bounding_box()["y"]
    assert not any(
        word in response.text() for response in phone.responses for word in ("Airline Agent Policy", "gpt-4o")
    )
    phone.get_by_role("radio", name="A", exact=True).tap()
    phone.get_by_role("button", name="Save and next").tap()
    sees(phone, re.compile("^Card 2 of"))

    go(page, "Scores")
    click(page, "Metrics")
    add_to(page, "Metrics shown", "Model judge: helpfulness")
    page.get_by_text("A metric's options").click()
    choose(page, "Options of", "Model judge: helpfulness")
    choose(page, "Dimension", "pass")
    click(page, "Apply")
    click(page, "Run the judge")
    scored(page)
    becomes(lambda: len(judge_mock.requests), 200)
    sent = json.loads(judge_mock.requests[0]["messages"][1]["content"])["output"]
    assert (sent[0]["role"], '"yes" or "no"' in judge_mock.requests[0]["messages"][0]["content"]) == ("user", True)
    becomes(lambda: any(name.startswith("Model judge: pass") for name in table(page)["v2"]), True)


def test_a_log_with_no_other_text_still_hides_its_system_prompts(serve, visit):
    server = serve().start()
    talks = {
        name: [{"role": "system", "content": "secret"}, user("Hi"), says(name), user("So?"), says("Bye")]
        for name in "ab"
    }
    evaluations.save(
        server.workspace, "log", scorelens.load([{"id": 1, "model": m, "traj": talk} for m, talk in talks.items()])
    )
    page = visit(f"{server.url}/studies")
    expect(page.locator(".turn.user").first).to_be_visible()
    assert page.locator(".turn.system").count() == 0
