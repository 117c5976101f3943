"""Column roles, read from roles.toml, and matching column names to them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scorelens.metrics import InputError, require_known

from .table import Table, plain_name

IGNORE = "ignore"
_DATA = tomllib.loads(Path(__file__).with_name("roles.toml").read_text(encoding="utf-8"))
PRESETS = _DATA["presets"]


@dataclass(frozen=True)
class Question:
    """Two readings of these columns are plausible. Naming the role of one of them answers it."""

    text: str
    columns: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Mapped:
    """A table with a role for each column. `name` names its system if no column does."""

    table: Table
    roles: Mapping[str, str]
    name: str = ""
    questions: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()

    def columns(self, role: str) -> list[str]:
        return [column for column in self.table.columns if self.roles[column] == role]

    def require_settled(self) -> None:
        for question in self.questions:
            raise InputError(
                f"{self.table.name}: {question.text} Say which, as in --map "
                f'"{question.columns[0]}={self.roles[question.columns[0]]}".'
            )


class Roles:
    """The roles that one kind of table can have."""

    def __init__(self, kind: str) -> None:
        self._roles = _DATA[kind]
        self.labels: dict[str, str] = {role: entry["label"] for role, entry in self._roles.items()}
        self._names = {name: (role, rank) for role, e in self._roles.items() for rank, name in enumerate(e["names"])}

    def match(self, column: str) -> tuple[str, int] | None:
        """The role that the column's name suggests, and how far down that role's names it is."""
        name = plain_name(column)
        if name in self._names:
            return self._names[name]
        numbered = re.fullmatch(r"(.+?)(?:_?\d+|_[a-z])", name)
        found = self._names.get(numbered[1]) if numbered else None
        return found if found and self.many(found[0]) else None

    def many(self, role: str) -> bool:
        """Whether several columns can have the role."""
        return bool(self._roles[role].get("many"))

    def known(self, column: str) -> bool:
        return self.match(column) is not None

    def by_name(self, table: Table, chosen: Mapping[str, str]) -> tuple[dict[str, str], dict[str, list[str]]]:
        """The user's choices and the best-named columns for each other role; and the runners-up by role."""
        require_known("role", chosen.values(), self.labels)
        roles = {
            column: chosen[key] for column in table.columns for key in chosen if plain_name(key) == plain_name(column)
        }
        matches: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for column in table.columns:
            if column not in roles and (found := self.match(column)):
                matches[found[0]].append((found[1], column))
        runners_up: dict[str, list[str]] = defaultdict(list)
        for role, ranked in matches.items():
            entry, taken = self._roles[role], role in roles.values()
            best = [column for rank, column in ranked if rank == min(ranked)[0]]
            for _, column in ranked:
                if entry.get("all") or (not taken and column in (best if self.many(role) else best[:1])):
                    roles[column] = role
                else:
                    runners_up[role].append(column)
        return roles, runners_up

    def check(self, mapped: Mapped) -> None:
        mapped.require_settled()
        for role, entry in self._roles.items():
            if not self.many(role) and len(columns := mapped.columns(role)) > 1:
                raise InputError(
                    f'{mapped.table.name}: only one column can be "{entry["label"]}", not {" and ".join(columns)}.'
                )


TEXT_ROLES = Roles("texts")
RATING_ROLES = Roles("ratings")


def require_columns(chosen: Mapping[str, str], tables: list[Table]) -> None:
    present = {plain_name(column): column for table in tables for column in table.columns}
    require_known("column", [column for column in chosen if plain_name(column) not in present], present.values())
