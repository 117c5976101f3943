"""The rating card: one fragment, which writes in its callback and reads what comes next from the database."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from scorelens.metrics import ScorelensError, UnavailableError
from scorelens.studies.study import Rater
from scorelens.wording import plural
from scorelens.workspace import Workspace, assignment, cards
from scorelens.workspace.assignment import State

from ..shell import text

_component = st.components.v2.component(
    "rating_card",
    css=Path(__file__).with_name("card.css").read_text(encoding="utf-8"),
    js=Path(__file__).with_name("card.js").read_text(encoding="utf-8"),
)


@dataclass
class _Sitting:
    """One rater in one tab. `looking_at` is the position of an earlier card; `turn` tells the browser that an
    answer came."""

    looking_at: int | None = None
    problem: str = ""
    saved: str = ""
    turn: int = 0
    shown: dict[str, Any] = field(default_factory=dict)


def _card_key(rater: Rater, task: int) -> str:
    return f"{rater.id}:{task}"


def _handle(rater: Rater, sitting: _Sitting, key: str) -> None:
    """The event names its own task, so a late or repeated one cannot rate a card that was not seen."""
    event = st.session_state[key].get("event")
    if not event:
        return
    sitting.problem, sitting.saved, sitting.turn = "", "", sitting.turn + 1
    task, position = int(event["task"]), int(event["position"])
    try:
        if event["action"] == "save":
            cards.submit(
                Workspace.default(), rater, task, event["answers"], str(event["comment"]), float(event["seconds"])
            )
            sitting.saved = _card_key(rater, task)
        elif event["action"] == "skip":
            cards.skip(Workspace.default(), rater, task)
        sitting.looking_at = max(0, position - 1) if event["action"] == "back" else position + 1
    except ScorelensError as error:
        sitting.problem = f"Not saved. {error} Your answers are kept here."


def _content(rater: Rater, sitting: _Sitting, progress: assignment.RaterProgress) -> dict[str, Any]:
    back = sitting.looking_at is not None and 0 <= sitting.looking_at < len(progress.met)
    position = sitting.looking_at if back else progress.current
    if position is None:
        return {"outputs": []}
    task, state = progress.met[position]
    total = len(progress.met) + progress.ahead
    remark = {
        State.OPEN: " · last one saved" * bool(sitting.saved),
        State.DONE: " · rated; you can revise it",
        State.SKIPPED: " · skipped",
    }[state]
    return asdict(cards.card(Workspace.default(), progress.study, rater, task)) | {
        "key": _card_key(rater, task),
        "task": task,
        "position": position,
        "rubric": [asdict(dimension) for dimension in progress.study.design.rubric],
        "heading": f"Card {position + 1} of {'up to ' * bool(progress.study.design.raters_per_output)}{total}{remark}",
        "done": progress.count(State.DONE),
        "total": total,
        "can_go_back": position > 0,
        "met_before": state != State.OPEN,
    }


def _finished(progress: assignment.RaterProgress, sitting: _Sitting) -> None:
    skipped = f" You skipped {progress.count(State.SKIPPED)}." * bool(progress.count(State.SKIPPED))
    text.callout(
        f"Nothing is left for you to rate. You rated {plural(progress.count(State.DONE), 'card')}, "
        f"and all are saved.{skipped} Thank you!",
        "success",
    )
    with st.container(horizontal=True):
        if progress.met:
            st.button("Go back and revise", on_click=setattr, args=(sitting, "looking_at", len(progress.met) - 1))
        if progress.study.design.raters_per_output:
            st.button("Check for more", help="Cards that others abandon are handed on after a quarter of an hour.")


@st.fragment
def rating_card(rater: Rater) -> None:
    sitting = st.session_state.setdefault(f"sitting:{rater.id}", _Sitting())
    progress = None
    try:
        progress = assignment.advance(Workspace.default(), rater)
        sitting.shown = _content(rater, sitting, progress)
    except ScorelensError as error:
        if not (sitting.shown.get("outputs") and (sitting.problem or isinstance(error, UnavailableError))):
            text.callout(str(error), "warning")
            return
        sitting.problem = sitting.problem or str(error)
    key = f"card:{rater.id}"
    data = sitting.shown | {"problem": sitting.problem, "saved": sitting.saved, "turn": sitting.turn}
    _component(key=key, data=data, on_event_change=lambda: _handle(rater, sitting, key))
    if progress and not sitting.shown["outputs"]:
        _finished(progress, sitting)
