import asyncio
import re
import sqlite3
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

import scorelens
from components.ratings.study_picker import REFRESH_SECONDS
from scorelens.metrics import STANDARD_RUBRIC, parse
from scorelens.studies.design import Design
from scorelens.teaching.playground import PlaygroundState
from scorelens.workspace import access, evaluations, gathered, raters, studies
from tests.browser.steps import card_number, click, close_dialog, fill, go, output_shown, rate, sees
from tests.samples import HOSTILE_TEXTS, SMALL_BERT
from tests.server import settle

pytestmark = pytest.mark.xdist_group("browser")

OWNER_PAGES = ["data", "scores", "segments", "compare", "rag", "studies", "rate", "ratings"]


@pytest.fixture
def study(serve):
    """A server that has just started on a study whose every name is secret."""
    server = serve()
    workspace, dataset = server.workspace, scorelens.load(candidates={"secret-system": HOSTILE_TEXTS})
    made = studies.create(
        workspace,
        "secret study",
        dataset,
        Design(STANDARD_RUBRIC[:2]),
        evaluations.save(workspace, "secret data", dataset),
    )
    rater = raters.invite(workspace, made.id, "simulated")
    return server.start(), workspace, made, rater


def test_the_card(study, visit):
    server, workspace, made, rater = study
    page = visit(f"{server.url}/rate?r={rater.token}")
    seen = [output_shown(page)]
    page.keyboard.press("Enter")
    sees(page, "Still to answer: fluency, relevance.")
    page.keyboard.type("40")
    page.get_by_label("Comment").press_sequentially("rc 5s")
    page.get_by_role("button", name="Save and next").dblclick(delay=120)
    sees(page, "Card 2 of")
    settle(page)
    record = gathered.record(workspace, made)
    assert (card_number(page), record["value"].fillna(0).tolist(), set(record["comment"])) == (2, [4, 0], {"rc 5s"})
    assert record["seconds"].min() > 0

    seen.append(output_shown(page))
    page.keyboard.press("b")
    sees(page, "rated; you can revise it")
    assert page.locator("input:checked").count() == 2
    rate(page, "21")
    assert gathered.record(workspace, made)["revision"].tolist() == [1, 1, 2, 2]
    page.keyboard.press("s")
    sees(page, "Card 3 of")
    seen.append(output_shown(page))

    with closing(sqlite3.connect(workspace.db.file, isolation_level=None)) as other:
        other.execute("CREATE TRIGGER full BEFORE INSERT ON ratings BEGIN SELECT RAISE(FAIL, 'disk full'); END")
        page.keyboard.type("33")
        page.keyboard.press("Enter")
        sees(page, "Not saved.")
        assert (card_number(page), page.locator("input:checked").count()) == (3, 2)
        other.execute("DROP TRIGGER full")
    rate(page, "")
    assert sorted([*seen, output_shown(page)]) == sorted(HOSTILE_TEXTS)
    assert gathered.progress(workspace, made).done == 2

    server.restart()  # with the tab left open
    sees(page, "Card 4 of")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    settle(page)
    rate(page, "55")
    assert gathered.progress(workspace, made).done == 3
    assert b"secret" not in b"".join(page.received)


def test_a_dialog_stays_open_while_ratings_arrive(study, visit):
    server, workspace, _, rater = study
    card = visit(f"{server.url}/rate?r={rater.token}")
    owner = visit(f"{server.url}/ratings")
    fill(owner, "Owner key", access.reset_key(workspace))
    click(owner, "Sign in")
    click(owner, "Import ratings")
    rate(card, "45")
    owner.wait_for_timeout(1500 * REFRESH_SECONDS)
    expect(owner.get_by_role("dialog")).to_be_visible()
    close_dialog(owner)
    sees(owner, "2 ratings of 1 output by 1 rater")


@pytest.fixture
def tunnel():
    """Forwards a second loopback port byte for byte, so the server cannot tell it from a local browser."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def pipe(reader, writer):
        with closing(writer):
            while data := await reader.read(65536):
                writer.write(data)

    def start(port):
        async def forward(reader, writer):
            upstream = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(pipe(reader, upstream[1]), pipe(upstream[0], writer), return_exceptions=True)

        listening = asyncio.run_coroutine_threadsafe(asyncio.start_server(forward, "127.0.0.1", 0), loop).result()
        return f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}"

    return start


@pytest.mark.parametrize("proxied", [False, True])
def test_no_link_opens_an_owner_page(study, visit, tunnel, proxied):
    server, workspace, _, rater = study
    url = tunnel(server.port) if proxied else server.url
    page = visit(f"{url}/scores")  # the fresh server's very first request
    for name in OWNER_PAGES:
        page.goto(f"{url}/{name}")
        sees(page, "need the owner key")
    page.goto(f"{url}/ratings?r={rater.token}")
    settle(page)
    page.goto(f"{url}/rate?r={rater.token}")
    sees(page, "Card 1 of")
    assert page.get_by_test_id("stTopNavLink").count() == 0
    raters.set_revoked(workspace, rater.id, True)
    for query in (f"r={rater.token}", "r=", "join=guess"):
        page.goto(f"{url}/rate?{query}")
        sees(page, "no longer valid")
    assert b"secret" not in b"".join(page.received)


def test_binding_beyond_loopback_needs_the_printed_key(serve, visit, command, monkeypatch):
    server = serve(host="0.0.0.0").start()
    page = visit(f"{server.url}/data")
    sees(page, "need the owner key")
    for key, outcome in (
        ("guess", "That is not the owner key"),
        (re.search(r"once\): (\S+)", server.log.read_text())[1], "Saved evaluations"),
    ):
        fill(page, "Owner key", key)
        click(page, "Sign in")
        sees(page, outcome)
    server.restart()
    page.reload()
    sees(page, "Saved evaluations")
    monkeypatch.setenv("SCORELENS_HOME", str(server.home))
    command("reset-key")
    page.reload()
    sees(page, "need the owner key")


def test_guests_get_only_enabled_models_and_short_texts(serve, visit, model):
    small = str(parse("bertscore").with_options(model=model(SMALL_BERT)))
    server = serve(models=True, SCORELENS_OWNER_KEY="key")
    server.workspace.db.prefer("guest_models", [SMALL_BERT])
    state = PlaygroundState(
        ("a dog",), ("a dog",), metrics=(small, "perplexity:model=distilgpt2", "bertscore:model=/etc", "judge")
    )
    page = visit(f"{server.start().url}/?s={state.to_link()}")
    sees(page, "rescaled 100.00", 90)
    sees(page, re.compile("not enabled it for guests: Perplexity.*BERTScore.*Model judge"))
    fill(page, "Candidate A", "word " * 500)
    sees(page, "up to 2,000 characters")
    go(page, "Learn")
