"""A table of formatted cells, which every text format and the pages draw alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scorelens.analysis.comparison import Comparison
from scorelens.analysis.measure import Measure, Summary
from scorelens.analysis.resampling import Interval
from scorelens.analysis.verdict import LEVEL, TESTS, Verdict
from scorelens.metrics import Scale
from scorelens.scoring import Scores
from scorelens.scoring.results import mean_over_groups
from scorelens.wording import listing, number, on_scale, p_value, plural

MARK = "†"


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    marked: bool = False
    detail: str = ""


@dataclass(frozen=True)
class Grid:
    """The first `labels` columns are names; the rest are numbers."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    footnotes: Sequence[str] = ()
    labels: int = 1

    @classmethod
    def plain(
        cls,
        header: Sequence[str],
        rows: Sequence[Sequence[object]],
        footnotes: Sequence[str] = (),
        labels: int = 1,
        digits: int = 2,
    ) -> "Grid":
        cells = [
            [Cell(number(v, digits) if v is None or isinstance(v, float) else str(v)) for v in row] for row in rows
        ]
        return cls(header, cells, footnotes, labels)


@dataclass(frozen=True)
class Display:
    """With `unit`, scores that are kept on 0-100 are shown on 0-1."""

    unit: bool = False

    def factor(self, scale: Scale) -> float:
        return 0.01 if self.unit and scale.percent else 1

    def digits(self, scale: Scale) -> int:
        return 2 if self.factor(scale) == 1 else 4

    def number(self, value: float | None, scale: Scale) -> str:
        if not scale.percent:
            return on_scale(value, scale)
        return number(value and value * self.factor(scale), self.digits(scale))

    def span(self, span: Interval | None, scale: Scale) -> str:
        return f"{self.number(span[0], scale)} to {self.number(span[1], scale)}" if span else ""


def heading(measure: Measure | Summary) -> str:
    return measure.label + (" ↓" if measure.scale.higher_is_better is False else "")


def score_grid(
    systems: Sequence[str],
    measures: Sequence[Summary],
    display: Display,
    marks: Sequence[Sequence[str]] = (),
    footnotes: Sequence[str] = (),
) -> Grid:
    """Systems by measures. `marks` (systems that get a dagger) has an entry per measure."""
    columns, header = [], ["System"]
    uneven: dict[tuple[int, int], list[str]] = {}
    for k, measure in enumerate(measures):
        best = measure.best
        cells = {
            system: Cell(
                display.number(measure.scores[at], measure.scale),
                system in best,
                bool(marks) and system in marks[k],
                display.span(measure.intervals[at], measure.scale) if measure.intervals else "",
            )
            for at, system in enumerate(measure.systems)
        }
        columns.append([cells.get(system, Cell("n/a")) for system in systems])
        header.append(heading(measure))
        for title, values in measure.quantiles:
            by_system = dict(zip(measure.systems, values, strict=True))
            columns.append([Cell(display.number(by_system.get(system), measure.scale)) for system in systems])
            header.append(f"{measure.label.removesuffix(' (column)')}, {title}")
        if best and measure.uneven:
            uneven.setdefault((measure.common, measure.uneven), []).append(measure.label)
    notes = list(footnotes)
    for (common, dropped), labels in uneven.items():
        scope = f"{listing(labels)}: " if len(labels) < len(measures) else ""
        notes.append(
            f"{scope}The best is decided on the {plural(common, 'row')} that every system has, leaving out "
            f"{dropped:,}, so it may not be the best figure shown."
        )
    rows = [[Cell(system), *cells] for system, *cells in zip(systems, *columns, strict=True)]
    return Grid(header, rows, notes)


def signatures(measures: Sequence[Measure]) -> list[str]:
    return [f"{measure.label}: {measure.signature}" for measure in measures]


def _differs(verdict: Verdict, baseline: str | None) -> list[str]:
    anchor = baseline or verdict.order[0]
    return [s for s in verdict.measure.systems if (pair := verdict.pair(anchor, s)) and pair.significant]


class _Grouped(NamedTuple):
    """A measure in each group that has it. The scores of `average` are the macro averages."""

    groups: Mapping[str, Measure]
    average: Measure


def _grouped_metrics(scores: Scores) -> Iterator[_Grouped]:
    for spec in scores.specs:
        fitting = {name: group.of(spec) for name, group in scores.groups.items() if spec in group.specs}
        average = replace(Measure.of_results(scores.of(spec)), scores=scores.macro_average(spec), additive=False)
        yield _Grouped({name: Measure.of_results(results) for name, results in fitting.items()}, average)


def _grouped_ratings(systems: tuple[str, ...], compared: Mapping[str, Comparison]) -> Iterator[_Grouped]:
    """Strengths from votes have no average, since each group's are on a scale of their own."""
    rated: dict[str, dict[str, Measure]] = {}
    for name, group in compared.items():
        for measure in (verdict.measure for verdict in group.verdicts if verdict.measure.dimension):
            rated.setdefault(measure.name, {})[name] = measure
    for groups in rated.values():
        first, *_ = groups.values()
        scores = [dict(zip(measure.systems, measure.scores, strict=True)) for measure in groups.values()]
        has_average = len(groups) == len(compared) and not first.ranking
        averages = mean_over_groups(systems, scores if has_average else [])
        yield _Grouped(groups, replace(first, systems=systems, scores=averages, additive=False))


def _group_column(
    systems: Sequence[str], measure: Measure | None, display: Display, compared: Comparison | None
) -> list[Cell]:
    if measure is None:
        return [Cell("n/a")] * len(systems)
    verdict = compared and next(verdict for verdict in compared.verdicts if verdict.measure is measure)
    summary = measure.summary(verdict.intervals if verdict else ())
    marks = _differs(verdict, compared.baseline) if compared and verdict else []
    return [row[1] for row in score_grid(systems, [summary], display, [marks]).rows]


def group_grid(scores: Scores, display: Display, compared: Mapping[str, Comparison] | None = None) -> Grid:
    """Systems by groups, for each metric. With the groups' comparisons, it has their ratings, intervals and
    significance marks."""
    systems, compared = scores.dataset.systems, compared or {}
    grouped = [*_grouped_metrics(scores), *_grouped_ratings(systems, compared)]
    rows, notes = [], list(filter(None, [scores.dataset.sample]))
    for groups, average in grouped:
        columns = [_group_column(systems, groups.get(name), display, compared.get(name)) for name in scores.groups]
        if average.dimension:
            counts = [f"{measure.common.sum() + measure.uneven:,} in {name}" for name, measure in groups.items()]
            notes.append(f"{average.label}, items rated: {listing(counts, 99)}.")
        signed: dict[str, list[str]] = {}
        for name, measure in groups.items():
            signed.setdefault(measure.signature, []).append(name)
        notes += [f"{average.label} in {listing(names, 99)}: {signature}" for signature, names in signed.items()]
        best = average.best
        for system, mean, *cells in zip(systems, average.scores, *columns, strict=True):
            last = Cell(display.number(mean, average.scale), system in best)
            rows.append([Cell(heading(average)), Cell(system), *cells, last])
    names = [f"{name} ({len(group.dataset.items):,})" for name, group in scores.groups.items()]
    if len(grouped) == 1:
        return Grid([f"{rows[0][0].text}, by system", *names, "Macro average"], [row[1:] for row in rows], notes)
    return Grid(["Metric", "System", *names, "Macro average"], rows, notes, labels=2)


def comparison_grid(comparison: Comparison, display: Display) -> Grid:
    """The score table, with significance marks and signatures."""
    verdicts = comparison.verdicts
    measures = [verdict.measure for verdict in verdicts]
    key = (
        f"{MARK} differs from {comparison.baseline or 'the best system'} at p < {LEVEL} ({TESTS[comparison.test]}, "
        f"Holm's correction for each metric, seed {comparison.seed})."
    )
    about_ratings = comparison.ratings.all_notes if comparison.ratings else []
    if comparison.groups:
        grid = group_grid(comparison.scores, display, comparison.groups)
        key = key.replace("for each metric", "over all groups")
        return replace(grid, footnotes=[key, *about_ratings, *grid.footnotes])
    tested = any(pair.p is not None for pair in comparison.pairs)
    marks = [_differs(verdict, comparison.baseline) for verdict in verdicts]
    notes = list(filter(None, [comparison.scores.dataset.sample, key if tested else ""]))
    notes += about_ratings + signatures(measures)
    summaries = [verdict.measure.summary(verdict.intervals) for verdict in verdicts]
    return score_grid(comparison.scores.dataset.systems, summaries, display, marks, notes)


def pair_grid(verdicts: Sequence[Verdict], display: Display, groups: Mapping[str, Comparison] | None = None) -> Grid:
    if groups:
        parts = {"(all)": verdicts} | {name: group.verdicts for name, group in groups.items()}
        grids = {name: pair_grid(found, display) for name, found in parts.items()}
        lines = [[Cell(name), *row] for name, grid in grids.items() for row in grid.rows]
        notes = dict.fromkeys(note for grid in grids.values() for note in grid.footnotes)
        return Grid(["Group", *grids["(all)"].header], lines, list(notes), labels=4)
    rows = []
    for verdict in verdicts:
        scale = verdict.measure.scale
        for pair in verdict.pairs:
            span = (
                display.span((pair.low, pair.high), scale) if pair.low is not None and pair.high is not None else "n/a"
            )
            cells = [heading(verdict.measure), pair.a, pair.b, display.number(pair.delta, scale), span, p_value(pair.p)]
            tally = f"{pair.wins:,} / {pair.ties:,} / {pair.losses:,}"
            rows.append([*map(Cell, cells), Cell(p_value(pair.p_adjusted), marked=pair.significant), Cell(tally)])
    header = ["Metric", "A", "B", "B - A", "95% interval", "p", "Adjusted p", "B wins / ties / loses"]
    marked = any(cell.marked for row in rows for cell in row)
    return Grid(header, rows, [f"{MARK} adjusted p is below {LEVEL}."] if marked else [], labels=3)
