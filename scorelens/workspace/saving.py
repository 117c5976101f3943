"""Saving scored texts under a name: as a new evaluation, or as further systems of the one that has that name."""

from collections.abc import Sequence
from dataclasses import replace

from scorelens import inputs
from scorelens.metrics import Dataset, Spec, headlines
from scorelens.scoring import Scores

from . import evaluations, sharing, summaries
from .core import Workspace


class Destination:
    """Made before scoring, so that a bad name or an unreachable database does not wait for a long run."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace, self._name = workspace, name.removeprefix("saved:")
        self.existing = evaluations.find(workspace, self._name)

    def save(self, dataset: Dataset, scores: Scores, named: Sequence[Spec], labels: Sequence[str] = ()) -> Scores:
        """`scores` are of the Dataset or a sample of it, and come back with their link. The app will show the
        metrics that were `named`."""
        workspace = self._workspace
        existing = evaluations.find(workspace, self.existing.id if self.existing else self._name)  # as it is by now
        if existing:
            whole = inputs.merge(evaluations.load(workspace, existing), dataset)
            evaluations.extend(workspace, existing, whole)
            if labels:
                added = [system for system in dataset.systems if system not in existing.systems]
                evaluations.label_systems(workspace, existing.id, added or dataset.systems, labels)
            if named:
                evaluations.choose_metrics(workspace, existing.id, [*(existing.metrics or headlines(whole)), *named])
            return replace(scores, link=sharing.scores_link(workspace, existing.id))
        key = evaluations.save(workspace, self._name, dataset, list(dict.fromkeys(map(str, named))))
        if labels:
            evaluations.label_systems(workspace, key, dataset.systems, labels)
        if scores.dataset is dataset and (saved := evaluations.find(workspace, key)):
            summaries.summarise(workspace, saved, named or headlines(dataset), scores)
        return replace(scores, link=sharing.scores_link(workspace, key))
