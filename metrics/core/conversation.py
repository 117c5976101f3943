"""A conversation as typed data: its turns, the tools that were called, and what they returned."""

from collections.abc import Sequence
from typing import NamedTuple

SYSTEM, USER, ASSISTANT, TOOL = "system", "user", "assistant", "tool"


class Call(NamedTuple):
    """The `arguments` are JSON, as they were written. They are empty if none were given."""

    name: str
    arguments: str = ""


class Turn(NamedTuple):
    """A tool's turn is one result. It has the tool's `name`, and has `failed` if the log says so. If the turn
    `has_attachment`, such as an image, its text has a mark in that place."""

    speaker: str
    text: str
    calls: tuple[Call, ...] = ()
    name: str = ""
    failed: bool = False
    reasoning: str = ""
    has_attachment: bool = False


Turns = tuple[Turn, ...]


def calls_in(turns: Sequence[Turn]) -> list[Call]:
    return [call for turn in turns for call in turn.calls]


def is_one_exchange(turns: Sequence[Turn]) -> bool:
    """Tell whether a source and an output say all that there is to it."""
    speakers = [turn.speaker for turn in turns if turn.speaker != SYSTEM]
    is_plain = not any(turn.calls or turn.has_attachment for turn in turns)
    return is_plain and speakers in ([USER, ASSISTANT], [USER], [ASSISTANT])


def opening(turns: Sequence[Turn]) -> str:
    """Return what the user said first."""
    return next((turn.text for turn in turns if turn.speaker == USER), "")


def as_rated(turns: Sequence[Turn], with_system_prompt: bool) -> Turns:
    """Keep what a rater or a judge may see. A system prompt or a model's reasoning would give the system away."""
    return tuple(turn._replace(reasoning="") for turn in turns if with_system_prompt or turn.speaker != SYSTEM)


def last_reply(turns: Sequence[Turn]) -> int | None:
    """Find the last turn in which the assistant said something."""
    replies = (k for k in reversed(range(len(turns))) if turns[k].speaker == ASSISTANT and turns[k].text)
    return next(replies, None)


def searchable(turns: Sequence[Turn]) -> str:
    """Join what was said, called and returned into one text."""
    parts = []
    for turn in turns:
        parts.append(turn.text)
        parts += (f"{call.name} {call.arguments}" for call in turn.calls)
    return "\n\n".join(filter(None, parts))
