"""The commands that compute. Results go to stdout and notes to stderr; none of them stores an evaluation."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from scorelens import api, inputs
from scorelens.analysis.comparison import measures
from scorelens.analysis.verdict import TESTS
from scorelens.inputs.formats import FORMATS
from scorelens.metrics import REGISTRY, Dataset, one_per_family, parse
from scorelens.reports import catalogue, markup
from scorelens.reports.grid import Display, Grid, comparison_grid, pair_grid, score_grid, signatures
from scorelens.scoring import Scores

from . import options
from .options import Arguments

if TYPE_CHECKING:
    from scorelens.ratings import Ratings

_WRITERS = {"table": markup.to_text, "latex": markup.to_latex, "markdown": markup.to_markdown}
_TEST_NAMES = {name: name for name in TESTS} | {"randomisation": "randomization", "ar": "randomization"}


def _say(notes: Iterable[str], prefix: str = "Note") -> None:
    for note in dict.fromkeys(notes):
        click.echo(f"{prefix}: {markup.one_line(note)}", err=True)


def _emit(
    style: str,
    document: Mapping[str, Any],
    table: str,
    grids: Callable[[], Sequence[Grid]],
    sentences: Iterable[str] = (),
) -> None:
    """`table` is the key of the list in `document` that CSV holds."""
    if style == "json":
        click.echo(json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False))
    elif style == "csv":
        from scorelens.reports.files import flat_frame, to_csv

        click.echo(to_csv(flat_frame(document, table)), nl=False)
    else:
        lead = "".join(markup.one_line(sentence) + "\n" for sentence in sentences) if style == "table" else ""
        click.echo("\n".join(filter(None, [lead, *map(_WRITERS[style], grids())])), nl=False)


def _ratings(arguments: Arguments) -> "Ratings":
    ratings = options.read_ratings(arguments)
    _say([inputs.ratings_summary(ratings)], "Read")
    return ratings


def _scored(arguments: Arguments) -> Scores:
    for text in arguments["metrics"]:
        api.parse_metric(text)  # a typing error should not wait for a large file
    whole = options.read_texts(arguments)
    _say([inputs.summary(whole)], "Read")
    dataset = whole.narrow(arguments["systems"], arguments["references"], arguments["sample"], arguments["seed"])
    _say(dataset.all_notes)
    _say(map(str, inputs.check_health(dataset)), "Check")
    return _score(dataset, arguments["metrics"], arguments)


def _score(dataset: Dataset, names: Sequence[str], arguments: Arguments) -> Scores:
    scores = api.score(dataset, names, **options.scoring_options(arguments))
    options.write_rows(scores, arguments)
    return scores


def _emit_scores(scores: Scores, style: str, brief: bool = False) -> None:
    """A `brief` table has one metric of each family."""
    specs = one_per_family(scores.specs, scores.dataset) if brief and style in _WRITERS else scores.specs
    shown = Scores(scores.dataset, list(map(scores.of, specs)))
    _say(shown.notes)
    if hidden := [spec.name for spec in scores.specs if spec not in specs]:
        _say([f"Also scored: {', '.join(hidden)}. Name one with -m, or see them all with --format csv."])

    def grids() -> list[Grid]:
        found = measures(shown)
        footnotes = [*filter(None, [scores.dataset.sample]), *signatures(found)]
        return [score_grid(scores.dataset.systems, found, Display(), footnotes=footnotes)]

    _emit(style, scores.to_dict(), "results", grids)


@click.command()
@options.TEXTS
@options.SCORING
def score(**arguments: Any) -> None:
    """Score each system. Without -m: every metric that fits and needs no model."""
    _emit_scores(_scored(arguments), arguments["style"], brief=not arguments["metrics"])


@click.command()
@options.TEXTS
@options.SCORING
@click.option("--baseline", metavar="SYSTEM", help="Test the others against this system, instead of all pairs.")
@click.option("--test", type=click.Choice(list(_TEST_NAMES)), default="bootstrap", show_default=True)
@click.option("--ratings", metavar="RATINGS", help="Compare on people's ratings too.")
@options.RATING
def compare(**arguments: Any) -> None:
    """Test whether the differences between systems are real."""
    ratings = _ratings(arguments) if arguments["ratings"] else None
    found = api.compare(
        _scored(arguments),
        baseline=arguments["baseline"],
        ratings=ratings,
        test=_TEST_NAMES[arguments["test"]],
        seed=arguments["seed"],
    )
    _say([*found.scores.notes, *found.notes])
    grids = [
        comparison_grid(found, Display()),
        *([pair_grid(found.verdicts, Display())] * (arguments["style"] != "latex")),
    ]
    sentences = [verdict.sentence(pair) for verdict in found.verdicts if (pair := verdict.leading_pair)]
    _emit(arguments["style"], found.to_dict(), "pairs", lambda: grids, sentences)


@click.command()
@click.option("--qrels", required=True, metavar="FILE", help="Relevance judgments.")
@click.option("--run", "runs", required=True, multiple=True, metavar="FILE...", help="Runs, one per system.")
@click.argument("more_runs", nargs=-1, metavar="")
@options.READING
@options.SCORING
def retrieval(**arguments: Any) -> None:
    """Score runs in TREC's, BEIR's or MS MARCO's form."""
    runs = [options.source(file, arguments, main=True) for file in (*arguments["runs"], *arguments["more_runs"])]
    dataset = inputs.read_trec(options.source(arguments["qrels"], arguments, main=False), runs)
    _say([inputs.summary(dataset)], "Read")
    _say(dataset.notes)
    _say(map(str, inputs.check_health(dataset)), "Check")
    _emit_scores(_score(dataset, arguments["metrics"] or api.RETRIEVAL_METRICS, arguments), arguments["style"])


@click.command()
@click.argument("ratings")
@options.RATING
@options.READING
@options.SEED
@options.FORMAT
def agreement(**arguments: Any) -> None:
    """Measure how far raters agree."""
    from scorelens.reports.rating_grids import agreement_grid, coefficient_grid

    found = api.agreement(_ratings(arguments), seed=arguments["seed"])
    _say([*found.ratings.all_notes, *(f"{d.dimension}: {note}" for d in found.dimensions for note in d.notes)])
    sentences = [dimension.sentence for dimension in found.dimensions]
    _emit(
        arguments["style"],
        found.to_dict(),
        "dimensions",
        lambda: [agreement_grid(found), coefficient_grid(found)],
        sentences,
    )


@click.command()
@options.TEXTS
@options.SCORING
@click.option("--ratings", required=True, metavar="RATINGS")
@click.option(
    "--coefficient",
    type=click.Choice(["pearson", "spearman", "kendall"]),
    default="spearman",
    show_default=True,
    help="The one that gets intervals.",
)
@options.RATING
def correlate(**arguments: Any) -> None:
    """Find which metric agrees with people."""
    from scorelens.reports.rating_grids import correlation_grid

    ratings = _ratings(arguments)
    scores = _scored(arguments)
    found = api.correlate(scores, ratings=ratings, coefficient=arguments["coefficient"], seed=arguments["seed"])
    _say([*scores.notes, *found.notes])
    document: dict[str, Any] = found.to_dict() | scores.dataset.about_sample
    sentences = [verdict["sentence"] for verdict in document["verdicts"] if verdict["level"] == found.usual_level]
    _emit(arguments["style"], document, "correlations", lambda: [correlation_grid(document)], sentences)


@click.command()
def formats() -> None:
    """List the outside tools whose files open unedited, in Markdown."""
    click.echo(catalogue.formats(FORMATS), nl=False)


@click.command()
@click.argument("names", nargs=-1, metavar="[METRIC]...")
def metrics(names: tuple[str, ...]) -> None:
    """Describe the metrics and their options, in Markdown."""
    click.echo(
        catalogue.describe([parse(name).metric for name in names])
        if names
        else catalogue.manual(list(REGISTRY.values())),
        nl=False,
    )


COMMANDS = (score, compare, retrieval, agreement, correlate, metrics, formats)
