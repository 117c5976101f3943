"""How long a user waits, in Chromium against a real server. The argument `million` uses a million segments."""

import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import scorelens
from scorelens.storage import Database, evaluations
from tests.server import Server, launch, settle

from .common import seconds, show, wmt
from .scale import write_table

METRICS = ["bleu", "chrf", "ter", "rougeL"]
# What must be on the screen for each page to count as drawn.
PAGES = {
    "Scores": ".boxlayer path",
    "Segments": ".sl-match >> visible=true",
    "Compare": ".barlayer path",
    "Data": "text=Add a system",
    "Studies": "text=Create the study",
    "Rate": "text=Start rating",
    "Ratings": "text=No ratings count yet",
    "RAG": "text=TREC files",
    "Learn": "text=When to use it",
}
_EDIT = """async ([text]) => {
    const area = document.querySelector('textarea[aria-label="Candidate A"]')
    const table = () => document.querySelector('.sl-grid').innerText
    const before = table(), started = performance.now()
    area.blur()
    while (table() === before || !document.querySelector('.sl-tokens').innerText.includes(text))
        await new Promise(requestAnimationFrame)
    return (performance.now() - started) / 1000
}"""


def _until(page: Page, selector: str) -> None:
    """Playwright's own waiting backs off to half a second, which would blur the timing."""
    while not page.locator(selector).count():
        page.wait_for_timeout(15)


def _first_page(server: Server, page: Page) -> None:
    page.goto(server.start().url, wait_until="commit")
    _until(page, ".sl-grid td:has-text('BLEU')")


def _open(page: Page, title: str) -> float:
    link = page.get_by_test_id("stTopNavLink").filter(has=page.get_by_text(title, exact=True)).first
    found = seconds(lambda: (link.dispatch_event("click"), _until(page, PAGES[title])))  # type: ignore[func-returns-value]
    settle(page, 600)
    return found


def _edits(page: Page) -> list[float]:
    found = []
    for k in range(12):
        page.get_by_label("Candidate A", exact=True).fill(
            f"The night train to Vienna {'will not ' * (k % 3)}leave w{k}"
        )
        found.append(float(page.evaluate(_EDIT, [f"w{k}"])))
        settle(page)
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        # With no models at hand, as the targets leave model metrics aside.
        server, browser = Server(Path(folder), HF_HUB_CACHE=folder), launch(playwright)
        dataset = scorelens.load(write_table(Path(folder, "big.csv"), 125_000, 8)) if "million" in sys.argv else wmt()
        evaluations.save(Database(server.database_url), "benchmark", dataset, METRICS)
        try:
            starts = []
            for turn in range(3):
                page = browser.new_page()
                starts.append(seconds(lambda page=page: _first_page(server, page)))  # type: ignore[misc]
                if turn < 2:
                    page.close()
                    server.kill()
            page.wait_for_timeout(8000)
            edits = _edits(page)
            _open(page, "Scores")
            page.get_by_text("on all 4 metrics").or_(page.get_by_text("of 4 metrics")).wait_for(timeout=900_000)
            rounds = [{title: _open(page, title) for title in reversed(PAGES)} for _ in range(3)]
        finally:
            server.kill()
    rows = [
        ("Server start to first scores", starts),
        ("Playground edit", edits),
        *((t, [r[t] for r in rounds]) for t in PAGES),
    ]
    show(["Wait", "Median, s", "Longest, s"], [(name, statistics.median(found), max(found)) for name, found in rows])


if __name__ == "__main__":
    main()
