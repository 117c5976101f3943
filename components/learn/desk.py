"""The teacher's side of a class: starting one, moving through it, and adding rounds."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from scorelens.reports.files import record_frame, to_csv
from scorelens.studies.classroom import Round
from scorelens.studies.study import Study
from scorelens.teaching import rounds
from scorelens.teaching.material import READY_CLASS
from scorelens.workspace import Workspace, classes, gathered, studies

from ..playground import editor, tables
from ..ratings.study_admin import close_or_delete
from ..scores.exports import download
from ..shell import live, sharing, text, visitor
from ..shell.choices import choose
from ..shell.toolbar import remember
from . import entries, projector

_VOTES = {"The room chooses between the two": True, "The room rates each": False}
_TRIES = {"Write the worst text with a good score": True, "Write the best text with a bad score": False}


def _start(name: str, planned: Sequence[Round]) -> None:
    visitor.become_shared()
    remember("class", classes.create(visitor.workspace(), name, planned).id)


def ready_class_button(label: str, primary: bool) -> None:
    st.button(
        label,
        type="primary" if primary else "secondary",
        on_click=lambda: _start(READY_CLASS["name"], rounds.ready_class()),
    )


def round_from_playground(study: Study | None) -> None:
    """Added to the class or, with none, the start of one."""
    fold = st.expander(
        "Make a round from the Playground's texts", "add" in st.query_params, key="add", on_change="rerun"
    )
    if not fold.open:
        return
    with fold, text.refusals():
        state = editor.current_state()
        specs = rounds.usable(tables.specs_of(state), state)
        text.notes(f"{name}: {words[:200]}" for name, words in zip(state.names, state.candidates, strict=True))
        kinds = [kind for kind in (*_VOTES, *_TRIES) if not _VOTES.get(kind) or len(state.candidates) == 2]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kind = choose("Kind of round", {name: name for name in kinds}, "round:kind", width=340)
            labels = {spec.label: spec for spec in specs}
            first = [choose("Metric to fool", labels, "round:metric")] if kind in _TRIES and specs else []
            if st.button("Add the round" if study else "Start a class with it"):
                specs = list(dict.fromkeys([*first, *specs]))[:4]
                made = (
                    rounds.vote(state, specs, _VOTES[kind])
                    if kind in _VOTES
                    else rounds.fool(state, specs, _TRIES[kind])
                )
                if study:
                    classes.add_round(visitor.workspace(), study.id, made)
                else:
                    _start("My class", [made])
                st.rerun()


def _status(study: Study) -> None:
    room = classes.classroom_of(study)
    where = f"Round {room.current + 1} of {len(room.rounds)} is on the screen. " if room.round else ""
    text.lead("This class is closed." if study.closed else where + projector.turnout(study))


def _rounds(study: Study) -> None:
    room = classes.classroom_of(study)
    st.subheader("Rounds", anchor=False)
    for number, asked in enumerate(room.rounds):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.button(
                str(number + 1),
                key=f"round:{number}",
                type="primary" if number == room.current else "secondary",
                help="Put this round on the screen",
                on_click=classes.move,
                args=(visitor.workspace(), study.id, room.stage_of(number)),
            )
            about = next(filter(None, (*asked.references, asked.question, asked.context, asked.dimension.question)))
            text.plain(f"{asked.title}: {about[:120]}")


def _all_answers(workspace: Workspace, study: Study) -> str:
    rated = gathered.ratings_of(workspace, study)
    return to_csv(record_frame(rated.record, rated.ratings))


def desk(study: Study) -> None:
    room = classes.classroom_of(study)
    live.watch(1, lambda: studies.find(visitor.workspace(), study.id) != study, lambda: _status(study))
    with st.container(horizontal=True):
        st.link_button("Open the projector", f"class?class={study.id}&projector=1", icon=":material/present_to_all:")
        projector.step_buttons(study)
    if room.round and room.round.has_entries:
        label = "Pick entries for the screen. They are unchecked, so keep this off the projector."
        if (fold := st.expander(label, key=f"entries:{room.current}", on_change="rerun")).open:
            with fold:
                entries.pick_entries(study, room.current, room.round)
    listed, joining = st.columns([2, 1], gap="large")
    with listed:
        _rounds(study)
        round_from_playground(study)
    with joining:
        st.subheader("Students join at", anchor=False)
        sharing.link(projector.join_path(study))
    with st.container(horizontal=True):
        key = [study.id, study.revision, studies.count_ratings(visitor.workspace(), study.id)]
        download("All answers", "class.csv", key, partial(_all_answers, visitor.workspace(), study))
        close_or_delete(study)
