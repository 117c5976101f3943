"""What the docs say to do works, and the generated pages are current."""

import re
import shutil
import subprocess
import sys

import pytest

from scorelens.reference import reference
from tests.server import ROOT


def test_the_python_reference_is_generated_from_the_code():
    assert reference() == (ROOT / "docs/python-api.md").read_text(encoding="utf-8"), "run `make docs`"


@pytest.mark.slow
def test_a_new_metric_and_a_new_format_are_each_one_file_and_one_line(tmp_path):
    """Does what docs/architecture.md says, in a copy."""
    for package in ("metrics", "scorelens"):
        shutil.copytree(ROOT / package, tmp_path / package)
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    steps = re.findall(r'rite\s`(\S+)`, and add `(".+?")` to the list in\s`(\S+)`.*?```py\n(.*?)```', page, re.DOTALL)
    for file, entry, registry, code in steps:
        (tmp_path / file).write_text(code)
        listed = (tmp_path / registry).read_text()
        (tmp_path / registry).write_text(listed.replace("_MODULES = (", f"_MODULES = ({entry},"))
    card = '{"front": "Peru", "back": "Lima", "typed": "%s", "seconds": 3}'
    (tmp_path / "a.json").write_text(f'{{"deck": [{card % "Lima"}, {card.replace("Peru", "Its capital") % "Cusco?"}]}}')
    score = [sys.executable, "-m", "scorelens", "score", "a.json", "-m", "questions"]
    done = subprocess.run(score, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (len(steps), "50.00" in done.stdout, "read as a flashcard deck" in done.stderr) == (2, True, True)
