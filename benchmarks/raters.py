"""1,000 simulated raters, each saving a card about every 10 s through the real server, with the Ratings page open and
BERTScore running. Then the same in a study that finds the best system, then with guests who send the heaviest
Playground texts, and then on Pearmut.

An argument sets the number of raters. Pearmut needs Python 3.12; PEARMUT_PYTHON names one that has it installed.
"""

import random
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from playwright.sync_api import BrowserContext, Page, sync_playwright

from scorelens.course import Aim, Goal
from scorelens.metrics import SMALL_MODEL, hub
from scorelens.studies import proposal
from scorelens.studies.design import Design
from scorelens.studies.study import Study
from scorelens.workspace import evaluations, gathered, raters, studies
from tests.load import Log, heavy_guest, rate_together
from tests.server import Server, launch

from . import pearmut_peer
from .common import show, wmt

CARDS, GUESTS, KEY = 8, 5, "benchmark"


def _pause() -> float:
    return random.uniform(8, 12)


def _start_scoring(context: BrowserContext, server: Server) -> Page:
    page = context.new_page()
    page.goto(f"{server.url}/scores")
    page.get_by_role("textbox", name="Owner key").fill(KEY)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Start").click()
    page.get_by_text("left").wait_for()
    return page


def _percentiles(waits: Sequence[float]) -> list[float]:
    return list(np.percentile(waits, [50, 95, 100]))


def _run(server: Server, study: Study, count: int, ratings_page: Page) -> list[object]:
    team = {r.name: str(r.token) for r in (raters.invite(server.workspace, study.id, f"r{k}") for k in range(count))}
    ratings_page.goto(f"{server.url}/ratings?study={study.id}")
    log = Log()
    load = threading.Thread(target=rate_together, args=([server.url], list(team.values()), CARDS, _pause, log))
    load.start()
    load.join()
    ratings_page.get_by_text(f"{len(log.acknowledged):,} ratings of").wait_for()
    record = gathered.record(server.workspace, study)[["rater", "output", "dimension", "value"]]
    stored = Counter((team[rater], *rest) for rater, *rest in record.itertuples(index=False))
    return [len(log.waits), stored == Counter(log.acknowledged), *_percentiles(log.waits)]


def main() -> None:
    count, dataset = int(sys.argv[1]) if sys.argv[1:] else 1000, wmt()
    hub.fetch(SMALL_MODEL)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder), SCORELENS_OWNER_KEY=KEY)

        evaluations.save(server.workspace, "benchmark", dataset, [f"bertscore:model={SMALL_MODEL}"])
        plain, busy = (studies.create(server.workspace, n, dataset.narrow(sample=500), Design()) for n in "ab")
        searching = proposal.towards(Goal(Aim.BEST), dataset, Design())
        watched = studies.create(server.workspace, "c", *searching)
        context = launch(playwright).new_context()
        context.set_default_timeout(120_000)
        try:
            scoring, ratings_page = _start_scoring(context, server.start()), context.new_page()
            rows = [["Scorelens", *_run(server, plain, count, ratings_page)]]
            rows.append(["Scorelens, finding the best", *_run(server, watched, count, ratings_page)])
            done = threading.Event()
            for seed in range(GUESTS):
                threading.Thread(target=heavy_guest, args=(server.port, seed, done), daemon=True).start()
            rows.append([f"Scorelens, and {GUESTS} guests", *_run(server, busy, count, ratings_page)])
            done.set()
            ratings_page.close()
            if peer := pearmut_peer.run(dataset, count, CARDS, _pause):
                rows.append(["Pearmut", len(peer.waits), peer.stored_once, *_percentiles(peer.waits)])
            assert scoring.get_by_role("button", name="Cancel").count(), "BERTScore finished too soon"
        finally:
            server.kill()
    show(["Server", "Cards", "Each stored once", "Median, s", "95th percentile, s", "Longest, s"], rows)


if __name__ == "__main__":
    main()
