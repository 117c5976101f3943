"""What a paper needs, from the pages."""

import json
import sys
from pathlib import Path

import pytest

import scorelens
from scorelens.workspace import evaluations
from tests.browser.steps import click, download, go, how_computed, looks_right, scored, sees
from tests.metrics.test_comet import TEXTS, by_comet_score


@pytest.mark.model
@pytest.mark.xdist_group("comet")
def test_comet_is_set_up_with_a_click_and_equals_comet_score(serve, visit, comet, tmp_path):
    # The environment has its packages, but is not marked as ready, so that the click only has to finish it.
    folder = tmp_path / "data/scorelens/comet"
    (folder / "lib").mkdir(parents=True)
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    (folder / "lib" / version).symlink_to(comet.python.parents[1] / "lib" / version)
    server = serve(XDG_DATA_HOME=str(tmp_path / "data"))
    evaluations.save(
        server.workspace, "texts", TEXTS.narrow(TEXTS.systems[:1]), ["chrf", f"comet:model={comet.folder / 'with'}"]
    )
    page = visit(f"{server.start().url}/scores")
    sees(page, "COMET needs a Python environment of its own")
    click(page, "Set up COMET")
    page.get_by_role("columnheader", name="COMET").wait_for(timeout=240_000)
    scored(page)
    click(page, "Export")
    click(page, "Report and files", "tab")
    results = json.loads(Path(download(page, "JSON")).read_text())["results"]
    rows = by_comet_score(comet, "with", tmp_path)[TEXTS.systems[0]]
    assert [one["score"] for one in results if "comet" in one["metric"]] == pytest.approx(
        [sum(rows) / len(rows)], abs=1e-3
    )


def test_transcripts_lead_with_wer_and_can_be_verified_and_exported(serve, visit, shared):
    server, folder = serve(), shared / "speech"
    evaluations.save(server.workspace, "speech", scorelens.load(sorted(folder.iterdir())))
    page = visit(f"{server.start().url}/scores", viewport={"width": 1280, "height": 800})
    scored(page)
    sees(page, "The commonest confusions")
    page.locator(".js-plotly-plot").first.hover()
    with page.expect_download() as saved:
        page.locator(".modebar-btn").first.click()
    assert saved.value.suggested_filename == "each-systems-score.svg"
    assert "ibm-laps-16k" in Path(saved.value.path()).read_text()
    how_computed(page)
    click(page, "Verify with the reference libraries")
    sees(page, "The libraries agree.")
    click(page, "Export")
    page.get_by_text("Intervals beside the scores").click()
    sees(page, "In brackets are 95")
    page.keyboard.press("Escape")
    go(page, "Outputs")
    scored(page)
    sees(page, "Of the reference's")
    looks_right(page)
