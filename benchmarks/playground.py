"""Waits for the first page and for an edit, in Chromium, beside a bare Streamlit page."""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.server import ROOT, Server, launch, settle

from .common import show, until

BARE = Path(__file__).with_name("bare_app.py")
STARTS, EDITS = 5, 20
_EDIT = """async ([text]) => {
    const area = document.querySelector('textarea[aria-label="Candidate A"]')
    const table = () => document.querySelector('.sl-grid').innerText
    const before = table(), started = performance.now()
    area.blur()
    while (table() === before || !document.querySelector('.sl-tokens').innerText.includes(text))
        await new Promise(requestAnimationFrame)
    return (performance.now() - started) / 1000
}"""


def _start(server: Server, page: Page, whole: bool) -> dict[str, float]:
    started = time.perf_counter()
    server.start()
    waits = {"Start to the open port": time.perf_counter() - started}
    page.goto(server.url, wait_until="commit")
    stages = {"the first scores": "BLEU"} | ({"ROUGE": "ROUGE-L", "METEOR": "METEOR"} if whole else {})
    for stage, metric in stages.items():
        until(page, f".sl-grid td:has-text('{metric}')")
        waits[f"Start to {stage}"] = time.perf_counter() - started
    return waits


def _edit(page: Page, number: int) -> float:
    settle(page)
    text = f"The night train to Vienna {'will not ' * (number % 3)}leave w{number}"
    page.get_by_label("Candidate A", exact=True).fill(text)
    return float(page.evaluate(_EDIT, [f"w{number}"]))


def main() -> None:
    waits: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    ours = ROOT / "app.py"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch(playwright)
        for turn in range(STARTS + 1):
            for script in (ours, BARE):
                # With no models at hand, as the targets leave model metrics aside.
                server = Server(Path(folder), script=script, HF_HUB_CACHE=folder, PYTHONDONTWRITEBYTECODE="")
                try:
                    with browser.new_page() as page:
                        for name, wait in _start(server, page, whole=script == ours).items():
                            waits[name][script] += [wait] if turn else []  # the first makes the database and bytecode
                        if turn == STARTS:
                            page.wait_for_timeout(15_000)  # for the server's warm-up
                            waits["An edit"][script] = [_edit(page, number) for number in range(EDITS)]
                finally:
                    server.kill()
    rows = []
    for name, found in waits.items():
        median, floor = (statistics.median(found[s]) if found[s] else None for s in (ours, BARE))
        rows.append((name, median, max(found[ours]), floor, median and floor and median / floor))
    show(["Wait", "Median, s", "Longest, s", "Bare Streamlit, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
