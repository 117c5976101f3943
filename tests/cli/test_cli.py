import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from scorelens.reports.files import ratings_frame, to_csv
from scorelens.teaching.examples import path, simulated_ratings
from tests.samples import near
from tests.server import ROOT

TRANSLATION = path("Translation")


@pytest.fixture(autouse=True)
def _files(home):
    Path("gold").write_text("the ferry leaves at noon\ntickets are sold on board\n")
    Path("z.txt").write_text("the ferry leaves at noon\n\n")
    Path("ref-like.txt").write_text("the ferry leaves at noon\npurple monkeys dislike algebra\n")
    Path("ratings.csv").write_text(to_csv(ratings_frame(simulated_ratings())))


def test_score(command):
    done = command(
        "score",
        "--ref",
        "gold",
        "--cand",
        "z.txt",
        "--cand",
        "ref-like.txt",
        "-m",
        "BLEU",
        "-m",
        "rouge1:stem=no",
        "--format",
        "json",
        "--rows",
        "rows.csv",
        "--no-cache",
    )
    results = json.loads(done.stdout)["results"]
    assert [(r["system"], r["metric"], r["score"]) for r in results] == [
        ("z", "BLEU", near(36.79)),
        ("z", "rouge1:stem=no", 50),
        ("ref-like", "BLEU", near(53.42)),
        ("ref-like", "rouge1:stem=no", 50),
    ]
    assert set(results[0]) == {"system", "metric", "score", "n", "signature", "details", "notes"}
    assert "counts as a failure" in done.stderr
    assert Path("rows.csv").read_text().splitlines()[:3] == [
        "id,system,BLEU,rouge1:stem=no",
        "1,z,100.0,100.0",
        "2,z,0.0,0.0",
    ]
    assert not Path("home").exists()


def test_without_m_every_metric_that_fits_and_needs_no_model(command):
    def names(file):
        return {row["metric"] for row in csv.DictReader(command("score", file, "--format", "csv").stdout.splitlines())}

    assert {"bleu", "chrf", "ter", "rougeSU", "meteor", "em", "distinct"} <= names(TRANSLATION)
    assert not {"bertscore", "mrr", "overlap", "accuracy"} & names(TRANSLATION)
    assert {"mrr", "p@5", "overlap"} <= names(path("RAG"))


@pytest.mark.parametrize(
    ("words", "key", "fields"),
    [
        (
            ["compare", TRANSLATION, "-m", "chrf", "--ratings", "ratings.csv"],
            "pairs",
            "metric a b delta low high p p_adjusted",
        ),
        (["agreement", "ratings.csv"], "dimensions", "dimension alpha fleiss_kappa notes"),
        (
            ["correlate", TRANSLATION, "-m", "chrf", "--ratings", "ratings.csv"],
            "correlations",
            "metric dimension level pearson spearman kendall",
        ),
    ],
)
def test_json_keys_and_other_formats(command, words, key, fields):
    done = command(*words, "--format", "json")
    assert set(fields.split()) <= set(json.loads(done.stdout)[key][0])
    assert "simulated" in done.stderr
    for style, sign in {"table": "-----", "csv": fields.split()[0], "latex": r"\toprule", "markdown": "|:--"}.items():
        assert sign in command(*words, "--format", style).stdout


def test_retrieval_takes_several_runs_after_one_flag(command):
    Path("qrels").write_text("q 0 a 1\n")
    Path("one.run").write_text("q Q0 a 1 2 x\nq Q0 b 2 1 x\n")
    Path("two.run").write_text("q Q0 a 1 1 x\nq Q0 b 2 1 x\n")  # a tie, which b wins
    done = command("retrieval", "--qrels", "qrels", "--run", "one.run", "two.run", "-m", "mrr", "--format", "json")
    assert [(r["system"], r["score"]) for r in json.loads(done.stdout)["results"]] == [("one", 100), ("two", 50)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["score"], "no input"),
        (["score", "nowhere.csv"], "nowhere.csv cannot be read"),
        (["score", TRANSLATION, "-m", "mrr"], "needs ranking and judgments"),
        (["score", TRANSLATION, "--map", "nope=id"], 'no column "nope"'),
        (["score", TRANSLATION, "-m", "em", "--rows", "no/such/folder.csv"], "cannot be written"),
        (["compare", TRANSLATION, "-m", "em", "--baseline", "x"], "Choose from: careful"),
        (["compare", "--ref", "gold", "--cand", "z.txt", "-m", "em"], "two systems"),
        (["retrieval", "--qrels", "gold", "--run", "gold"], "gold, row 1"),
        (["correlate", path("RAG"), "-m", "mrr", "--ratings", "ratings.csv"], "No rating matches"),
    ],
)
def test_bad_input_exits_2_with_the_cause(command, words, message):
    done = command(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_the_metrics_page_is_generated_from_the_registry(command):
    assert command("metrics").stdout == (ROOT / "docs/metrics.md").read_text(encoding="utf-8"), "run `make docs`"


@pytest.mark.slow
def test_the_docs_examples_run(tmp_path):
    """Blocks marked `sh` or `python` run, page by page, in a folder with the checkout's examples. `bash` ones
    start servers."""
    (tmp_path / "scorelens").mkdir()
    (tmp_path / "scorelens/teaching").symlink_to(ROOT / "scorelens/teaching")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    blocks = [
        block
        for page in pages
        for block in re.findall(
            r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
        )
    ]
    assert len(blocks) >= 6
    for language, code in blocks:
        program = ["sh", "-e", "-c"] if language == "sh" else [sys.executable, "-P", "-c"]
        done = subprocess.run([*program, code], env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, code + done.stderr
