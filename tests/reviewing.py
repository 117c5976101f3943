"""A simulated reviewer, who does what the panel on the Outputs page does."""

import scorelens
from scorelens.workspace import evaluations, gathered, labelling, reviews


class Reviewer:
    def __init__(self, workspace, data, name="log"):
        self.workspace, self.name = workspace, name
        evaluations.save(workspace, name, scorelens.load(data))

    @property
    def evaluation(self):
        return evaluations.find(self.workspace, self.name)

    @property
    def study(self):
        return reviews.opened(self.workspace, self.evaluation)

    @property
    def rated(self):
        return gathered.ratings_of(self.workspace, self.study)

    @property
    def labels(self):
        return {label.name: label for label in self.study.design.labels}

    def draw(self, items):
        return reviews.grow_sample(self.workspace, self.evaluation, items).design.sample

    def send(self, item, system="a", **change):
        seen = tuple(label.id for label in self.labels.values())
        return reviews.answer(self.workspace, reviews.Request(self.evaluation.id, item, system, seen=seen, **change))

    def review(self, item, *names, system="a", **more):
        for name in names:
            self.send(item, system, new_label=name, **more)
        return self.send(item, system, confirm=True, **more)

    def change(self, edit, *names, **arguments):
        ids = [self.labels[name].id for name in names]
        labelling.change(self.workspace, self.study.id, "labels", lambda old: edit(old, *ids, **arguments))

    def rates(self, system="a"):
        """Give each label's rate, and the number of items behind it."""
        summary = scorelens.ratings(f"study:{self.study.name}", workspace=self.workspace)
        return {one.label.name: (r.value, r.items) for one in summary.labels if (r := one.rates.get(system))}
