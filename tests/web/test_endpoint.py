"""The rater's routes, on a real server under a base path."""

import json
import urllib.request
from urllib.error import HTTPError

import psutil
import pytest

from scorelens.web.routes import MAX_BYTES
from scorelens.web.throttle import Throttle
from scorelens.workspace import gathered, raters
from tests.rating import study_of
from tests.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("served"), STREAMLIT_SERVER_BASE_URL_PATH="lab")
    started.url += "/lab"
    started.study = study_of(started.workspace, raters_per_output=None)
    yield started.start()
    started.kill()
    assert "Traceback" not in started.log.read_text()


@pytest.fixture
def link(server):
    return f"r={raters.invite(server.workspace, server.study.id, 'simulated').token}"


def post(server, query, body=b"{}", **headers):
    request = urllib.request.Request(
        f"{server.url}/rate/step?{query}", body, {"content-type": "application/json"} | headers
    )
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, json.load(response)
    except HTTPError as error:
        return error.code, error.read().decode()


@pytest.mark.parametrize("path", ["/rate", "/", "/ratings"])
def test_a_link_opens_the_card_from_any_address(server, link, path):
    with urllib.request.urlopen(f"{server.url}{path}?{link}") as page:
        assert (page.url, b"rate/page.js" in page.read()) == (f"{server.url}/rate?{link}", True)
        assert "default-src 'none'; script-src 'self'" in page.headers["content-security-policy"]
        assert page.headers["referrer-policy"] == "no-referrer"
    with urllib.request.urlopen(f"{server.url}{path}") as page:
        assert b"rate/page.js" not in page.read()


def test_writes_from_other_sites_are_refused(server, link):
    card = post(server, link)[1]["card"]
    answers = {card["outputs"][0]["id"]: {"fluency": 1, "relevance": 1}}
    save = json.dumps({"go": "next", "task": card["task"], "answers": answers}).encode()
    before = len(gathered.record(server.workspace, server.study))
    for headers in (
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"content-type": "text/plain"},
    ):
        assert post(server, link, save, **headers)[0] == 403, headers
    assert len(gathered.record(server.workspace, server.study)) == before
    assert post(server, link, save, origin=f"http://127.0.0.1:{server.port}")[1]["saved"]


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b'{"task": -1}', b'{"task": 99999999999}', b'{"go": "up"}', b'{"name": "\xff"}', b'{"x":' * 5000],
    ids=range(7),
)
def test_a_request_that_cannot_be_read_is_refused(server, link, body):
    assert post(server, link, body)[0] == 400


def test_wrong_links_and_large_requests_are_refused(server, link):
    here = raters.named(server.workspace, server.study.id, "on the owner's screen")
    for query in ("", "r=", "r=guess", "r=%00", "join=", f"join={link[2:]}", f"rater={here.id}"):
        assert post(server, query, **{"x-browser": "b" * 43})[0] == 403, query
    assert post(server, link, b" " * MAX_BYTES + b"{}")[0] == 413


def test_one_rater_cannot_flood_the_others_out(server, link):
    statuses = [post(server, link)[0] for _ in range(200)]
    assert (statuses[0], 429 in statuses) == (200, True)
    assert post(server, f"r={raters.invite(server.workspace, server.study.id, 'other').token}")[0] == 200


def test_a_card_worker_that_dies_is_replaced(server, link):
    first = post(server, link)
    for child in psutil.Process(server.process.pid).children():
        if "LokyProcess" in " ".join(child.cmdline()):
            child.kill()
    assert first in [post(server, link) for _ in range(2)]


def test_a_class_at_one_address_gets_in_while_guessing_is_slowed():
    now = [0.0]
    throttle = Throttle(lambda: now[0])

    def tries(rater, refused=False):
        if allowed := throttle.allows(rater, "school"):
            throttle.record(rater, "school", refused)
        return allowed

    assert all(tries(student) for student in range(raters.MAX_RATERS))
    assert sum(tries(f"guess {k}", refused=True) for k in range(1000)) < 100
    assert (tries(0), tries("newcomer")) == (True, False)
    now[0] += 2
    assert tries("newcomer")
