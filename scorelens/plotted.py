"""The `plot` of a result."""

from importlib import import_module
from typing import TYPE_CHECKING

from scorelens.metrics import Shown

if TYPE_CHECKING:
    import plotly.graph_objects as go


class Plotted(Shown):
    def plot(self, name: str | None = None) -> "go.Figure":
        """Draw it with Plotly. Where it has several metrics or questions, `name` picks one, or else the first is
        drawn."""
        # The reports rest on the results, and Plotly is slow to load.
        return import_module("scorelens.reports.plots").plot(self, name)
