"""COMET through its real library. The checkpoints are tiny, with seeded weights, so their scores mean nothing."""

import json
import subprocess
import threading

import pandas as pd
import psutil
import pytest

import scorelens
from scorelens.metrics import InputError, UnavailableError, comet_process
from scorelens.teaching.examples import example

pytestmark = [pytest.mark.model, pytest.mark.xdist_group("comet")]
TEXTS = example("Translation")


@pytest.fixture(autouse=True)
def _named_interpreter(comet, home, monkeypatch):
    monkeypatch.setenv(comet_process.SETTING, str(comet.python))


def by_comet_score(comet, model, folder):
    """Write the texts to files, and give comet-score's scores of each system, times 100."""
    files = {
        "source": [item.source for item in TEXTS.items],
        "reference": [item.first_reference for item in TEXTS.items],
    }
    files |= {system: [output.text for output in outputs] for system, outputs in TEXTS.outputs.items()}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    words = ["-s", "source", "-r", "reference", "-t", *TEXTS.systems, "--gpus", "0", "--to_json", "scores.json"]
    checkpoint = comet.folder / model / "checkpoints/model.ckpt"
    subprocess.run([comet.python.with_name("comet-score"), *words, "--model", checkpoint], cwd=folder, check=True)
    scored = json.loads((folder / "scores.json").read_text())
    return {system: [100 * row["COMET"] for row in scored[system]] for system in TEXTS.systems}


@pytest.mark.parametrize("model", ["with", "without"])
def test_the_command_equals_comet_score(comet, command, tmp_path, model):
    expected = by_comet_score(comet, model, tmp_path)
    words = ["--source", tmp_path / "source", *(["--ref", tmp_path / "reference"] if model == "with" else [])]
    words += ["-m", f"comet:model={comet.folder / model}", "--no-cache", "--rows", tmp_path / "rows.csv"]

    def rows_of(*systems):
        printed = command("score", *words, *(word for system in systems for word in ("--cand", tmp_path / system)))
        assert "unbabel-comet:2.2.7" in printed.stdout
        return pd.read_csv(tmp_path / "rows.csv").iloc[:, 2].tolist()

    for system, scores in expected.items():
        assert rows_of(system) == pytest.approx(scores, abs=1e-3)
        assert len(set(scores)) > 6
    # Together, the systems fall into other batches than comet-score's, which moves the last bit of a float16.
    assert rows_of(*expected) == pytest.approx([score for scores in expected.values() for score in scores], abs=0.025)


def test_killing_its_process_loses_no_finished_rows(comet):
    metric, done = f"comet:model={comet.folder / 'with'}", []
    texts = {"sources": [f"quelle {'x' * k}" for k in range(150)], "references": ["a reference"] * 150}
    dataset = scorelens.load(candidates=["an output"] * 150, **texts)

    def servers():
        return [child for child in psutil.Process().children() if "comet_server" in " ".join(child.cmdline())]

    def kill_half_way(spec, progress):
        done.append(progress.done)
        if 0 < progress.done < 150:
            (server,) = servers()
            server.suspend()  # so that it dies with the next rows in its hands
            threading.Timer(1, server.kill).start()

    comet_process.process_of.cache_clear()
    with pytest.raises(UnavailableError, match="Finished work is kept"):
        scorelens.score(dataset, metric, progress=kill_half_way)
    finished, processes = done[-1], set()

    def watch(spec, progress):
        done.append(progress.done)
        processes.update(servers())

    done.clear()
    assert scorelens.score(dataset, metric, progress=watch).results[0].n == 150
    assert (done[0], len(processes)) == (finished, 1)
    assert finished >= 32


def test_refusals_name_their_cause(comet, monkeypatch, tmp_path):
    texts = {"candidates": ["a"], "sources": ["b"]}
    with pytest.raises(InputError, match="needs references"):
        scorelens.score(metrics=f"comet:model={comet.folder / 'with'}", **texts)
    with pytest.raises(UnavailableError, match="is no COMET model"):
        scorelens.score(metrics=f"comet:model={tmp_path}", **texts)
    monkeypatch.delenv(comet_process.SETTING)
    monkeypatch.setattr(comet_process, "own_folder", lambda: tmp_path / "none")
    with pytest.raises(UnavailableError, match="scorelens setup-comet"):
        scorelens.score(metrics="comet", **texts)
