"""The evaluation that a page is about, with the toolbar that picks it, narrows it and chooses its metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

import streamlit as st

from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.metrics import Dataset, Spec, parse
from scorelens.storage import Database, evaluations
from scorelens.storage.evaluations import Evaluation
from scorelens.teaching.examples import EXAMPLES, example
from scorelens.wording import plural

from . import memo, redraws, text
from .metric_picker import metric_picker
from .mirror import key_showing

T = TypeVar("T")


@dataclass(frozen=True)
class Workspace:
    """`dataset` is narrowed; `evaluation.systems` is all of them, which fixes each one's colour."""

    evaluation: Evaluation
    dataset: Dataset
    specs: Sequence[Spec]
    toolbar: Any

    def choose_metrics(self, specs: Sequence[Spec]) -> None:
        evaluations.choose_metrics(Database.default(), self.evaluation.id, list(dict.fromkeys(map(str, specs))))

    @property
    def extent(self) -> str:
        sampled = f" sampled from {self.evaluation.items:,}" * (len(self.dataset.items) < self.evaluation.items)
        return f"{plural(len(self.dataset.systems), 'system')}, {plural(len(self.dataset.items), 'item')}{sampled}"


def remember(parameter: str, key: str) -> None:
    """Make this the chosen evaluation ("e") or study ("study") from now on."""
    st.session_state[f"chosen:{parameter}"] = key


def pick(label: str, parameter: str, options: dict[str, str]) -> str:
    """A select box whose choice follows the user between pages, and is in the address so that a link reopens it."""
    state, linked = f"chosen:{parameter}", redraws.linked(parameter)
    if linked and linked != st.session_state.get(f"linked:{parameter}"):
        st.session_state[state] = linked
        if linked not in options:
            st.toast(f"The linked {label.lower()} is not here; it may have been deleted.")
    chosen = st.session_state[state] if st.session_state.get(state) in options else next(iter(options))
    key = key_showing(f"pick:{parameter}", chosen)
    st.session_state[state] = st.session_state[f"linked:{parameter}"] = chosen
    if st.query_params.get(parameter) != chosen:
        st.query_params[parameter] = chosen
    shown = {k: name if list(options.values()).count(name) == 1 else f"{name} ({k[:4]})" for k, name in options.items()}
    st.selectbox(
        label,
        list(options),
        list(options).index(chosen),
        format_func=shown.__getitem__,
        key=key,
        label_visibility="collapsed",
        width=300,
        on_change=lambda: remember(parameter, st.session_state[key]),
    )
    return str(chosen)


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
    return saved[pick("Evaluation", "e", {key: e.name for key, e in saved.items()})] if saved else None


def nothing_saved() -> NoReturn:
    text.callout("There is no evaluation yet. Load your files on the Data page, or open an example.")
    example_buttons()
    st.stop()


def specs_for(evaluation: Evaluation | None, dataset: Dataset) -> list[Spec]:
    return list(map(parse, evaluation.metrics)) if evaluation and evaluation.metrics else memo.usual_metrics(dataset)


def _narrow(evaluation: Evaluation, whole: Dataset) -> Dataset:
    def kept(name: str) -> dict[str, Any]:
        return {"key": f"narrow:{evaluation.id}:{name}", "persist_state": "session"}

    active = any(st.session_state.get(kept(name)["key"]) for name in ("systems", "references", "sample"))
    with (
        st.popover("Narrowed" if active else "Narrow", icon=":material/filter_alt:", key="narrow"),
        st.container(width=380),
    ):
        systems = st.multiselect("Systems", whole.systems, placeholder="All", **kept("systems"))
        references = (
            st.multiselect("References", whole.reference_names, placeholder="All", **kept("references"))
            if len(whole.reference_names) > 1
            else []
        )
        with st.container(horizontal=True):
            sample = st.number_input("Sample of rows", 1, value=None, placeholder="All", **kept("sample"))
            seed = st.number_input("Sample seed", 0, value=DEFAULT_SEED, **kept("seed"))
    return memo.narrowed(whole, tuple(systems), tuple(references), sample, seed)


def header(title: str) -> Any:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    toolbar.title(title, anchor=False)
    return toolbar


def workspace(toolbar: Any) -> Workspace:
    """Fills the page's toolbar. With no saved evaluation, it offers an example and ends the page."""
    with toolbar:
        evaluation = pick_evaluation()
    if evaluation is None:
        nothing_saved()
    with st.spinner("Opening the evaluation"):
        whole = evaluations.load(Database.default(), evaluation)
    with toolbar:
        dataset = _narrow(evaluation, whole)
        found = Workspace(evaluation, dataset, specs_for(evaluation, dataset), toolbar)
        metric_picker(dataset, found.specs, found.choose_metrics)
    return found


def choose(label: str, options: dict[str, T], key: str, index: int = 0, width: int = 260) -> T:
    """A select box over named things, which may still be arriving. It shows the one at `index` until the user
    picks another, and keeps that choice between pages."""
    names, picks = list(options), st.session_state.setdefault("picks", {})
    name = picks[key] if picks.get(key) in options else names[min(index, len(names) - 1)]
    widget = key_showing(key, name)
    st.selectbox(
        label,
        names,
        names.index(name),
        key=widget,
        width=width,
        on_change=lambda: picks.update({key: st.session_state[widget]}),
    )
    return options[name]
