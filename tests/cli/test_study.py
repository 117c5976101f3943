"""Setting up a study with the command, and in Python."""

import json

import pytest
from click.testing import CliRunner

import scorelens
from scorelens.cli import main
from scorelens.workspace import Workspace, evaluations, studies
from tests.rating import SimulatedRater

ROWS = [{"id": k, "system": s, "source": f"source {k}", "output": f"{s} says {k}"} for k in range(40) for s in "ABC"]


@pytest.fixture
def study(home, tmp_path):
    file = tmp_path / "outputs.jsonl"
    file.write_text("\n".join(map(json.dumps, ROWS)))
    return lambda *words: CliRunner().invoke(main, ["study", "pilot", "--from", str(file), *words])


def test_the_links_lead_to_cards(study):
    result = study("--purpose", "Rate quality", "--goal", "best", "--budget", "60", "--raters", "2", "--format", "json")
    made, workspace = json.loads(result.stdout), Workspace.default()
    assert (made["name"], studies.find(workspace, made["id"]).design.goal.budget) == ("pilot", 60)
    cards = [SimulatedRater(workspace, token=link.partition("/rate?r=")[2]).step().card for link in made["links"]]
    assert [card.task for card in cards] == [0, 1]
    assert "That is too small to detect a gap of 0.2 points of quality" in result.stderr
    assert "There is already a study" in study("--purpose", "pass").stderr


def test_python_makes_one_link_for_a_saved_evaluation(home):
    key = evaluations.save(Workspace.default(), "texts", scorelens.load(ROWS))
    made = scorelens.study("pilot", "saved:texts", purpose="which-is-better", goal="compare", systems=["C", "A"])
    stored = studies.find(Workspace.default(), made.id)
    assert made.links == [f"http://localhost:8501/rate?join={stored.join_token}"]
    assert (stored.evaluation_id, studies.texts(Workspace.default(), stored).systems) == (key, ("C", "A"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--purpose taste", "Choose from quality"),
        ("--purpose pass --goal compare", "Choose the two systems to compare"),
        ("--purpose pass --goal best --system A", "at least two systems"),
        ("--purpose pass --goal best --sample 5", "at least 10 items"),
        ("--purpose pass --goal best --margin 5", "5 percentage points are 0.05"),
        ("--purpose pass --goal best --budget 20", "10 items, or about 33 cards"),
        ("--purpose pass --budget 2", "one item takes 3"),
        ("--purpose pass --raters 0", "1 to 2,000 raters"),
        ("--purpose labels", "--label"),
        ("--purpose labels --label rude --goal best", "labels have no single score"),
        ("--purpose preference --goal best -m length", "not with votes"),
        ("--purpose pass --whole-documents", "need a tag"),
    ],
)
def test_a_refusal_names_its_cause_and_stores_nothing(study, words, message):
    result = study(*words.split())
    assert (result.exit_code, studies.listed(Workspace.default())) == (2, [])
    assert message in result.stderr
