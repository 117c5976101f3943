"""The arguments that commands share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from scorelens import inputs
from scorelens.analysis.resampling import DEFAULT_SEED
from scorelens.analysis.verdict import TESTS
from scorelens.inputs.formats import FORMATS
from scorelens.metrics import REGISTRY

F = TypeVar("F", bound=Callable[..., Any])
Arguments = Mapping[str, Any]
_TEST_NAMES = {name: name for name in TESTS} | {"randomisation": "randomization", "ar": "randomization"}


def _group(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def pairs(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in text for text in given):
        raise click.BadParameter(f"write {parameter.metavar}")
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
        callback=pairs,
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
PLUGINS = click.option("--plugin", "plugins", multiple=True, metavar="FILE", help="A Python file of your own metrics.")
RUNNING = _group(
    PLUGINS,
    click.option("--no-cache", is_flag=True, help="Use no earlier result, and keep none."),
    click.option("--scheduler", metavar="ADDRESS", help="Score on this Dask cluster."),
)
BY = click.option("--by", metavar="TAG", help="Score each value of this tag on its own too.")
METRICS = _group(
    click.option(
        "-m",
        "--metric",
        "metrics",
        multiple=True,
        metavar="METRIC",
        help=f"name[:option=value,...]; `scorelens metrics` explains them. Names: {' '.join(REGISTRY)}.",
    ),
    click.option("--rows", metavar="FILE", help="Write each row's scores to a CSV file."),
    RUNNING,
)
SCORING = _group(METRICS, FORMAT)
RATING = _group(
    click.option(
        "--map-ratings",
        multiple=True,
        metavar="COLUMN=ROLE",
        callback=pairs,
        help=f"Roles: {', '.join(inputs.RATING_ROLES.labels)}.",
    ),
    click.option("--order", metavar="WORST,...,BEST", default="", help="The order of ratings that are words."),
    click.option("--scale", metavar="LOW-HIGH", default="", help="The whole scale, if its ends were not used."),
    click.option(
        "--layout", type=click.Choice(["dimensions", "raters", "counts"]), help="What the columns of ratings are."
    ),
)


COMPARING = _group(
    BY,
    click.option("--baseline", metavar="SYSTEM", help="Test the others against this system, instead of all pairs."),
    click.option(
        "--test",
        type=click.Choice(list(_TEST_NAMES)),
        default="bootstrap",
        show_default=True,
        callback=lambda context, parameter, name: _TEST_NAMES[name],
    ),
    click.option("--ratings", metavar="RATINGS", help="Compare on people's ratings too: a file, or study:NAME."),
    RATING,
)
