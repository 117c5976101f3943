"""A Mechanical Turk batch: a row per assignment, with Input. and Answer. columns."""

import json
from typing import Any

from scorelens.wording import plural

from ..file import File, Record
from ..roles import RATING_ROLES
from ..table import plain_name
from .format import Format, Records

_COLUMNS = ("hitid", "workerid")


def _under(prefix: str, assignment: Record) -> Record:
    return {name[len(prefix) :]: value for name, value in assignment.items() if name.lower().startswith(prefix)}


def _answers(assignment: Record) -> Record:
    """Crowd HTML Elements write a radio group as a true or false for each option, in columns or in one JSON cell."""
    given: dict[str, Any] = _under("answer.", assignment)
    packed = next((given.pop(name) for name in list(given) if name.lower() == "taskanswers"), None)
    for name, value in json.loads(packed)[0].items() if packed else ():
        given |= {f"{name}.{option}": v for option, v in value.items()} if isinstance(value, dict) else {name: value}
    answers: Record = {}
    for name, value in given.items():
        question, _, option = name.rpartition(".")
        if not question or str(value).lower() not in ("true", "false", ""):
            answers[name.removesuffix(".label")] = value
        elif str(value).lower() == "true":
            answers[question] = f"{answers[question]}, {option}" if question in answers else option
    return answers


def _read(file: File) -> Records:
    rows, rejected = [], 0
    for assignment in file.records_with(*_COLUMNS):
        own = {plain_name(name): value for name, value in assignment.items()}
        if str(own.get("assignmentstatus")).strip().lower() == "rejected":
            rejected += 1
            continue
        inputs = _under("input.", assignment)
        item, system = (RATING_ROLES.best(role, inputs) for role in ("id", "system"))
        about = {"id": inputs[item] if item else own["hitid"], "system": inputs[system] if system else None}
        rows.append(_answers(assignment) | about | {"rater": own["workerid"]})
    return Records(rows, notes=[f"{plural(rejected, 'rejected assignment')} left out."] if rejected else [])


FORMATS = (
    Format(
        "mturk",
        "a Mechanical Turk batch",
        "`Input.id` (or the HIT) is the item, and each `Answer.` column a dimension. Rejected work is left out.",
        lambda file: any(_under("answer.", assignment) for assignment in file.records_with(*_COLUMNS)[:1]),
        _read,
        "ratings",
    ),
)
