"""Guesses what each column of a table of texts means, and asks where two readings are plausible."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from scorelens.wording import listing

from . import keys
from .cells import flatten, is_blank_number, is_number, is_numeric
from .names import role_in_name, short_names
from .roles import OUTPUT_ROLES, TEXT_ROLES, Mapped
from .table import IGNORE, NO_HEADER, UNNAMED, Cell, Question, Table, plain_name

_SAMPLE = 2000
# In a long table these hold the output. Elsewhere they may be anything.
_VAGUE_OUTPUT_NAMES = ("result", "reply", "text", "caption", "content")


@dataclass
class _Draft:
    """A table's roles so far. `decided` are the columns that the user has named."""

    table: Table
    roles: dict[str, str]
    decided: set[str]
    questions: list[Question] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def has(self, *roles: str) -> bool:
        return not set(roles).isdisjoint(self.roles.values())

    def columns(self, role: str) -> list[str]:
        return [column for column, found in self.roles.items() if found == role]

    @property
    def open_columns(self) -> list[str]:
        return [column for column in self.table.columns if column not in self.roles]


def _length(cells: Sequence[Cell]) -> float:
    return fmean([len(text) for cell in cells[:_SAMPLE] for text in flatten(cell) if text] or [0])


def _looks_like_tag(cells: Sequence[Cell]) -> bool:
    sample = cells[:_SAMPLE]
    if not all(cell is None or isinstance(cell, str) for cell in sample):
        return False
    return 0 < _length(sample) < 40 and len(set(sample)) <= max(1, min(50, 0.67 * len(sample)))


def _odd_cell(cells: Sequence[Cell]) -> int | None:
    """In a column that is mostly numbers, the first cell that is not one."""
    if sum(map(is_number, cells[:_SAMPLE])) <= len(cells[:_SAMPLE]) / 2:
        return None
    return next((row for row, cell in enumerate(cells) if not (is_number(cell) or is_blank_number(cell))), None)


def _by_name(table: Table, chosen: Mapping[str, str]) -> _Draft:
    roles, runners_up = TEXT_ROLES.by_name(table, chosen)
    draft = _Draft(table, roles, set(TEXT_ROLES.named(table, chosen)))
    draft.questions += [question for question in table.questions if draft.decided.isdisjoint(question.columns)]
    for column in draft.open_columns if not draft.decided else ():
        if re.match(r"ref(erences?)?_", plain_name(column)) and not is_numeric(table.columns[column]):
            roles[column] = "reference"
    if draft.has("contexts"):  # beside passages, a label is a verdict on the answer
        for column in [c for c in roles if plain_name(c) == "label" and c not in draft.decided]:
            del roles[column]
    candidates = draft.columns("candidate")
    rivals = [
        c
        for c in runners_up["candidate"]
        if not is_numeric(table.columns[c]) or is_numeric(table.columns[candidates[0]])
    ]
    if rivals and draft.decided.isdisjoint(candidates):
        rival = rivals[0]
        roles[rival] = IGNORE if draft.has("reference") else "reference"
        question = f'"{candidates[0]}" is taken as the candidate. Is "{rival}" a reference, or another system?'
        draft.questions.append(Question(question, (rival,)))
    return draft


def _name_lone_texts(drafts: Sequence[_Draft]) -> None:
    """A file's only text takes its role from the file's name. Failing that it is an output, unless it stands
    beside its source and nothing else could be the reference."""
    unnamed = []
    for draft in drafts:
        role = role_in_name(draft.table.name)
        if UNNAMED not in draft.open_columns:
            continue
        if draft.table.bare:
            draft.roles[UNNAMED] = role if role and not draft.has(role) else "candidate"
            unnamed += [draft] if role is None and draft.has("source") else []
        elif role in ("source", "reference") and len(drafts) > 1 and not draft.has(role, *OUTPUT_ROLES):
            draft.roles[UNNAMED] = role
    if unnamed and len(drafts) > 1 and not any(draft.has("reference") for draft in drafts):
        unnamed[0].roles[UNNAMED] = "reference"
        if len(unnamed) > 1:
            question = "Is this translation the reference (--ref), or a system's (--cand)?"
            unnamed[0].questions.append(Question(question, (UNNAMED,)))


def _ask_without_header(draft: _Draft) -> None:
    """Nothing but the user can tell a reference from an output."""
    table = draft.table
    if table.header != NO_HEADER or table.bare or draft.decided:
        return
    first, *rest = draft.open_columns
    if len(rest) > 1 and is_numeric(table.columns[first]) and keys.is_distinct(table.columns[first]):
        draft.roles[first], first = "id", rest[0]
    draft.roles[first] = "reference"
    draft.questions.append(Question(f'There is no header. Does "{first}" hold the references?', (first,)))


def _wide_systems(draft: _Draft) -> list[str]:
    """In a table with no candidate column, the other columns that are like the reference are systems."""
    model = next((draft.table.columns[column] for column in draft.columns("reference")), None)
    systems = []
    for column in draft.open_columns:
        cells = draft.table.columns[column]
        if column.startswith("_") or not _length(cells):
            continue
        if (model is not None and is_numeric(model) == is_numeric(cells) and _length(cells) > 0.4 * _length(model)) or (
            not is_numeric(cells) and not _looks_like_tag(cells)
        ):
            systems.append(column)
    return systems


def _find_candidates(draft: _Draft) -> None:
    systems = _wide_systems(draft)
    if not draft.has("system"):
        draft.roles |= dict.fromkeys(systems, "candidate")
        if systems:
            draft.notes.append(f"{draft.table.name}: took each of these columns as a system: {listing(systems, 12)}.")
    elif len(vague := [column for column in systems if plain_name(column) in _VAGUE_OUTPUT_NAMES]) == 1:
        draft.roles[vague[0]] = "candidate"
    elif likely := systems or [c for c in draft.columns("reference") if c not in draft.table.roles]:
        draft.roles[likely[0]] = "candidate"
        question = f'No column is named as a candidate. Does "{likely[0]}" hold the systems\' outputs?'
        draft.questions.append(Question(question, (likely[0],)))


def _by_content(draft: _Draft) -> None:
    """Give the remaining columns roles by what they hold."""
    table, roles, unused = draft.table, draft.roles, []
    per_output = len(draft.columns("candidate")) == 1 or draft.has("system")
    for column in draft.open_columns:
        cells, roles[column] = table.columns[column], IGNORE
        if column.startswith("_") or not _length(cells):
            unused += [f"{column} (empty)"] if not _length(cells) and "." not in column else []
        elif per_output and (odd := _odd_cell(cells)) is not None:
            problem = f'"{str(cells[odd])[:40]}" is not a number, so "{column}" is not taken as a metric.'
            draft.notes.append(str(table.error(odd, problem)))
        elif is_numeric(cells) and per_output and not re.search(r"(^|_)id$", plain_name(column)):
            roles[column] = "number"
        elif _looks_like_tag(cells):
            roles[column] = "tag"
        else:
            unused.append(column)
    if unused:
        draft.notes.append(f"{table.name}: columns not used: {listing(unused, 8)}.")


def guess(tables: Sequence[Table], chosen: Sequence[Mapping[str, str]]) -> list[Mapped]:
    """`chosen` holds, for each table, the roles that the user has named."""
    drafts = [_by_name(table, choice) for table, choice in zip(tables, chosen, strict=True)]
    _name_lone_texts(drafts)
    for draft in drafts:
        draft.notes += keys.check_long_table(draft.table, draft.roles, fixed={*draft.decided, *draft.table.roles})
    keys.find_shared_key(tables, [draft.roles for draft in drafts])
    lacks_outputs = not any(draft.has("candidate", "ranking", "logprobs", "probabilities") for draft in drafts)
    for draft in drafts:
        _ask_without_header(draft)
        if lacks_outputs or (draft.table.header == NO_HEADER and not draft.has("candidate")):
            _find_candidates(draft)
        _by_content(draft)
    answering = [draft for draft in drafts if draft.has(*OUTPUT_ROLES)]
    referring = [draft for draft in drafts if draft.has("reference") and not draft.has(*OUTPUT_ROLES)]
    names = {
        id(draft): name
        for group in (answering, referring)
        for draft, name in zip(group, short_names([draft.table.name for draft in group]), strict=True)
    }
    return [
        Mapped(d.table, d.roles, names.get(id(d), d.table.name), tuple(d.questions), tuple(d.notes)) for d in drafts
    ]
