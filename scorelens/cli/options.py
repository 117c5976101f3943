"""The arguments that commands share, and reading the files they name."""

import sys
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeVar

import click

from scorelens import api, inputs
from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.inputs.formats import FORMATS
from scorelens.metrics import REGISTRY, Dataset, InputError, Spec, require_known
from scorelens.scoring import Progress, Scores
from scorelens.wording import duration

if TYPE_CHECKING:
    from scorelens.ratings import Ratings

F = TypeVar("F", bound=Callable[..., Any])
Arguments = Mapping[str, Any]


def _group(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _pairs(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in text for text in given):
        raise click.BadParameter("write COLUMN=ROLE")
    return {column: role.strip().lower() for column, _, role in (text.rpartition("=") for text in given)}


def _by_file(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """FILE=VALUE is for one file. A lone VALUE, kept under "", is for the command's main input."""
    return {file: value.strip().lower() for file, _, value in (text.rpartition("=") for text in given)}


FORMAT = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv", "latex", "markdown"]),
    default="table",
    show_default=True,
)
SEED = click.option(
    "--seed", type=click.IntRange(0), default=DEFAULT_SEED, show_default=True, help="Seeds the resampling and --sample."
)
READING = _group(
    click.option("--encoding", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", help="The sheet of an XLSX file."),
    click.option("--literal-quotes", is_flag=True, help="Quotes in CSV or TSV are ordinary characters."),
    click.option(
        "--input-format",
        multiple=True,
        metavar="[FILE=]FORMAT",
        callback=_by_file,
        help=f"If it is not found: {', '.join(inputs.format_labels(FORMATS))}.",
    ),
    click.option(
        "--header", multiple=True, metavar="[FILE=]ROW", callback=_by_file, help="The header's row number, or none."
    ),
)
TEXTS = _group(
    click.argument("tables", nargs=-1, metavar="[INPUT]..."),
    click.option("--ref", multiple=True, metavar="FILE", help="References, one a line. Repeatable."),
    click.option("--cand", multiple=True, metavar="FILE", help="A system's outputs, one a line. Repeatable."),
    click.option("--source", metavar="FILE", help="Sources or questions, one a line."),
    click.option(
        "--map",
        "columns",
        multiple=True,
        metavar="COLUMN=ROLE",
        callback=_pairs,
        help=f"Roles: {', '.join(inputs.TEXT_ROLES.labels)}.",
    ),
    click.option("--system", "systems", multiple=True, metavar="NAME", help="Keep only these systems."),
    click.option("--use-reference", "references", multiple=True, metavar="NAME", help="Keep only these references."),
    click.option("--sample", type=click.IntRange(1), metavar="N", help="Keep a seeded sample of N items."),
    click.option("--no-normalize", is_flag=True, help="Leave Unicode as it is, instead of NFC."),
    click.option("--keep-reasoning", is_flag=True, help="Score a model's reasoning together with its answer."),
    click.option(
        "--group-references/--no-group-references",
        default=None,
        help="Whether rows with the same source or id are one item with several references.",
    ),
    READING,
    SEED,
)
SCORING = _group(
    click.option(
        "-m",
        "--metric",
        "metrics",
        multiple=True,
        metavar="METRIC",
        help=f"name[:option=value,...]; `scorelens metrics` explains them. Names: {' '.join(REGISTRY)}.",
    ),
    click.option("--rows", metavar="FILE", help="Write each row's scores to a CSV file."),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the score cache."),
    click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster."),
    FORMAT,
)
RATING = _group(
    click.option(
        "--map-ratings",
        multiple=True,
        metavar="COLUMN=ROLE",
        callback=_pairs,
        help=f"Roles: {', '.join(inputs.RATING_ROLES.labels)}.",
    ),
    click.option("--order", metavar="WORST,...,BEST", default="", help="The order of ratings that are words."),
    click.option("--scale", metavar="LOW-HIGH", default="", help="The whole scale, if its ends were not used."),
    click.option(
        "--layout", type=click.Choice(["dimensions", "raters", "counts"]), help="What the columns of ratings are."
    ),
)


def _named_files(arguments: Arguments) -> list[str]:
    given = [
        arguments.get(name) or ()
        for name in ("tables", "ref", "cand", "source", "ratings", "qrels", "runs", "more_runs")
    ]
    return [file for files in given for file in ([files] if isinstance(files, str) else files)]


def source(file: str, arguments: Arguments, main: bool, lines: bool = False) -> inputs.Source:
    """A reading flag that names no file is for the command's `main` input."""

    def flag(name: str) -> str | None:
        given: dict[str, str] = arguments[name]
        files = _named_files(arguments)
        names = dict.fromkeys([*files, *(PurePath(path).name for path in files)])
        require_known("input file", filter(None, given), names)
        return given.get(file) or given.get(PurePath(file).name) or (given.get("") if main else None)

    row = flag("header")
    if row and row != "none" and not row.isdecimal():
        raise InputError(f'--header takes a row number or none, not "{row}".')
    header = inputs.NO_HEADER if row == "none" else int(row) if row else None
    shared = {name: arguments[name] for name in ("encoding", "sheet", "literal_quotes")}
    return api.source(file, lines=lines, format=flag("input_format"), header=header, **shared)


def read_texts(arguments: Arguments) -> Dataset:
    flagged = [("source", arguments["source"])] if arguments["source"] else []
    flagged += [
        (role, file) for role, flag in (("reference", "ref"), ("candidate", "cand")) for file in arguments[flag]
    ]
    files = [*((None, file) for file in arguments["tables"]), *flagged]
    if not files:
        raise InputError("There is no input. Give a table file, or --ref FILE and --cand FILE.")
    sources = [
        source(file, arguments, main=not (role and arguments["tables"]), lines=bool(role)) for role, file in files
    ]
    tables = inputs.read_tables(sources, inputs.TEXT_ROLES, arguments["columns"])
    chosen = [
        arguments["columns"] | ({inputs.UNNAMED: role} if role and t.bare else {})
        for (role, _), t in zip(files, tables, strict=True)
    ]
    mapped = inputs.guess(tables, chosen)
    return inputs.build(
        mapped, not arguments["no_normalize"], arguments["keep_reasoning"], arguments["group_references"]
    )


def read_ratings(arguments: Arguments) -> "Ratings":
    from scorelens.inputs import ratings

    file = source(arguments["ratings"], arguments, main="tables" not in arguments)
    (table,) = inputs.read_tables([file], inputs.RATING_ROLES, arguments["map_ratings"])
    order = [word for word in arguments["order"].split(",") if word.strip()]
    mapped = ratings.guess_ratings(table, arguments["map_ratings"])
    return ratings.read_ratings(mapped, arguments["layout"], order, ratings.parse_bounds(arguments["scale"]))


def _report(spec: Spec, progress: Progress) -> None:
    if sys.stderr.isatty():
        left = f", about {duration(progress.seconds_left)} left" if progress.seconds_left else ""
        line = f"{spec.label}: {progress.done:,} of {progress.total:,}{left}" if progress.done < progress.total else ""
        click.echo(f"\r\033[K{line}", err=True, nl=False)


def scoring_options(arguments: Arguments) -> dict[str, Any]:
    return {"cache": not arguments["no_cache"], "scheduler": arguments["scheduler"], "progress": _report}


def write_rows(scores: Scores, arguments: Arguments) -> None:
    if arguments["rows"]:
        from scorelens.reports.files import to_csv

        try:
            with open(arguments["rows"], "w", encoding="utf-8", newline="") as file:
                file.write(to_csv(scores.rows_frame()))
        except OSError as error:
            raise InputError(f"{arguments['rows']} cannot be written: {error.strerror}.") from None
