"""Guesses what each column of a table of texts means, and asks where two readings are plausible."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from statistics import fmean

from scorelens.wording import listing

from .cells import flatten, is_blank_number, is_number, is_numeric
from .roles import IGNORE, PRESETS, TEXT_ROLES, Mapped, Question
from .table import UNNAMED, Cell, Table, plain_name

OUTPUT_ROLES = frozenset(["candidate", "contexts", "ranking", "logprobs", "probabilities", "number"])
_FILE_ROLES = {
    "candidate": r"hyps?|cands?|candidates?|preds?|predictions?|outputs?",
    "reference": r"refs?[a-z]?|references?|gold|targets?|tgt|truth",
    "source": r"src|sources?|questions?|inputs?",
}
_SAMPLE = 2000


def _file_role(name: str) -> str:
    parts = re.split(r"[\W\d_]+", PurePath(name).name.lower())
    return next(
        (role for role, pattern in _FILE_ROLES.items() if any(re.fullmatch(pattern, p) for p in parts)), "candidate"
    )


def short_names(files: Sequence[str]) -> list[str]:
    """What tells the files apart: test.hyp.A.de and test.hyp.B.de are A and B."""
    paths = [PurePath(file) for file in files]
    if (
        len(paths) > 1
        and len({path.name for path in paths}) == 1
        and len({path.parent.name for path in paths}) == len(paths)
    ):
        return [path.parent.name for path in paths]
    split = [(path.stem if re.fullmatch(r"\.[A-Za-z]{2,7}", path.suffix) else path.name).split(".") for path in paths]
    while len(split) > 1 and all(len(parts) > 1 and parts[0] == split[0][0] for parts in split):
        split = [parts[1:] for parts in split]
    names = [".".join(parts) for parts in split]
    if len(set(names)) < len(names):
        names = [path.name for path in paths]
    return [name if names.count(name) == 1 else f"{name} ({k + 1})" for k, name in enumerate(names)]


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


def _from_preset(table: Table) -> tuple[dict[str, str], tuple[str, ...]] | None:
    preset = next((p for p in PRESETS if set(p["needs"]) <= table.columns.keys()), None)
    if preset is None:
        return None
    numeric = [
        c for c, cells in table.columns.items() if preset.get("numbers", True) and "." not in c and is_numeric(cells)
    ]
    roles = dict.fromkeys(table.columns, IGNORE) | dict.fromkeys(numeric, "number")
    roles |= {column: role for column, role in preset["columns"].items() if column in roles}
    if "system" in roles.values():  # a single value is no system's name
        roles |= {
            c: IGNORE for c, role in roles.items() if role == "system" and len(set(map(str, table.columns[c]))) == 1
        }
    return roles, (f"{table.name}: read as {preset['name']}{'; ' + preset['note'] if 'note' in preset else ''}.",)


def _by_name(table: Table, chosen: Mapping[str, str]) -> tuple[dict[str, str], list[Question]]:
    roles, runners_up = TEXT_ROLES.by_name(table, chosen)
    decided = {column for column in roles if plain_name(column) in map(plain_name, chosen)}
    if table.bare:
        roles.setdefault(UNNAMED, _file_role(table.name))
    for column in table.columns.keys() - roles.keys():
        if re.match(r"ref(erences?)?_", plain_name(column)) and not is_numeric(table.columns[column]) and not decided:
            roles[column] = "reference"
    if "contexts" in roles.values():  # beside passages, a label is a verdict on the answer
        roles = {c: role for c, role in roles.items() if plain_name(c) != "label" or c in decided}
    questions = []
    candidates = [column for column, role in roles.items() if role == "candidate"]
    rivals = [
        c
        for c in runners_up["candidate"]
        if not is_numeric(table.columns[c]) or is_numeric(table.columns[candidates[0]])
    ]
    if rivals and not decided & set(candidates):
        rival = rivals[0]
        roles[rival] = IGNORE if "reference" in roles.values() else "reference"
        questions.append(
            Question(
                f'"{candidates[0]}" is taken as the candidate. Is "{rival}" a reference, or another system?', (rival,)
            )
        )
    return roles, questions


def _wide_systems(table: Table, roles: Mapping[str, str]) -> list[str]:
    """In a table with no candidate column, the other columns that are like the reference are systems."""
    model = next((table.columns[c] for c, role in roles.items() if role == "reference"), None)
    systems = []
    for column, cells in table.columns.items():
        if column in roles or column.startswith("_") or not _length(cells):
            continue
        if (model is not None and is_numeric(model) == is_numeric(cells) and _length(cells) > 0.4 * _length(model)) or (
            not is_numeric(cells) and not _looks_like_tag(cells)
        ):
            systems.append(column)
    return systems


def _complete(table: Table, roles: dict[str, str], questions: list[Question], needs_candidate: bool) -> list[str]:
    """Give the remaining columns roles by what they hold; returns notes."""
    notes = []
    if needs_candidate and (systems := _wide_systems(table, roles)) and "system" not in roles.values():
        roles |= dict.fromkeys(systems, "candidate")
        notes.append(f"{table.name}: took each of these columns as a system: {listing(systems, 12)}.")
    elif needs_candidate and "system" in roles.values():
        guess = _wide_systems(table, roles) or [column for column, role in roles.items() if role == "reference"]
        if guess:
            roles[guess[0]] = "candidate"
            questions.append(
                Question(
                    f'No column is named as a candidate. Does "{guess[0]}" hold the systems\' outputs?', (guess[0],)
                )
            )
    per_output = list(roles.values()).count("candidate") == 1 or "system" in roles.values()
    unused = []
    for column in [column for column in table.columns if column not in roles]:
        cells = table.columns[column]
        if column.startswith("_") or not _length(cells):
            roles[column] = IGNORE
            unused += [f"{column} (empty)"] * (not _length(cells) and "." not in column)
        elif per_output and (odd := _odd_cell(cells)) is not None:
            roles[column] = IGNORE
            notes.append(
                str(
                    table.error(
                        odd, f'"{str(cells[odd])[:40]}" is not a number, so "{column}" is not taken as a metric.'
                    )
                )
            )
        elif is_numeric(cells) and per_output and not re.search(r"(^|_)id$", plain_name(column)):
            roles[column] = "number"
        else:
            roles[column] = "tag" if _looks_like_tag(cells) else IGNORE
            unused += [column] * (roles[column] == IGNORE)
    return notes + [f"{table.name}: columns not used: {listing(unused, 8)}."] * bool(unused)


def guess(tables: Sequence[Table], chosen: Sequence[Mapping[str, str]]) -> list[Mapped]:
    """`chosen` holds, for each table, the roles that the user has named."""
    drafts = []
    for table, choice in zip(tables, chosen, strict=True):
        if preset := _from_preset(table):
            named = {
                c: role
                for c, role in TEXT_ROLES.by_name(table, choice)[0].items()
                if plain_name(c) in map(plain_name, choice)
            }
            roles = {c: IGNORE if role in named.values() else role for c, role in preset[0].items()} | named
            drafts.append((roles, list[Question](), preset[1]))
        else:
            drafts.append((*_by_name(table, choice), ()))
    wanted = not any(
        {"candidate", "ranking", "logprobs", "probabilities"} & set(roles.values()) for roles, _, _ in drafts
    )
    notes = [
        (*said, *_complete(t, roles, questions, wanted))
        for t, (roles, questions, said) in zip(tables, drafts, strict=True)
    ]
    names: dict[int, str] = {}
    for has_outputs in (True, False):
        group = [k for k, (roles, _, _) in enumerate(drafts) if bool(OUTPUT_ROLES & set(roles.values())) == has_outputs]
        group = [k for k in group if has_outputs or "reference" in drafts[k][0].values()]
        names |= dict(zip(group, short_names([tables[k].name for k in group]), strict=True))
    return [
        Mapped(table, roles, names.get(k, table.name), tuple(questions), notes[k])
        for k, (table, (roles, questions, _)) in enumerate(zip(tables, drafts, strict=True))
    ]
