"""60 raters in Chromium, each saving a card about every 10 s through the real server, while BERTScore runs."""

import random
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from scorelens.metrics import SMALL_MODEL, hub
from scorelens.storage import Database, evaluations
from scorelens.studies import raters, results, store
from scorelens.studies.design import Design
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


def main() -> None:
    hub.fetch(SMALL_MODEL)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server, browser, dataset = Server(Path(folder), SCORELENS_OWNER_KEY=KEY), launch(playwright), wmt()
        db = Database(server.database_url)
        evaluations.save(db, "benchmark", dataset, [f"bertscore:model={SMALL_MODEL}"])
        study = store.create(db, "benchmark", dataset.narrow(sample=100), Design())
        try:
            server.start()
            context = browser.new_context(viewport={"width": 390, "height": 800})
            context.set_default_timeout(120_000)
            pages = [context.new_page() for _ in range(RATERS)]
            for k, page in enumerate(pages):
                page.goto(f"{server.url}/rate?r={raters.invite(db, study.id, f'simulated {k}').token}")
                page.get_by_text("Card 1 of").wait_for()
            owner = context.new_page()
            owner.goto(f"{server.url}/scores")
            owner.get_by_role("textbox", name="Owner key").fill(KEY)
            owner.get_by_role("button", name="Sign in").click()
            owner.get_by_role("button", name="Start").click()
            owner.get_by_text("left").wait_for()
            for page in pages:
                page.evaluate(_RATE, [CARDS, 10_000 * random.random()])
            waits = [wait for page in pages for wait in page.evaluate("window.waits")]
            scoring = owner.get_by_role("button", name="Cancel").is_visible()
        finally:
            server.kill()
        row = (len(waits), results.progress(db, study).done, scoring, *np.percentile(waits, [50, 95, 100]))
    show(["Cards sent", "Cards stored", "Still scoring", "Median, s", "95th percentile, s", "Longest, s"], [row])


if __name__ == "__main__":
    main()
