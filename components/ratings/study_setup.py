"""Setting up a study, and editing its rubric."""

from collections.abc import Sequence

import streamlit as st

from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.metrics import PRESETS, STANDARD_RUBRIC, Dimension, InputError, digest
from scorelens.studies.design import GUIDELINES, LOWERED_BY_GARBLING, Design
from scorelens.studies.study import Study
from scorelens.wording import plural
from scorelens.workspace import evaluations, studies

from ..evaluate.view import nothing_saved, pick_evaluation
from ..shell import text, visitor
from ..shell.toolbar import remember

DEFAULT_ITEMS = 30


def _wording(dimension: Dimension, key: str) -> Dimension:
    text.lead(dimension.name)
    question = st.text_input("Question", dimension.question, key=f"{key}:question")
    typed = st.text_area(
        "What each point means, a line each, worst first",
        "\n".join(dimension.anchors),
        key=f"{key}:{dimension.points}",
        height="content",
    )
    anchors = [line.strip() for line in typed.rstrip().split("\n")]
    return Dimension(dimension.name, question.strip(), (*anchors, *[""] * (dimension.points - len(anchors))))


def rubric_editor(rubric: Sequence[Dimension], key: str) -> tuple[Dimension, ...]:
    known = PRESETS | {dimension.name: dimension for dimension in rubric}
    chosen, typed = f"{key}:names", f"{key}:typed"
    names: list[str] = st.session_state.setdefault(chosen, [dimension.name for dimension in rubric])

    def add_typed() -> None:
        if (name := st.session_state[typed].strip().lower()) and name not in st.session_state[chosen]:
            st.session_state[chosen] = [*st.session_state[chosen], name]
        st.session_state[typed] = ""

    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = st.multiselect("Dimensions", list(dict.fromkeys([*known, *names])), key=chosen, select_all=False)
        # A box of its own: in the multiselect, Enter would take whichever preset looks like what was typed.
        st.text_input("Add your own", placeholder="Tone", key=typed, on_change=add_typed, width=180)
        points = st.number_input("Scale points", 2, 9, rubric[0].points, key=f"{key}:points", width=140)
        standard = {chosen: [dimension.name for dimension in STANDARD_RUBRIC]}
        st.button("Use the five standard dimensions", on_click=st.session_state.update, args=(standard,))
    custom = any(name not in known for name in names)
    with st.expander("Wording of the questions and points", expanded=custom):
        drafts = (
            known.get(name, Dimension(name, f"How good is its {name}?", ("Very poor", "Very good"))).resized(points)
            for name in names
        )
        return tuple(_wording(dimension, f"{key}:{digest(dimension.name)}") for dimension in drafts)


def _require_even(rubric: Sequence[Dimension]) -> None:
    if len({dimension.points for dimension in rubric}) > 1:
        raise InputError(
            "A dimension has more lines of wording than the scale has points. Remove some, or raise the scale."
        )


def new_study() -> None:
    workspace = visitor.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Rate the outputs of", width="content")
        evaluation = pick_evaluation()
    if evaluation is None:
        nothing_saved()
    whole, key = evaluations.load(workspace, evaluation), f"setup:{evaluation.id}"
    left, right = st.columns(2, gap="large")
    with left:
        name = st.text_input("Study name", evaluation.name, key=f"{key}:name")
        systems = st.multiselect("Systems", whole.systems, placeholder="All", key=f"{key}:systems")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            items = st.number_input(
                "Items to sample", 1, len(whole.items), min(DEFAULT_ITEMS, len(whole.items)), key=f"{key}:items"
            )
            seed = st.number_input("Sample seed", 0, value=DEFAULT_SEED, key=f"{key}:seed")
            checks = st.number_input(
                "Attention checks",
                0,
                50,
                0,
                key=f"{key}:checks",
                help="Garbled copies of real outputs. They show who is not reading, and never count in the results.",
            )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            everyone = st.session_state.get(f"{key}:everyone", False)
            raters = st.number_input("Raters per output", 1, 50, 3, key=f"{key}:raters", disabled=everyone, width=180)
            st.checkbox("Everyone rates everything, as in a class", key=f"{key}:everyone")
    with right:
        guidelines = st.text_area("Guidelines for raters", GUIDELINES, key=f"{key}:guidelines", height=122)
        layout = st.segmented_control(
            "Outputs are rated",
            ["One at a time", "Side by side"],
            default="One at a time",
            required=True,
            key=f"{key}:layout",
        )
        present = [
            label
            for label, field in (("Source", "source"), ("Contexts", "contexts"), ("Reference", "references"))
            if field in whole.given
        ]
        usual = [label for label in present if label != "Reference"] or present
        shown = (
            st.pills("Raters also see", present, selection_mode="multi", default=usual, key=f"{key}:shown")
            if present
            else []
        )
    rubric = rubric_editor([PRESETS["quality"]], key)
    names = [dimension.name for dimension in rubric]
    checked_by = [name for name in names if name in LOWERED_BY_GARBLING]
    if checks:
        checked_by = st.multiselect("A garbled text must do badly on", names, checked_by)
    with st.container(horizontal=True, vertical_alignment="center"):
        create = st.button("Create the study", type="primary")
        st.caption(
            f"Up to {plural(items * len(systems or whole.systems), 'output')}; identical "
            "outputs of an item are rated once."
        )
    if create:
        with text.refusals():
            _require_even(rubric)
            source, contexts, reference = (label in shown for label in ("Source", "Contexts", "Reference"))
            design = Design(
                rubric,
                guidelines,
                None if everyone else raters,
                layout == "Side by side",
                source,
                contexts,
                reference,
                checks,
                seed,
                checked_by=tuple(checked_by),
            )
            remember(
                "study",
                studies.create(workspace, name, whole.narrow(systems, (), items, seed), design, evaluation.id).id,
            )
            st.session_state["setting_up"] = False
            st.rerun()


def edit_study(study: Study, begun: bool) -> None:
    guidelines = st.text_area("Guidelines for raters", study.design.guidelines, key=f"edit:{study.id}:guidelines")
    rubric = study.design.rubric
    if begun:
        text.notes(
            [
                "Rating has begun, so the rubric is fixed.",
                *(f"{d.name} (1 to {d.points}): {d.question}" for d in rubric),
            ]
        )
    else:
        rubric = rubric_editor(rubric, f"edit:{study.id}")
    if st.button("Save changes"):
        with text.refusals():
            _require_even(rubric)
            studies.revise(visitor.workspace(), study.id, guidelines, rubric)
            text.callout("Saved.", "success")
