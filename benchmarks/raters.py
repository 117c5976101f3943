"""60 raters, each saving a card about every 10 s through the real server, while BERTScore runs.

Raters have their own devices, so here each is a WebSocket that sends what the card sends. The argument
`chromium` runs 60 real tabs instead, which then compete with the server for the same cores.
"""

import json
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from playwright.sync_api import Page, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from scorelens.metrics import SMALL_MODEL, hub
from scorelens.studies.design import Design
from scorelens.workspace import evaluations, gathered, raters, studies
from tests.server import Server, launch

from .common import show, wmt

RATERS, CARDS, KEY = 60, 8, "benchmark"
# Runs in each rater's tab: answer by keyboard, save, and time the wait for the next card.
_RATE = """([cards, delay]) => {
    const root = [...document.querySelectorAll('*')].find(e => e.shadowRoot?.querySelector('form')).shadowRoot
    const pause = ms => new Promise(done => setTimeout(done, ms))
    window.waits = (async () => {
        const waits = []
        await pause(delay)
        for (let k = 0; k < cards; k++) {
            for (const key of '43524') document.dispatchEvent(new KeyboardEvent('keydown', {key}))
            const form = root.querySelector('form'), started = performance.now()
            const replaced = new Promise(done =>
                new MutationObserver(() => form.isConnected || done()).observe(root, {childList: true}))
            document.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}))
            await Promise.race([replaced, pause(30000)])
            waits.push((performance.now() - started) / 1000)
            await pause(8000 + 4000 * Math.random())
        }
        return waits
    })()
}"""


def _next_card(socket: ClientConnection, request: BackMsg) -> tuple[str, str, dict[str, Any]]:
    """Send the request and read to the end of the run. Returns the card's widget id, fragment id and data."""
    socket.send(request.SerializeToString())
    while True:
        message = ForwardMsg.FromString(cast(bytes, socket.recv(60)))
        if message.delta.new_element.HasField("bidi_component"):
            card = message.delta.new_element.bidi_component
            found = card.id, message.delta.fragment_id, json.loads(card.json)
        if message.HasField("navigation"):
            request.rerun_script.page_script_hash = message.navigation.page_script_hash
        if message.HasField("script_finished"):
            return found


def _socket_rater(server: Server, token: str) -> list[float]:
    waits, request = [], BackMsg()
    request.rerun_script.query_string, request.rerun_script.page_name = f"r={token}", "rate"
    time.sleep(10 * random.random())
    with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None) as socket:
        widget, request.rerun_script.fragment_id, card = _next_card(socket, request)
        request.rerun_script.widget_states.widgets.add(id=widget, json_value="{}")
        trigger = request.rerun_script.widget_states.widgets.add(id=f"$$STREAMLIT_INTERNAL_KEY_{widget}__events")
        for _ in range(CARDS):
            time.sleep(8 + 4 * random.random())
            answers = {output["id"]: {d["name"]: 4 for d in card["rubric"]} for output in card["outputs"]}
            event = {"action": "save", "task": card["task"], "position": card["position"], "answers": answers}
            trigger.json_trigger_value = json.dumps(
                [{"event": "event", "value": event | {"comment": "", "seconds": 10}}]
            )
            started = time.perf_counter()
            card = _next_card(socket, request)[2]
            waits.append(time.perf_counter() - started)
            assert card["position"] == len(waits), card["problem"]
    return waits


def _start_scoring(owner: Page, server: Server) -> None:
    owner.goto(f"{server.url}/scores")
    owner.get_by_role("textbox", name="Owner key").fill(KEY)
    owner.get_by_role("button", name="Sign in").click()
    owner.get_by_role("button", name="Start").click()
    owner.get_by_text("left").wait_for()


def _through_sockets(server: Server, tokens: list[str], owner: Page) -> list[float]:
    _start_scoring(owner, server)
    with ThreadPoolExecutor(RATERS) as pool:
        return [wait for waits in pool.map(partial(_socket_rater, server), tokens) for wait in waits]


def _through_chromium(server: Server, tokens: list[str], owner: Page) -> list[float]:
    pages = [owner.context.new_page() for _ in tokens]
    for token, page in zip(tokens, pages, strict=True):
        page.goto(f"{server.url}/rate?r={token}")
        page.get_by_text("Card 1 of").wait_for()
    _start_scoring(owner, server)
    for page in pages:
        page.evaluate(_RATE, [CARDS, 10_000 * random.random()])
    return [wait for page in pages for wait in page.evaluate("window.waits")]


def main() -> None:
    hub.fetch(SMALL_MODEL)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server, dataset = Server(Path(folder), SCORELENS_OWNER_KEY=KEY), wmt()
        workspace = server.workspace
        evaluations.save(workspace, "benchmark", dataset, [f"bertscore:model={SMALL_MODEL}"])
        study = studies.create(workspace, "benchmark", dataset.narrow(sample=100), Design())
        tokens = [str(raters.invite(workspace, study.id, f"simulated {k}").token) for k in range(RATERS)]
        context = launch(playwright).new_context(viewport={"width": 390, "height": 800})
        context.set_default_timeout(120_000)
        owner = context.new_page()
        try:
            waits = (_through_chromium if "chromium" in sys.argv else _through_sockets)(server.start(), tokens, owner)
            scoring = owner.get_by_role("button", name="Cancel").is_visible()
        finally:
            server.kill()
        row = (len(waits), gathered.progress(workspace, study).done, scoring, *np.percentile(waits, [50, 95, 100]))
    show(["Cards sent", "Cards stored", "Still scoring", "Median, s", "95th percentile, s", "Longest, s"], [row])


if __name__ == "__main__":
    main()
