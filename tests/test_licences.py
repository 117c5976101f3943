"""Teams can import Scorelens under Apache-2.0 only if nothing that it installs is under the GPL."""

import re
from importlib.metadata import distribution

from packaging.requirements import Requirement

from tests.server import ROOT

GPL = re.compile(r"\bA?GPL|GNU (Affero )?General Public")


def licence(name):
    """As declared. The `License` field may hold whole texts, of bundled parts too, so its first line is read."""
    metadata = distribution(name).metadata
    classifiers = [line for line in metadata.get_all("Classifier", []) if line.startswith("License ::")]
    return metadata.get("License-Expression") or " ".join(
        [*classifiers, metadata.get("License", "").partition("\n")[0]]
    )


def installed_by(requirements, extras=("",), seen=None):
    seen = set() if seen is None else seen
    for requirement in map(Requirement, requirements):
        applies = not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in extras)
        if applies and requirement.name not in seen:
            seen.add(requirement.name)
            installed_by(distribution(requirement.name).requires or [], ("", *requirement.extras), seen)
    return seen


def test_no_dependency_is_under_the_gpl():
    names = installed_by(line for line in (ROOT / "requirements.txt").read_text().splitlines() if line[0] != "#")
    assert {"psycopg-binary", "certifi"} <= names
    assert GPL.search(licence("krippendorff"))
    assert [name for name in names if GPL.search(licence(name))] == []
