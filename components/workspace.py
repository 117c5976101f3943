"""The evaluation that a page is about, with the toolbar that picks it, narrows it and chooses its metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st

from scorelens.metrics import Dataset, InputError, Spec, parse
from scorelens.storage import Database, evaluations
from scorelens.storage.evaluations import Evaluation
from scorelens.teaching.examples import EXAMPLES, example
from scorelens.wording import plural

from . import memo, narrowing, redraws, text
from .metric_picker import metric_picker
from .mirror import key_showing


@dataclass(frozen=True)
class Workspace:
    """`dataset` is `whole`, narrowed. `evaluation.systems` is all of them, which fixes each one's colour."""

    evaluation: Evaluation
    whole: Dataset
    dataset: Dataset
    specs: Sequence[Spec]
    toolbar: Any

    def choose_metrics(self, specs: Sequence[Spec]) -> None:
        evaluations.choose_metrics(Database.default(), self.evaluation.id, list(dict.fromkeys(map(str, specs))))

    @property
    def extent(self) -> str:
        return f"{plural(len(self.dataset.systems), 'system')}, {plural(len(self.dataset.items), 'item')}"


def remember(parameter: str, key: str) -> None:
    """Make this the chosen evaluation ("e") or study ("study") from now on."""
    st.session_state[f"chosen:{parameter}"] = key


def forget(parameter: str) -> None:
    """After the user has deleted the chosen one."""
    st.session_state.pop(f"chosen:{parameter}", None)
    st.query_params.pop(parameter, None)


def pick(label: str, parameter: str, options: dict[str, str]) -> str | None:
    """A select box whose choice follows the user between pages, and is in the address so that a link reopens it.

    None if there is nothing to choose. If the address names something that is gone, no other takes its place.
    """
    state, linked = f"chosen:{parameter}", redraws.linked(parameter)
    if linked and linked != st.session_state.get(f"linked:{parameter}"):
        st.session_state[state] = st.session_state[f"linked:{parameter}"] = linked
    chosen: str | None = st.session_state.get(state)
    gone = chosen is not None and chosen not in options and chosen == st.query_params.get(parameter)
    if chosen not in options:
        chosen = None if gone else next(iter(options), None)
    if chosen:
        st.session_state[state] = st.session_state[f"linked:{parameter}"] = chosen
        if st.query_params.get(parameter) != chosen:
            st.query_params[parameter] = chosen
    if options:
        key, names = key_showing(f"pick:{parameter}", chosen), list(options.values())
        shown = {k: name if names.count(name) == 1 else f"{name} ({k[:4]})" for k, name in options.items()}
        st.selectbox(
            label,
            list(options),
            list(options).index(chosen) if chosen else None,
            format_func=shown.__getitem__,
            key=key,
            placeholder="Choose another",
            label_visibility="collapsed",
            width=300,
            on_change=lambda: remember(parameter, st.session_state[key]),
        )
    if gone:
        raise InputError(
            f"The {label.lower()} in this link was deleted, or is kept in another installation of Scorelens."
        )
    return chosen


def open_example(name: str) -> str:
    """Save the example if it is not saved already, and choose it."""
    db, title = Database.default(), f"Example: {name} (made-up systems)"
    known = next((e.id for e in evaluations.listed(db) if e.name == title), None)
    remember("e", key := known or evaluations.save(db, title, example(name)))
    return key


def example_buttons(names: Sequence[str] = tuple(EXAMPLES)) -> bool:
    def save(name: str) -> None:
        open_example(name)

    with st.container(horizontal=True):
        clicked = [st.button(f"{name} example", on_click=save, args=(name,)) for name in names]
    return any(clicked)


def pick_evaluation() -> Evaluation | None:
    saved = {evaluation.id: evaluation for evaluation in evaluations.listed(Database.default())}
    chosen = pick("Evaluation", "e", {key: evaluation.name for key, evaluation in saved.items()})
    return saved[chosen] if chosen else None


def nothing_saved() -> NoReturn:
    text.callout("There is no evaluation yet. Load your files on the Data page, or open an example.")
    example_buttons()
    st.stop()


def specs_for(evaluation: Evaluation | None, dataset: Dataset) -> list[Spec]:
    return list(map(parse, evaluation.metrics)) if evaluation and evaluation.metrics else memo.usual_metrics(dataset)


def header(title: str) -> Any:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    toolbar.title(title, anchor=False)
    return toolbar


def workspace(toolbar: Any) -> Workspace:
    """Fills the page's toolbar. With no saved evaluation, it offers an example and ends the page."""
    narrowing.follow_link()
    with toolbar:
        evaluation = pick_evaluation()
    if evaluation is None:
        nothing_saved()
    with st.spinner("Opening the evaluation"):
        whole = evaluations.load(Database.default(), evaluation)
    with toolbar:
        dataset = narrowing.narrow(evaluation.id, whole)
        found = Workspace(evaluation, whole, dataset, specs_for(evaluation, dataset), toolbar)
        metric_picker(dataset, found.specs, found.choose_metrics)
    if dataset.sample:
        text.callout(dataset.sample)
    return found
