"""From answers that tick labels to a yes or no for each label, and which of those may be counted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

import pandas as pd

from scorelens.questions import labels

from .design import Design
from .plan import PlannedOutput


def by_label(design: Design, record: pd.DataFrame) -> pd.DataFrame:
    """Add a row for each label that an answer knew of, and say on the answer's own row which labels it has."""
    questions, rows = {dimension.name: dimension for dimension in design.label_questions}, []
    for row in record.to_dict("records"):
        dimension = questions.get(row["dimension"])
        if dimension is None or not row["detail"]:
            rows.append(row)
            continue
        answer = labels.labelled_in(row["detail"])
        chosen, unseen = labels.chosen_now(dimension, answer), labels.unseen(dimension, answer)
        rows.append(row | {"labels": "; ".join(label.name for label in chosen), "turn": answer.turn})
        for label in (label for label in dimension.offered if label not in unseen):
            rows.append(row | {"dimension": label.name, "value": float(label in chosen), "detail": "", "comment": ""})
    expanded = pd.DataFrame(rows, columns=[*record.columns, "labels", "turn"]).astype(record.dtypes.to_dict())
    return expanded.astype({"turn": "Int64"}).fillna({"labels": ""})


def _unbroken(reviewed: Sequence[str], known: set[str]) -> set[str]:
    """A label that came later is known from some output on, and from the start again as those are looked at anew.
    Any that it has in between were picked out from memory. So was the first, if the label was made for it."""
    from_the_start = takewhile(known.__contains__, reviewed)
    back_from_the_end = list(takewhile(known.__contains__, reversed(reviewed)))
    return {*from_the_start, *back_from_the_end[:-1]}


def with_examples_marked(design: Design, record: pd.DataFrame, planned: Iterable[PlannedOutput]) -> pd.DataFrame:
    """Of a review, only the random sample counts, and only as far as it was reviewed in its own order. Someone who
    skips to the outputs that look interesting would otherwise choose what is counted."""
    in_sample: dict[str, set[str]] = defaultdict(set)
    for output in planned:
        in_sample[output.systems[0]].add(output.item)
    record = record.assign(example=True)
    systems = record["system"].map(lambda names: names[0])
    for system, own in record[record["latest"] & ~record["excluded"]].groupby(systems):
        order = [item for item in design.sample if item in in_sample[str(system)]]
        reviewed = list(takewhile(set(own["item"]).__contains__, order))
        for _, answers in own.groupby("dimension"):
            counted = _unbroken(reviewed, set(answers["item"]))
            record.loc[answers.index[answers["item"].isin(counted)], "example"] = False
    return record
