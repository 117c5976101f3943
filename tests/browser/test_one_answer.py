"""What is on the page is what is exported, and a link keeps what is in view."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import scorelens
from scorelens.analysis.decisions.rules import Requirement, Rule
from scorelens.metrics import STANDARD_RUBRIC
from scorelens.studies.design import Design
from scorelens.workspace import access, evaluations, studies
from scorelens.workspace.importing import import_ratings
from tests.browser.steps import (
    click,
    close_dialog,
    download,
    go,
    how_computed,
    looks_right,
    scored,
    sees,
    sign_in,
    table,
)
from tests.rating import SimulatedRater
from tests.server import choose

pytestmark = pytest.mark.xdist_group("second browser")

WORDS = np.array([f"w{k}" for k in range(15)])
FIGURE = re.compile(r"(?<![\w.])\d+\.\d+")


def save(workspace):
    """The new system is closer to the first reference, and the old one to the second. A judge failed on a fifth of
    the old one's outputs. People's ratings are simulated."""
    generator, rows, ratings = np.random.default_rng(0), [], []
    for k in range(240):
        for system, level in (("old", 0.0), ("new", 0.6)):
            z = generator.normal(level)
            output = " ".join(np.where(generator.normal(z, size=15) > 0, WORDS, "other"))
            item = {"id": k, "topic": "ab"[k % 2], "doc": f"d{k // 4}", "system": system}
            references = {"reference_1": " ".join(WORDS), "reference_2": "other " * 14 + "end"}
            quality = None if system == "old" and k % 5 == 0 else 3 + z
            rows.append(item | references | {"output": output, "quality": quality})
            if k < 150:
                ratings.append({"id": k, "system": system, "rater": "x", "fluency": np.clip(round(3 + z), 1, 5)})
    key = evaluations.save(workspace, "trial", scorelens.load(rows), ["chrf", "column:name=quality"])
    simulated = scorelens.load_ratings([rating | {"simulated": True} for rating in ratings])
    import_ratings(workspace, "ratings", simulated, None, key)
    return key


def numbers_in(value):
    if isinstance(value, dict | list):
        return [n for entry in (value.values() if isinstance(value, dict) else value) for n in numbers_in(entry)]
    return [value] if isinstance(value, int | float) else []


def missing(shown, values):
    """A page rounds further than an export, and may state a gap from the other system's side."""

    def is_among(figure):
        half_a_digit = 0.5 * 10 ** -len(figure.partition(".")[2])
        return any(abs(abs(value) - float(figure)) <= half_a_digit + 1e-9 for value in values)

    return {figure for figure in shown if not is_among(figure)}


def figures_on(page):
    texts = page.locator(".sl-grid, .sl-lead, .sl-checks").filter(visible=True).all_inner_texts()
    return {figure for text in texts for figure in FIGURE.findall(re.sub(r"< ?0\.001", "", text))}


def assert_all_are_exported(page, shown, sentence):
    click(page, "Export")
    latex = download(page, "LaTeX table").read_text()
    click(page, "Report and files", "tab")
    report = html.unescape(re.sub(r"(?s)<script.*?</script>", "", download(page, "Report").read_text()))
    document = json.loads(download(page, "JSON").read_text())
    sheets = pd.read_excel(download(page, "XLSX"), None, engine="openpyxl")
    close_dialog(page)
    del document["rows"], sheets["Rows"]  # so many numbers would match any figure by chance
    cells = [value for sheet in sheets.values() for value in sheet.to_numpy().ravel().tolist()]
    exported = {
        "LaTeX": list(map(float, FIGURE.findall(latex))),
        "HTML": list(map(float, FIGURE.findall(report))),
        "JSON": numbers_in(document),
        "XLSX": numbers_in(cells),
    }
    assert {name: missing(shown, values) for name, values in exported.items()} == {name: set() for name in exported}
    for text in (latex.replace("\\", ""), report, json.dumps(document), " ".join(map(str, cells))):
        assert sentence in text
        assert "A random sample of 180 of the 240 items (seed 3)." in text
        assert "Scored against reference_1 alone" in text
        assert "resampled together" in text


def test_every_figure_of_compare_and_decide_is_in_every_export(serve, visit):
    server = serve()
    key = save(server.workspace)
    rule = Rule((Requirement("better", "chrf"), Requirement("no-worse", "quality", 0.5)), "old", "new", "topic")
    evaluations.set_rule(server.workspace, key, rule)
    page = visit(f"{server.start().url}/compare?e={key}&sample=180&seed=3&reference=reference_1")
    scored(page)
    choose(page, "Groups", "By topic")
    click(page, "Resample them together")
    sees(page, "are resampled together, as")
    shown = set()
    for label in ("quality", "Simulated fluency", "chrF"):
        choose(page, "Compare on", label)
        scored(page)
        click(page, "All pairs", "tab")
        sees(page, "B wins / ties / loses")
        shown |= figures_on(page)
    looks_right(page)
    assert len(shown) > 45
    assert_all_are_exported(page, shown, "")
    click(page, "May it ship?", "link")
    sees(page, "The bar is the 95% interval")
    looks_right(page)
    assert_all_are_exported(page, figures_on(page), page.locator(".sl-lead.sl-callout").inner_text())


def test_links_keep_the_narrowing_and_the_rows_download_whole(serve, visit):
    server = serve()
    key = save(server.workspace)
    page = visit(f"{server.start().url}/scores?e={key}&sample=180&seed=3&reference=reference_2")
    scored(page)
    sees(page, "old scores best on chrF")
    score = table(page)["old"]["chrF"]
    click(page, "Export")
    latex = download(page, "LaTeX table").read_text()
    assert not missing({score.removeprefix("★ ")}, [float(re.search(r"old & \D*([\d.]+)", latex)[1])])
    close_dialog(page)
    click(page, "Is the gap real?", "link")
    sees(page, "old beats new")
    sees(page, "(seed 3). Scored against reference_2 alone")
    assert table(page)["1"]["chrF"] == score
    page.go_back()
    click(page, "Read the worst outputs", "link")
    sees(page, "(seed 3). Scored against reference_2 alone")
    click(page, "Export")
    rows = pd.read_csv(download(page, "Download"))
    close_dialog(page)
    assert (len(rows), rows["references"].nunique()) == (360, 1)
    page.get_by_test_id("stDataFrame").first.hover()
    expect(page.get_by_role("button", name="Search").first).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)


def test_clusters_and_the_test_hold_through_a_reload_and_on_the_ratings_page(serve, visit):
    server = serve()
    rows = [
        {"id": k, "doc": f"d{k // 4}", "system": system, "reference": "a b", "output": "a b" if k % step else "c"}
        for system, step in (("old", 2), ("new", 5))
        for k in range(48)
    ]
    dataset = scorelens.load(rows)
    saved = evaluations.save(server.workspace, "documents", dataset, ["em"])
    made = studies.create(server.workspace, "study", dataset, Design(STANDARD_RUBRIC[:1]), saved)
    SimulatedRater.invited(server.workspace, made).rate_all(lambda output, _: 5 if output.text == "a b" else 2)
    key = access.reset_key(server.workspace)
    page = sign_in(visit(f"{server.start().url}/compare"), key)
    click(page, "Test")
    page.get_by_text("Approximate randomisation", exact=True).click()
    page.keyboard.press("Escape")
    how_computed(page)
    sees(page, "The method is approximate randomisation")
    page.reload()
    how_computed(page)
    sees(page, "The method is approximate randomisation")
    go(page, "Ratings")
    click(page, "Resample them together")
    page.reload()
    sees(page, "are resampled together, as 12 clusters")
    go(page, "Studies")
    click(page, "New study")
    for purpose in ("Which is better", "Rate quality"):
        click(page, purpose, "radio")
    sees(page, "cards, about")
    expect(page.get_by_test_id("stMultiSelect").filter(has_text="Questions")).to_contain_text("quality")
