"""Scores, each with its signature and its notes."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from scorelens.metrics import (
    VERSION,
    Counts,
    Dataset,
    Details,
    Engine,
    Floats,
    InputError,
    MeanScorer,
    Need,
    Note,
    Scorer,
    Spec,
    TrialsScorer,
    UnavailableError,
    counted,
    explanation,
)
from scorelens.plotted import Plotted
from scorelens.wording import listing, number, plural

if TYPE_CHECKING:
    import pandas as pd

    from scorelens.ratings import Ratings

TIME_QUANTILES = {"median": 0.5, "p95": 0.95}


def finite(value: float | np.floating[Any]) -> float | None:
    return float(value) if math.isfinite(value) else None


def mean_over_groups(systems: Sequence[str], groups: Sequence[Mapping[str, float | None]]) -> list[float | None]:
    """Each system's mean score; None unless it has one in every group."""
    table = np.array([[group.get(system) for system in systems] for group in groups], float)
    return list(map(finite, table.mean(axis=0))) if groups else [None] * len(systems)


def signature_of(spec: Spec, of_scorer: str, equals: str, reference_counts: Collection[int], normalized: bool) -> str:
    """If Scorelens did the counting itself, the signature says so, and names the library that it `equals`."""
    fields = [spec.metric.id]
    if Need.REFERENCES in spec.metric.needs:
        fields.append(f"nrefs:{min(reference_counts) if len(reference_counts) == 1 else 'var'}")
    fields += [of_scorer, "" if normalized else "nfc:no", equals and f"ran:own|equals:{equals}", f"scorelens:{VERSION}"]
    return "|".join(filter(None, fields))


@dataclass(frozen=True, eq=False)
class Result(Plotted):
    """One system on one metric."""

    system: str
    spec: Spec
    scorer: Scorer
    dataset: Dataset
    counts: Counts
    signature: str

    @property
    def in_brief(self) -> str:
        return f"{self.system} has {number(self.score)} on {self.spec.label}, over {plural(self.n, 'item')}"

    def to_frame(self) -> "pd.DataFrame":
        """Give each item's score."""
        import pandas as pd

        return pd.DataFrame({"id": [item.name for item in self.dataset.items], self.metric: self.rows})

    @property
    def metric(self) -> str:
        return self.spec.name

    @cached_property
    def defined(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.counts.stats[:, 0]))

    @property
    def n(self) -> int:
        return self.dataset.trials.count(self.defined)

    @cached_property
    def stats(self) -> Floats:
        """These are the rows' statistics as they are summed. An item counts the same however many trials it has."""
        return self.dataset.trials.evened(self.counts.stats)

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self.stats[self.defined].sum(axis=0))

    @cached_property
    def score(self) -> float | None:
        if not self.n:
            return None
        if self.scorer.percentile is not None:
            return float(np.nanquantile(self.rows, self.scorer.percentile))
        return finite(self.scorer.corpus_score(self.totals))

    @cached_property
    def rows(self) -> Floats:
        """Each item's score; NaN where it is undefined."""
        scores = np.full(len(self.defined), np.nan)
        scores[self.defined] = self.scorer.row_scores(self.counts.stats[self.defined])
        return scores

    @property
    def has_overview(self) -> bool:
        return type(self.scorer).overview is not Scorer.overview

    @cached_property
    def overview(self) -> explanation.Table | None:
        """For WER and CER, this is a table of the commonest confusions."""
        if not self.has_overview:
            return None
        return self.scorer.overview(
            [self.dataset.segment(self.system, int(row)) for row in np.flatnonzero(self.defined)]
        )

    def part(self, name: str) -> Floats:
        """Each item's value of one of the parts of a score that is a mean."""
        assert isinstance(self.scorer, MeanScorer)
        return self.counts.stats[:, self.scorer.parts.index(name)]

    def row_signature(self, row: int | None = None) -> str:
        """Sign one row's score or, without a row, those of all rows. For BLEU, that is not the corpus's signature."""
        if isinstance(self.scorer, TrialsScorer):
            return self.signature
        counts = self.dataset.reference_counts
        if row is not None:
            counts = frozenset([len(self.dataset.segment(self.system, row).references)])
        return signature_of(self.spec, self.scorer.row_signature(), self.scorer.equals, counts, self.dataset.normalized)

    @property
    def details(self) -> Details:
        return self.details_on(self.defined)

    def details_on(self, items: NDArray[np.bool_]) -> Details:
        if not items.any():
            return {}
        details = self.scorer.details(self.stats[items].sum(axis=0))
        shares = TIME_QUANTILES if self.has_quantiles else {}
        return details | {name: float(np.quantile(self.rows[items], share)) for name, share in shares.items()}

    @property
    def has_quantiles(self) -> bool:
        """A mean time hides the slow rows, so its median and 95th percentile go with it."""
        return self.spec.scale.is_time and self.scorer.percentile is None

    @cached_property
    def notes(self) -> list[str]:
        return self.notes_with(self.counts.notes)

    def notes_with(self, row_notes: Iterable[Note]) -> list[str]:
        """List the notes on the whole, and these notes on rows, of which those that say the same become one."""
        grouped = defaultdict(list)
        for note in row_notes:
            grouped[note.text].append(self.dataset.items[note.row].id + (f": {note.detail}" if note.detail else ""))
        by_row = [f"{text} ({plural(len(ids), 'row')}: {listing(ids)})" for text, ids in grouped.items()]
        return [*self.scorer.remarks, *(self.scorer.corpus_notes(self.totals) if self.n else ()), *by_row]

    def row_notes(self, row: int) -> list[str]:
        return [str(note) for note in self.counts.notes if note.row == row]

    def to_dict(self) -> dict[str, Any]:
        names = ("system", "metric", "score", "n", "signature", "details", "notes")
        trials = {"trials": int(self.defined.sum())} if self.dataset.trials.are_repeated else {}
        return {name: getattr(self, name) for name in names} | trials


@dataclass(frozen=True, eq=False)
class Scores(Plotted):
    """Every system on every metric. `by_metric` holds, for each metric, a result per system. If the scores were
    saved, `link` opens them in the app. If they are `by` a tag, `groups` has each group scored on its own. Items
    with the same value of the tag `cluster` are resampled together."""

    dataset: Dataset
    by_metric: Sequence[Sequence[Result]]
    link: str | None = None
    by: str | None = None
    groups: Mapping[str, "Scores"] = field(default_factory=dict)
    cluster: str | None = None

    @property
    def in_brief(self) -> str:
        return f"{listing([spec.label for spec in self.specs])} for {plural(len(self.dataset.systems), 'system')}"

    def _preview(self) -> "pd.DataFrame":
        import pandas as pd

        by_label = {results[0].spec.label: [result.score for result in results] for results in self.by_metric}
        return pd.DataFrame({"System": self.dataset.systems} | by_label)

    @property
    def specs(self) -> list[Spec]:
        return [results[0].spec for results in self.by_metric]

    @property
    def results(self) -> list[Result]:
        """Ordered by system, then metric."""
        return [result for results in zip(*self.by_metric, strict=True) for result in results]

    @property
    def notes(self) -> list[str]:
        """Each note once, with the metrics and systems it is about unless that is all of them."""
        if self.groups:
            return [f"{name}: {note}" for name, group in self.groups.items() for note in group.notes]
        about: dict[str, list[Result]] = defaultdict(list)
        for result in self.results:
            for note in result.notes:
                about[note].append(result)
        notes = []
        for note, results in about.items():
            labels, systems = (
                list(dict.fromkeys(n)) for n in zip(*((r.spec.label, r.system) for r in results), strict=True)
            )
            scope = [listing(systems)] if len(systems) < len(self.dataset.systems) else []
            scope += [listing(labels)] if len(labels) < max(len(self.by_metric), 2) else []
            notes.append(f"{' · '.join(scope)}: {note}" if scope else note)
        return notes

    @property
    def row_signatures(self) -> list[str]:
        """These name the settings of single rows' scores, where they are not the corpus's."""
        parts = self.groups.values() if self.groups else [self]
        firsts = [results[0] for part in parts for results in part.by_metric]
        differing = [result for result in firsts if result.row_signature() != result.signature]
        return list(dict.fromkeys(f"{one.spec.label} of single outputs: {one.row_signature()}" for one in differing))

    def of(self, spec: Spec) -> Sequence[Result]:
        return self.by_metric[self.specs.index(spec)]

    def macro_average(self, spec: Spec) -> list[float | None]:
        """Each system's mean of the groups' scores; None unless it has one in every group that the metric fits."""
        groups = [{r.system: r.score for r in group.of(spec)} for group in self.groups.values() if spec in group.specs]
        return mean_over_groups(self.dataset.systems, groups)

    @property
    def about_groups(self) -> dict[str, Any]:
        averages = [
            {"system": system, "metric": spec.name, "score": score}
            for spec in self.specs
            for system, score in zip(self.dataset.systems, self.macro_average(spec), strict=True)
        ]
        return {"by": self.by, "macro_average": averages} if self.groups else {}

    def only(self, specs: Sequence[Spec]) -> "Scores":
        groups = {name: group.only(specs) for name, group in self.groups.items()}
        return replace(self, by_metric=[self.of(spec) for spec in specs if spec in self.specs], groups=groups)

    def clustered(self, tag: str | None) -> "Scores":
        """Without a tag, the clusters stay as they are."""
        if tag is None:
            return self
        self.dataset.require_tag(tag)
        return replace(self, cluster=tag, groups={name: replace(one, cluster=tag) for name, one in self.groups.items()})

    def require_replies(self) -> None:
        """Refuse the scores of a judge that never answered, which must not be taken for a finished run."""
        for results in self.by_metric:
            spec = results[0].spec
            judged = [result for result in results if result.system != result.scorer.settings.get("against")]
            is_judge = counted(spec, self.dataset).metric.engine is Engine.ENDPOINT
            if is_judge and not any(result.n for result in judged):
                replies = [text for result in results for text in result.counts.rationales.values()]
                first = [f"The first reply was: {replies[0][:300]}"] if replies else []
                causes = dict.fromkeys(note.text for result in judged for note in result.counts.notes)
                raise UnavailableError(" ".join([f"{spec.label} gave no usable reply.", *causes, *first]))

    def to_dict(self) -> dict[str, Any]:
        results = [{"group": name} | r.to_dict() for name, group in self.groups.items() for r in group.results]
        results = results or [result.to_dict() for result in self.results]
        return {"results": results, "notes": self.dataset.all_notes} | self.about_groups | self.dataset.scope

    def to_frame(self) -> "pd.DataFrame":
        """A row per system and metric."""
        import pandas as pd

        return pd.DataFrame(self.to_dict()["results"]).assign(**self.dataset.scope)

    def rows_frame(self, *, texts: bool = False, comments: "Ratings | None" = None) -> "pd.DataFrame":
        """A row per system and item, and a column per metric; a judge's rationales follow its scores. It can also have
        the `texts` with their tags, and the `comments` and labels from a study's ratings."""
        import pandas as pd

        if self.groups:
            parts = (
                group.rows_frame(texts=texts, comments=comments).assign(group=name)
                for name, group in self.groups.items()
            )
            return pd.concat(parts, ignore_index=True)
        ids, systems = [item.name for item in self.dataset.items], self.dataset.systems
        columns: dict[str, Any] = {"id": ids * len(systems), "system": [s for s in systems for _ in ids]}
        if self.dataset.trials.are_repeated:
            columns["trial"] = [output.trial for outputs in self.dataset.outputs.values() for output in outputs]
        for results in self.by_metric:
            columns[results[0].metric] = np.concatenate([result.rows for result in results])
            if any(result.counts.rationales for result in results):
                rationales = [result.counts.rationales.get(row) for result in results for row in range(len(ids))]
                columns[f"{results[0].metric} rationale"] = rationales
        frame = pd.DataFrame(columns | self.dataset.scope)
        is_output = np.concatenate(list(map(self.dataset.has_item, systems)))
        if texts:
            written = self.dataset.to_frame().set_axis(np.flatnonzero(is_output))
            frame = frame.join(written.drop(columns=["id", "system", "trial"], errors="ignore"), rsuffix=" (given)")
        if comments is not None:
            if not getattr(comments, "asked", None):
                raise InputError('Only a study keeps comments. Give comments=scorelens.load_ratings("study:NAME").')
            said = comments.comments_on(self.dataset)
            frame["comments"] = [said.get((item.id, system)) for system in systems for item in self.dataset.items]
        if self.dataset.trials.are_repeated:  # a row of a trial that only other systems made is no output
            frame = frame[is_output].reset_index(drop=True)
        return frame
