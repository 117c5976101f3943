"""A user's own metric."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import jiwer
import pytest

import scorelens
from scorelens.metrics import REGISTRY, InputError
from scorelens.teaching.examples import example, path, simulated_ratings
from tests.samples import near

PLUGIN = '''
import scorelens

@scorelens.metric(label="Brief", percent=True)
def brief(candidate, most=5):
    """Whether the output is short."""
    words = len(candidate.split())
    return 100 * (words <= most), f"{words} words"
'''


@pytest.fixture(autouse=True)
def _files(home, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(PLUGIN)
    Path("out.txt").write_text("one two\none two three four five six\nthree words here\nfour words are here\n")
    before = dict(REGISTRY)
    yield
    REGISTRY.clear()
    REGISTRY.update(before)


def results(command, *words):
    done = command("score", "--cand", "out.txt", *words, "--format", "json")
    return {found["metric"]: found for found in json.loads(done.stdout)["results"]}


def test_it_is_scored_unasked_and_has_options_and_reasons(command):
    assert results(command, "--plugin", "mine.py")["brief"]["score"] == 75
    assert (
        results(command, "--plugin", "mine.py", "-m", "brief:most=2", "--rows", "r.csv")["brief:most=2"]["score"] == 25
    )
    assert Path("r.csv").read_text().splitlines()[1] == "1,out,100.0,2 words"
    assert "Whether the output is short." in command("metrics", "brief", "--plugin", "mine.py").stdout


@pytest.mark.parametrize("costly", [False, True])
def test_an_edit_changes_the_signature_and_the_score(command, costly):
    found = []
    for factor in ("100", "200"):  # the same length, and within a second
        Path("mine.py").write_text(PLUGIN.replace("percent=True", f"costly={costly}").replace("100", factor))
        found.append(results(command, "--plugin", "mine.py", "-m", "brief")["brief"])
    assert [one["score"] for one in found] == [75, 150]
    assert len({re.search(r"\|source:(\w{12})\|", one["signature"])[1] for one in found}) == 2


def test_a_costly_function_is_stored_by_what_it_reads():
    calls = []

    @scorelens.metric(costly=True)
    def on_topic(candidate, tags):
        calls.append(candidate)
        return tags["topic"] in candidate

    def score(topic, reference):
        rows = [{"candidate": "a ferry", "topic": topic, "reference": reference}]
        return scorelens.score(rows, "on_topic", columns={"topic": "tag"}).results[0].score

    assert [score("ferry", "one"), score("ferry", "another"), score("train", "one")] == [1, 1, 0]
    assert len(calls) == 2


def test_it_serves_in_comparisons_and_correlations():
    @scorelens.metric(higher_is_better=False)
    def surplus(candidate, reference):
        return len(candidate.split()) - len(reference.split())

    dataset = example("Translation")
    words = {system: sum(len(o.text.split()) for o in outputs) for system, outputs in dataset.outputs.items()}
    pair = scorelens.compare(dataset, "surplus", baseline="careful").pairs[0]
    assert (pair.delta, pair.p is not None) == (near((words[pair.b] - words["careful"]) / 12, 1e-9), True)
    assert set(scorelens.correlate(dataset, "surplus", ratings=simulated_ratings()).to_frame()["metric"]) == {"surplus"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return 100", "return 1 / 0 + 100", 'brief failed on item "1": ZeroDivisionError'),
        ('100 * (words <= most), f"{words} words"', '"short"', "it returned a str"),
        ("most=5", "most", 'the parameter "most"'),
        ("def brief", "def bleu", 'has a metric "bleu" already'),
        ("def brief(", "def brief((", "mine.py cannot be loaded: SyntaxError"),
        ("@scorelens", "# @scorelens", "defines no metric"),
    ],
)
def test_a_mistake_is_named(command, old, new, message):
    Path("mine.py").write_text(PLUGIN.replace(old, new))
    done = command("score", "--cand", "out.txt", "--plugin", "mine.py")
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_none_is_left_out_with_a_note():
    scorelens.metric(name="sometimes")(lambda candidate: {"a": 2, "b": float("nan")}.get(candidate))
    (found,) = scorelens.score(candidates=["a", "b", "c"], metrics="sometimes").results
    assert (found.score, found.n, found.notes) == (2, 1, ["n/a: the function gave no number. (2 rows: 2, 3)"])


def test_its_parameters_say_what_it_needs():
    scorelens.metric(name="counted")(lambda references: len(references))
    with pytest.raises(InputError, match="needs references"):
        scorelens.score(candidates=["a"], metrics="counted")


def test_the_operators_settings_name_plugins(command, monkeypatch):
    monkeypatch.setenv("SCORELENS_PLUGINS", "mine.py")
    assert results(command, "-m", "brief")["brief"]["score"] == 75


@pytest.mark.slow
def test_an_installed_package_is_found_and_a_broken_one_is_reported():
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text("[scorelens.metrics]\nbroken = absent\nmine = mine\n")
    words = [sys.executable, "-m", "scorelens", "score", "--cand", "out.txt", "-m", "brief"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert ("75.00" in done.stdout, "The plugin broken cannot be loaded" in done.stderr) == (True, True)


@pytest.mark.slow
def test_the_reproduction_bundle_carries_it():
    scores = scorelens.report(path("Translation"), "kit.zip", "brief:most=9", plugins="mine.py").scores
    zipfile.ZipFile("kit.zip").extractall("kit")
    Path("mine.py").unlink()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    again = json.loads(subprocess.check_output(["sh", "kit/reproduce.sh", "--format", "json"], env=environment))
    assert [(r["score"], r["signature"]) for r in again["results"]] == [(r.score, r.signature) for r in scores.results]


def test_a_plugin_with_counts_gets_the_corpus_score_and_its_interval():
    @scorelens.metric(percent=True, higher_is_better=False, from_sums=lambda errors, words: 100 * errors / words)
    def own_wer(candidate, reference):
        found = jiwer.process_words(reference, candidate)
        return {"errors": found.substitutions + found.deletions + found.insertions, "words": len(reference.split())}

    references = [" ".join("abcdefgh"[: 1 + k % 8]) for k in range(30)]
    outputs = {"A": [text.replace("a", "x") for text in references], "B": [text[:5] for text in references]}
    ours, built_in = scorelens.compare(candidates=outputs, references=references, metrics=["own_wer", "wer"]).pairs
    assert (ours.score_a, ours.low, ours.high, ours.p) == pytest.approx(
        (built_in.score_a, built_in.low, built_in.high, built_in.p)
    )

    @scorelens.metric(from_sums=lambda errors, words: errors / words)
    def forgetful(candidate):
        return {"errors": 1}

    with pytest.raises(InputError, match="a dict with the counts errors, words"):
        scorelens.score(candidates=["a"], metrics="forgetful")
