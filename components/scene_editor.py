"""The Playground's controls. Its whole state is one Scene, which the address bar always holds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from scorelens.metrics import Spec
from scorelens.scoring import Result, Scores
from scorelens.spoiling import CHANGES
from scorelens.teaching.material import POINTS, SCENARIOS
from scorelens.teaching.scene import MAX_LINK_CHARACTERS, MAX_METRICS, MAX_TEXTS, Scene

from . import redraws, sharing, text
from .mirror import key_showing


def show_scene(scene: Scene) -> None:
    st.session_state["scene"] = scene
    st.session_state["scene_link"] = st.query_params.get("s")  # which is now out of date, and not to be opened


def _scene() -> Scene:
    scene: Scene = st.session_state.setdefault("scene", next(iter(SCENARIOS.values())))
    return scene


def _change(**fields: Any) -> None:
    show_scene(replace(_scene(), **fields))


def choose_metrics(specs: Sequence[Spec]) -> None:
    _change(metrics=tuple(dict.fromkeys(map(str, specs)))[:MAX_METRICS])


def current_scene() -> Scene:
    code = redraws.linked("s")
    if code and code != st.session_state.get("scene_link"):
        with text.refusals():
            show_scene(Scene.from_link(code))
    return _scene()


def update_address() -> None:
    """Last on the page, because the browser redraws everything when its address changes."""
    code = _scene().to_link()
    if len(code) > MAX_LINK_CHARACTERS or _scene() == next(iter(SCENARIOS.values())):
        code = ""
    st.session_state["scene_link"] = code
    if code != st.query_params.get("s", ""):
        st.query_params.from_dict({"s": code} if code else {})


def scenario_picker(scene: Scene) -> None:
    chosen = scene.scenario if scene.scenario in SCENARIOS else None
    key = key_showing("scenario", chosen)
    st.selectbox(
        "Scenario",
        list(SCENARIOS),
        index=list(SCENARIOS).index(chosen) if chosen else None,
        key=key,
        placeholder="Pick a scenario",
        label_visibility="collapsed",
        width=280,
        on_change=lambda: show_scene(SCENARIOS.get(st.session_state[key], Scene())),
    )


def link_button(scene: Scene) -> None:
    popover = st.popover("Link", icon=":material/link:", on_change="rerun", key="scene_link_popover")
    if popover.open:
        with popover:
            if len(code := scene.to_link()) > MAX_LINK_CHARACTERS:
                st.write("These texts are too long for a link.")
            else:
                st.caption("The link holds the texts and settings; nothing is stored.")
                sharing.link(f"/?s={code}")


def _text_list(scene: Scene, field: str, labels: Sequence[str]) -> None:
    for position, (label, value) in enumerate(zip(labels, getattr(scene, field), strict=True)):
        key = key_showing(f"{field}:{position}", value)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
            st.text_area(
                label,
                value,
                key=key,
                height="content",
                placeholder="Type or paste, then click elsewhere or press Ctrl+Enter",
                on_change=lambda key=key, position=position: show_scene(
                    _scene().with_text(field, position, st.session_state[key])
                ),
            )
            if len(labels) > 1 and st.button("Remove", key=f"remove:{key}", type="tertiary", size="small"):
                show_scene(scene.with_text(field, position, None))
                st.rerun()


def _optional_inputs(scene: Scene) -> None:
    with st.expander(
        "Question, context and probabilities",
        expanded=bool(scene.question or scene.context or any(scene.probabilities)),
    ):
        for field, label in (
            ("question", "Question"),
            ("context", "Context that the candidates should stay faithful to"),
        ):
            key = key_showing(f"scene:{field}", getattr(scene, field))
            st.text_area(
                label,
                getattr(scene, field),
                key=key,
                height="content",
                on_change=lambda field=field, key=key: _change(**{field: st.session_state[key]}),
            )
        for position, name in enumerate(scene.names):
            typed = "".join(scene.probabilities[position : position + 1])
            key = key_showing(f"probabilities:{position}", typed)
            st.text_input(
                f"Token probabilities or log-probabilities of {name}",
                typed,
                key=key,
                placeholder="0.5 0.25 0.9",
                on_change=lambda key=key, position=position: show_scene(
                    _scene().with_text("probabilities", position, st.session_state[key])
                ),
            )


def texts(scene: Scene) -> None:
    count = len(scene.references)
    _text_list(scene, "references", ["Reference"] if count == 1 else [f"Reference {k + 1}" for k in range(count)])
    _text_list(scene, "candidates", [f"Candidate {name}" for name in scene.names])
    with st.container(horizontal=True):
        for field, noun in (("references", "reference"), ("candidates", "candidate")):
            position = len(getattr(scene, field))
            st.button(
                f"Add a {noun}",
                icon=":material/add:",
                type="tertiary",
                disabled=position >= MAX_TEXTS,
                on_click=lambda field=field, position=position: show_scene(_scene().with_text(field, position, "")),
            )
    _optional_inputs(scene)


def point(scene: Scene) -> None:
    if scene.scenario in POINTS:
        text.plain(POINTS[scene.scenario])


def _spoil(change: str) -> None:
    if (changed := _scene().changed(change)) == _scene():
        st.toast("There is nothing in this candidate for that change to act on.")
    show_scene(changed)


def change_buttons(scene: Scene) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Spoil", width="content")
        key = key_showing("focus", scene.names[scene.focus])
        st.segmented_control(
            "Candidate to change and explain",
            scene.names,
            default=scene.names[scene.focus],
            required=True,
            key=key,
            label_visibility="collapsed",
            size="small",
            on_change=lambda: _change(focus=scene.names.index(st.session_state[key]), before=""),
        )
        for change in CHANGES:
            st.button(change, on_click=_spoil, args=(change,), size="small")
        if scene.before:
            undone = scene.with_text("candidates", scene.focus, scene.before)
            st.button(
                "Undo", icon=":material/undo:", on_click=show_scene, args=(undone,), size="small", type="tertiary"
            )


def explained_result(scene: Scene, scores: Scores) -> Result:
    """The result to break down, with the control that picks its metric."""
    labels = {str(spec): spec.label for spec in scores.specs}
    name = scene.explained if scene.explained in labels else next(iter(labels))
    key = key_showing("explained", name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Why this score? Candidate {scene.names[scene.focus]} on", anchor=False, width="content")
        st.selectbox(
            "Metric to explain",
            list(labels),
            list(labels).index(name),
            format_func=labels.__getitem__,
            key=key,
            label_visibility="collapsed",
            width=260,
            on_change=lambda: _change(explained=st.session_state[key]),
        )
    return scores.by_metric[list(labels).index(name)][scene.focus]
