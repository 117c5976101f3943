"""MS MARCO's runs, which give ranks and no scores."""

from scorelens.metrics import InputError

from ..file import File, split_lines
from . import rankings
from .format import Format, Records


def _recognises(file: File) -> bool:
    rows = [line.split() for line in file.head[:10]]
    ranked = bool(rows) and all(len(row) == 3 and row[2].isdecimal() for row in rows)
    # Under --run that is enough; among texts, a query must come twice too, or the name must say it.
    return ranked and not file.source.lines and (len({row[0] for row in rows}) < len(rows) or "run" in file.name)


def _read(file: File) -> Records:
    rows = [line.split() for line in split_lines(file.text) if line.strip()]
    best: dict[str, int] = {}
    for query, _, rank in rows:
        best[query] = min(int(rank), best.get(query, int(rank)))
    if late := next((query for query, rank in best.items() if rank > 1), None):
        raise InputError(
            f"{file.name}: the query {late} has no result at rank 1, so the third column may not be a rank. For "
            'scores, write "query Q0 document rank score".'
        )
    return rankings.run(file, ((query, document, -float(rank)) for query, document, rank in rows))


FORMATS = (Format("msmarco-run", "an MS MARCO run", "`query document rank`.", _recognises, _read, "run"),)
