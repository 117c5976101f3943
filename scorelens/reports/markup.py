"""A Grid as plain text, Markdown, LaTeX or HTML. Users' text is escaped for each."""

import html
import re
from collections.abc import Callable

from tabulate import tabulate

from .grid import MARK, Cell, Grid

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}\allowbreak{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # after \\ or a rule, these two would be read as arguments
    "*": "{*}",
    "↓": r"$\downarrow$",
    MARK: r"$\dagger$",
}


def one_line(text: str) -> str:
    """Without line breaks, and without control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(str.maketrans(_LATEX)))


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#!])", r"\\\1", one_line(text))


def _cells(grid: Grid, write: Callable[[Cell], str]) -> tuple[list[str], list[list[str]]]:
    return [write(Cell(title)) for title in grid.header], [[write(cell) for cell in row] for row in grid.rows]


def _tabulated(grid: Grid, write: Callable[[Cell], str], style: str) -> str:
    header, rows = _cells(grid, write)
    align = ["left"] * grid.labels + ["right"] * (len(header) - grid.labels)
    return tabulate(rows, header, style, disable_numparse=True, colalign=align if rows else None)


def to_text(grid: Grid) -> str:
    def write(cell: Cell) -> str:
        return "*" * cell.best + one_line(cell.text) + MARK * cell.marked + f" ({cell.detail})" * bool(cell.detail)

    key = ["* best"] * any(cell.best for row in grid.rows for cell in row)
    return "\n".join([_tabulated(grid, write, "simple"), "", *key, *map(one_line, grid.footnotes)]).rstrip() + "\n"


def to_markdown(grid: Grid) -> str:
    def write(cell: Cell) -> str:
        return ("**{}**" if cell.best else "{}").format(markdown_text(cell.text)) + MARK * cell.marked

    return (
        "\n".join([_tabulated(grid, write, "pipe"), "", *(f"- {markdown_text(n)}" for n in grid.footnotes)]).rstrip()
        + "\n"
    )


def to_latex(grid: Grid) -> str:
    """Needs the booktabs package."""

    def write(cell: Cell) -> str:
        return (r"\textbf{{{}}}" if cell.best else "{}").format(
            latex_text(cell.text)
        ) + r"\rlap{$^\dagger$}" * cell.marked

    header, rows = _cells(grid, write)
    head, *body = (f"    {' & '.join(row)} \\\\" for row in (header, *rows))
    columns = "l" * grid.labels + "r" * (len(header) - grid.labels)
    table = [
        r"\begin{table}[htbp]",
        r"  \centering",
        rf"  \begin{{tabular}}{{{columns}}}",
        r"    \toprule",
        head,
        r"    \midrule",
        *body,
        r"    \bottomrule",
        r"  \end{tabular}",
    ]
    notes = [
        r"  \par\smallskip{\footnotesize\raggedright",
        *(f"    {latex_text(note)}\\par" for note in grid.footnotes),
        "  }",
    ]
    return "\n".join([r"% \usepackage{booktabs}", *table, *(notes if grid.footnotes else ()), r"\end{table}", ""])


def to_html(grid: Grid) -> str:
    """The table alone; the caller places the footnotes."""

    def write(cell: Cell) -> str:
        text = html.escape(cell.text) + f"<sup>{MARK}</sup>" * cell.marked
        text = (
            f'<strong class="best" title="Best"><span aria-label="best" role="img">★</span> {text}</strong>'
            if cell.best
            else text
        )
        return text + f"<small>{html.escape(cell.detail)}</small>" * bool(cell.detail)

    def line(row: list[str], tag: str) -> str:
        return (
            "<tr>"
            + "".join(
                f'<{tag} class="{"name" if k < grid.labels else "number"}">{c}</{tag}>' for k, c in enumerate(row)
            )
            + "</tr>"
        )

    header, rows = _cells(grid, write)
    body = "".join(line(row, "td") for row in rows)
    return (
        '<div class="sl-scroll" tabindex="0"><table '
        f'class="sl-grid"><thead>{line(header, "th")}</thead><tbody>{body}</tbody></table></div>'
    )
