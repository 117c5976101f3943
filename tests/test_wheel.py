"""The built wheel, used from a folder in which the user has a metrics.py of their own."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.browser.steps import click, go, rate, sees
from tests.server import ROOT, Server

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]  # so that it is built once


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment with the wheel, which borrows its dependencies from this one but not the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT], check=True, capture_output=True
    )
    (wheel,) = folder.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()} == {"scorelens"}
    venv.create(folder / "env")
    install = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python", "install", "--no-deps", wheel]
    subprocess.run(install, check=True, capture_output=True)
    (site,) = folder.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return str(folder / "env/bin/scorelens")


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "metrics.py").write_text("raise SystemExit('not ours')")
    return tmp_path


def test_the_wheel_is_typed(installed):
    assert list(Path(installed).parents[1].glob("lib/*/site-packages/scorelens/py.typed"))


@pytest.mark.parametrize("install", ["wheel", "editable"])
def test_score(install, installed, elsewhere):
    """With -m, Python looks in the working folder first."""
    python = Path(installed).with_name("python") if install == "wheel" else sys.executable
    (elsewhere / "data.csv").write_text("reference,candidate\na b c d,a b c d\n")
    words = [python, "-m", "scorelens", "score", "data.csv", "-m", "bleu"]
    assert "100.00" in subprocess.check_output(words, cwd=elsewhere, text=True)


def test_in_a_checkout_metrics_has_one_name():
    done = subprocess.run(
        [sys.executable, "-c", "import metrics"], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert "Import this package as scorelens.metrics." in done.stderr


def test_serve(installed, elsewhere, browser):
    server = Server(elsewhere, command=(installed,), HF_HUB_CACHE=str(elsewhere)).start()
    page = browser.new_page()
    try:
        page.goto(server.url)
        sees(page, "76.12")
        go(page, "Rate")
        click(page, "Translation example")
        page.get_by_label("Your name").fill("simulated")
        click(page, "Start rating")
        rate(page, "55555")
    finally:
        server.kill()
    assert "Traceback" not in server.log.read_text()
