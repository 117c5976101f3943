"""The evaluation that a page is about, with the toolbar that picks it, narrows it and chooses its metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st

from scorelens.metrics import Dataset, Spec, parse
from scorelens.storage import Database, evaluations
from scorelens.storage.evaluations import Evaluation
from scorelens.teaching.examples import EXAMPLES, example
from scorelens.wording import plural

from ..scores.metric_picker import metric_picker
from ..shell import memo, text
from ..shell.toolbar import pick, remember
from . import narrowing


@dataclass(frozen=True)
class EvaluationView:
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


def evaluation_view(toolbar: Any) -> EvaluationView:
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
        found = EvaluationView(evaluation, whole, dataset, specs_for(evaluation, dataset), toolbar)
        metric_picker(dataset, found.specs, found.choose_metrics)
    if dataset.sample:
        text.callout(dataset.sample)
    return found
