"""What a page or a command has found. Every export formats this, and works nothing out again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from scorelens.analysis.comparison.comparison import Comparison
from scorelens.analysis.decisions.decision import Decision

from .decisions import decision_grid
from .grid import Display, Grid
from .score_grids import comparison_grid, group_grid, pair_grid

if TYPE_CHECKING:
    from scorelens.analysis.judges.correlation import Correlations
    from scorelens.studies.design import Design


@dataclass(frozen=True, eq=False)
class Findings:
    """`all_systems` are those of the whole evaluation, which fix each one's colour. `design` is that of a study run
    here. If `correlations` are on the screen, they are shown at a `level`."""

    comparison: Comparison
    title: str = ""
    all_systems: Sequence[str] = ()
    decision: Decision | None = None
    design: "Design | None" = None
    correlations: "Correlations | None" = None
    level: str | None = None

    def sentences(self, display: Display) -> list[str]:
        comparison = self.comparison
        said = [comparison.sentence(one, display.factor(one.measure.scale)) for one in comparison.verdicts]
        return list(filter(None, [self.decision.sentence if self.decision is not None else "", *said]))

    def score_grids(self, display: Display) -> list[Grid]:
        by_group = [group_grid(self.comparison, display)] if self.comparison.groups else []
        return [comparison_grid(self.comparison, display), *by_group]

    def grids(self, display: Display, with_room_for_intervals: bool) -> list[Grid]:
        """List every table. A format that has no room for an interval under each score gets a table of them."""
        grids = []
        for grid in self.score_grids(display):
            intervals = None if with_room_for_intervals else grid.of_intervals()
            grids += [grid, intervals] if intervals else [replace(grid, shows_intervals=with_room_for_intervals)]
        if self.comparison.pairs and not self.comparison.on_own_items:
            grids.append(pair_grid(self.comparison, display))
        if self.decision is not None:
            checks = decision_grid(self.decision)
            grids.append(replace(checks, footnotes=[self.decision.sentence, *checks.footnotes]))
        if self.correlations and self.level:
            grids += self._grids_of_correlations(self.correlations, self.level)
        return grids

    @staticmethod
    def _grids_of_correlations(correlations: "Correlations", level: str) -> list[Grid]:
        from scorelens.analysis.judges.metric_ranking import LEVELS

        from .rating_grids import ranking_of_metrics_grid  # which loads pandas

        grids = []
        for dimension in correlations.ratings.dimensions:
            ranking = correlations.ranking(dimension, level)
            caption = f"This is each metric's agreement with {ranking.human.label.lower()}, {LEVELS[level]}."
            table = ranking_of_metrics_grid(correlations, ranking)
            grids += (
                [replace(table, footnotes=[caption, *correlations.ratings.all_notes])] if ranking.contenders else []
            )
        return grids

    def to_dict(self) -> dict[str, Any]:
        document = self.comparison.to_dict()
        if self.decision is not None:
            document["decision"] = self.decision.to_dict()
        if self.correlations:
            document["which_metric"] = self.correlations.to_dict()
        return document
