"""A Qualtrics export: column names, then the questions' texts, then (in CSV) their import ids, then the responses."""

import re

from scorelens.wording import plural

from ..file import File
from ..table import plain_name
from .format import Format, Records
from .forms import responses

_BOOKKEEPING = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|duration.*|finished|responseid|recipient.*|external.*"
    r"|location.*|distributionchannel|userlanguage|q_.*|.*_(first_click|last_click|page_submit|click_count|do)"
)
_PREVIEWS = ("1", "Survey Preview", "2", "Survey Test", "8", "Spam")


def _title(text: str) -> str:
    """A matrix's columns are titled "question - row"."""
    question, dash, row = text.strip().rpartition(" - ")
    return f"{question} [{row}]" if dash and not row.endswith("]") and row != "Selected Choice" else text.strip()


def _read(file: File) -> Records:
    header, texts, *rows = file.grid.rows[file.header_with("responseid") or 0 :]
    names = list(map(plain_name, header))
    rows = [row for row in rows if not any(cell.startswith('{"ImportId"') for cell in row)]
    real = [row for row in rows if "status" not in names or row[names.index("status")] not in _PREVIEWS]
    titles = ["" if _BOOKKEEPING.fullmatch(name) else _title(text) for name, text in zip(names, texts, strict=True)]
    dropped = len(rows) - len(real)
    return responses(file, titles, real, [f"{plural(dropped, 'preview or test')} left out."] if dropped else [])


FORMATS = (
    Format(
        "qualtrics",
        "a Qualtrics export",
        'As a form, by the questions\' texts. In "Text 1 - Fluency" the matrix row is the dimension. Previews are left '
        "out.",
        lambda file: (k := file.header_with("responseid")) is not None and file.header_with("response_id") == k + 1,
        _read,
        "ratings",
    ),
)
