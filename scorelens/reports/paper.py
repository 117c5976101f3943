"""What goes into a paper: tables, a methods paragraph with its BibTeX, and figures one column wide."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import plotly.graph_objects as go

from scorelens.metrics import UnavailableError
from scorelens.wording import slug

from . import figures
from .findings import Findings
from .grid import Display
from .latex import to_latex
from .methods import Methods

_NO_BROWSER = (
    "Figures are drawn by Chrome or Chromium, and none could be started. Install one, or set BROWSER_PATH to it. The "
    "app's charts can be saved as SVG without that."
)


def text_files(findings: Findings, path: Path) -> dict[Path, bytes]:
    methods = Methods(findings.comparison, findings.design)
    tables = [to_latex(grid, may_span_columns=True) for grid in findings.grids(Display(), with_room_for_intervals=True)]
    needs = rf"% \usepackage{{natbib}}, and \bibliography{{{slug(path.stem)}}}"
    bibliography = path.with_name(f"{slug(path.stem)}.bib")
    return {path: "\n\n".join([f"{needs}\n{methods.latex}", *tables]).encode(), bibliography: methods.bibtex.encode()}


def _charts(findings: Findings) -> Iterator[tuple[str, go.Figure]]:
    comparison = findings.comparison
    systems = findings.all_systems or comparison.scores.dataset.systems
    for verdict in comparison.verdicts:
        shown, anchor = comparison.shown(verdict), comparison.baseline or verdict.order[0]
        if any(score is not None for score in shown.scores):
            yield shown.label, figures.score_chart(shown, shown.intervals(comparison.seed), systems, Display())
        if verdict.methods:
            yield f"{shown.label} gaps", figures.forest(verdict, anchor, systems, Display())


def _in_one_column(chart: go.Figure) -> go.Figure:
    """The names of the rows speak for themselves, and long titles and names take two lines."""
    title = chart.layout["xaxis"]["title"]["text"].replace(", with ", ",<br>with ")
    names = [name.replace(" ahead of ", "<br>ahead of ") for name in chart.layout["yaxis"]["ticktext"]]
    height = 105 + len(names) * (42 if any("<br>" in name for name in names) else 26)
    margin = {"l": 0, "r": 10, "t": 20, "b": 80}
    return figures.on_white(chart).update_layout(
        height=height,
        yaxis_ticktext=names,
        xaxis_title={"text": title, "standoff": 8},
        yaxis_title=None,
        margin=margin,
        xaxis_gridcolor="#ccc",
    )


def figure_files(findings: Findings, path: Path) -> dict[Path, bytes]:
    """The first metric's scores go to `path`. The other figures' names start like it."""
    import kaleido

    charts: dict[str, go.Figure] = {}
    for label, chart in _charts(findings):
        name = f"{path.stem}-{slug(label)}" if charts else path.stem
        charts[f"{name}-{len(charts)}" if name in charts else name] = _in_one_column(chart)
    browser = os.environ.get("BROWSER_PATH") or shutil.which("chromium-headless-shell")
    size = {"format": path.suffix[1:].lower(), "width": figures.COLUMN_PIXELS}
    with tempfile.TemporaryDirectory() as folder:
        drawn = {name: Path(folder, f"{number}.{size['format']}") for number, name in enumerate(charts)}
        orders = [
            {"fig": chart, "path": drawn[name], "opts": size | {"height": chart.layout["height"]}}
            for name, chart in charts.items()
        ]
        try:
            kaleido.write_fig_from_object_sync(orders, kopts={"mathjax": False, "path": browser})
            return {path.with_name(name + path.suffix): file.read_bytes() for name, file in drawn.items()}
        except (OSError, RuntimeError) as error:
            raise UnavailableError(_NO_BROWSER) from error
