"""The wait for the next output while reviewing, in Chromium, on 100,000 outputs against 1,000."""

import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import scorelens
from scorelens.workspace import evaluations, reviews
from tests.server import Server, launch, settle

from .common import show, until
from .scale import write_table

SYSTEMS, REVIEWED, STEPS = 4, 300, 30
# Playwright's own waiting would blur the timing, so the page times itself: from the key to the new panel's state.
_TIME_A_STEP = """() => {
    const root = [...document.querySelectorAll("*")].map(e => e.shadowRoot?.querySelector(".review")).find(Boolean)
    const before = root.dataset.output
    window.step = new Promise((done) => {
        let started
        window.addEventListener("keydown", () => (started = performance.now()), { once: true, capture: true })
        const look = () => root.dataset.output !== before && root.querySelector(".status").textContent
            ? done((performance.now() - started) / 1000) : setTimeout(look, 2)
        look()
    })
}"""


def _step(page: Page, key: str) -> float:
    page.evaluate(_TIME_A_STEP)
    page.keyboard.press(key)
    waited = float(page.evaluate("window.step"))
    settle(page, 600)
    return waited


def _waits(page: Page, folder: Path, outputs: int) -> dict[str, list[float]]:
    server = Server(folder / f"home{outputs}", HF_HUB_CACHE=str(folder / "no-models"))
    workspace, dataset = server.workspace, scorelens.load(write_table(folder / "log.csv", outputs // SYSTEMS, SYSTEMS))
    key = evaluations.save(workspace, "log", dataset, ["bleu", "chrf"])
    evaluation = evaluations.listed(workspace)[0]
    sample = reviews.grow_sample(workspace, evaluation, 2 * REVIEWED // SYSTEMS).design.sample
    for number, (item, system) in enumerate((i, s) for i in sample[: REVIEWED // SYSTEMS] for s in dataset.systems):
        reviews.answer(workspace, reviews.Request(key, item, system, new_label=f"label {number % 8}", note="A note."))
    server.start()
    try:
        page.goto(f"{server.url}/scores")
        until(page, ".sl-grid:has-text('BLEU'):has-text('chrF')")
        settle(page, 600)
        waits = {}
        for name, which, press in (("Sorted, J", "All outputs", "j"), ("The sample, 0", "The random sample", "0")):
            page.goto(f"{server.url}/segments?outputs.mode=Review&outputs.which={which}")
            until(page, ".review .progress:has-text('reviewed')")
            settle(page, 600)
            waits[name] = [_step(page, press) for _ in range(STEPS)]
        return waits
    finally:
        server.kill()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 800})
        small, large = (_waits(page, Path(folder), outputs) for outputs in (1000, 100_000))
    rows = []
    for name, waits in large.items():
        usual, before = statistics.median(waits), statistics.median(small[name])
        rows.append((name, before, usual, max(waits), usual / before))
    show(["List and key", "1,000: median, s", "100,000: median, s", "100,000: longest, s", "Ratio"], rows)


if __name__ == "__main__":
    main()
