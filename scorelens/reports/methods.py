"""A methods paragraph, filled in from what was really done, and its BibTeX."""

from typing import TYPE_CHECKING

from scorelens.analysis.comparison import Comparison
from scorelens.analysis.resampling import RESAMPLES
from scorelens.analysis.verdict import TESTS
from scorelens.metrics import VERSION, Citation
from scorelens.wording import listing, number, plural

if TYPE_CHECKING:
    from scorelens.ratings import Ratings
    from scorelens.studies.design import Design

_SACREBLEU = Citation("post2018sacrebleu", "Post, Matt", 2018, "A Call for Clarity in Reporting BLEU Scores", "WMT")
_HOLM = Citation(
    "holm1979",
    "Holm, Sture",
    1979,
    "A Simple Sequentially Rejective Multiple Test Procedure",
    "Scandinavian Journal of Statistics",
)
_ALPHA = Citation(
    "krippendorff2004", "Krippendorff, Klaus", 2004, "Content Analysis: An Introduction to Its Methodology", "Sage"
)
_TESTS = {
    "bootstrap": Citation(
        "koehn2004significance",
        "Koehn, Philipp",
        2004,
        "Statistical Significance Tests for Machine Translation Evaluation",
        "EMNLP",
    ),
    "randomization": Citation(
        "riezler2005pitfalls",
        "Riezler, Stefan and Maxwell, John T.",
        2005,
        "On Some Pitfalls in Automatic Evaluation and Significance Testing for MT",
        "ACL Workshop on Intrinsic and Extrinsic Evaluation Measures",
    ),
}


class Methods:
    """`design` is that of a study run here; of imported ratings, nothing is claimed about how they were made."""

    def __init__(self, comparison: Comparison, design: "Design | None" = None) -> None:
        self._cited: dict[str, Citation] = {}
        parts = [self._scores(comparison), self._tests(comparison)]
        parts += [self._ratings(comparison.ratings, design)] if comparison.ratings else []
        self.paragraph = " ".join(filter(None, parts))
        self.bibtex = "\n\n".join(citation.bibtex for citation in self._cited.values()) + "\n"

    def _cite(self, citation: Citation) -> str:
        self._cited[citation.key] = citation
        return citation.short

    def _scores(self, comparison: Comparison) -> str:
        dataset, firsts = comparison.scores.dataset, [results[0] for results in comparison.scores.by_metric]
        named = [
            f"{r.spec.label} ({self._cite(c) + '; ' if (c := r.spec.citation) else ''}{r.signature})" for r in firsts
        ]
        text = (
            f"We scored {plural(len(dataset.systems), 'system')} on {plural(len(dataset.items), 'item')} with "
            f"Scorelens {VERSION}, using {listing(named, 99)}."
        )
        if dataset.sample:
            text += f" The items are {dataset.sample[0].lower()}{dataset.sample[1:]}"
        if dataset.reasoning:
            text += " Reasoning before an answer was not scored."
        if any(result.spec.metric.id in ("bleu", "chrf", "ter") for result in firsts):
            text += (
                f" Tokenisers and formulas for translation metrics are those of sacreBLEU ({self._cite(_SACREBLEU)})."
            )
        return text

    def _tests(self, comparison: Comparison) -> str:
        text = ""
        if any(any(verdict.intervals) for verdict in comparison.verdicts):
            text = (
                "The 95% intervals of scores are percentile bootstrap intervals over items "
                f"({RESAMPLES:,} resamples, seed {comparison.seed})."
            )
        if tested := [v for v in comparison.verdicts if any(pair.p is not None for pair in v.pairs)]:
            scope = (
                f"Each system was compared with {comparison.baseline}"
                if comparison.baseline
                else "All pairs of systems were compared"
            )
            text += (
                f" {scope} by two-sided {TESTS[comparison.test]} ({self._cite(_TESTS[comparison.test])}; "
                f"{tested[0].resamples:,} resamples) on the "
                "items scored for every system, and p-values were adjusted within each metric by "
                f"Holm's method ({self._cite(_HOLM)})."
            )
        return text

    def _ratings(self, ratings: "Ratings", design: "Design | None") -> str:
        from scorelens.analysis.agreement import Agreement

        who = plural(len(ratings.raters), "simulated rater" if ratings.simulated else "rater")
        scales = [f"{d} ({ratings.scales[d][0]:g} to {ratings.scales[d][-1]:g})" for d in ratings.dimensions]
        each = ratings.once.groupby("output")["rater"].nunique()
        text = (
            f"{who} rated {plural(len(each), 'output')} ({each.mean():.1f} raters an output) on {listing(scales, 99)}"
        )
        if design:
            text += (
                f", {'side by side' if design.side_by_side else 'one at a time'}, in "
                "shuffled order and blind to the system"
            )
        alphas = [f"{number(d.alpha['ordinal'])} for {d.dimension}" for d in Agreement.of(ratings).dimensions]
        return " ".join(
            [
                f"{text}. Krippendorff's ordinal alpha ({self._cite(_ALPHA)}) was {listing(alphas, 99)}.",
                *ratings.all_notes,
            ]
        )
