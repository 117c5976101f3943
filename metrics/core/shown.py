"""How a result shows in a notebook, or at Python's prompt."""

import html
from typing import Any

_MOST_CHARACTERS = 300
_MOST_ROWS = 24


class Shown:
    """A subclass has a `to_frame`, and says in `in_brief` what it holds."""

    def __init_subclass__(cls) -> None:
        # A dataclass would write a repr with all its data, unless the class itself holds one.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    @property
    def in_brief(self) -> str:
        return str(getattr(self, "sentence", ""))

    def _preview(self) -> Any:
        """Give the DataFrame that a notebook shows. Notes and signatures are too long for its cells."""
        frame = self.to_frame()  # type: ignore[attr-defined]
        return frame.drop(columns=["signature", "details", "notes"], errors="ignore")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.in_brief[:_MOST_CHARACTERS]}>"

    def _repr_html_(self) -> str:
        frame = self._preview()
        rows = frame.head(_MOST_ROWS).map(
            lambda cell: f"{cell[:99]}…" if isinstance(cell, str) and cell[100:] else cell
        )
        table = rows.to_html(index=False, na_rep="n/a", float_format="{:.4g}".format)
        more = [f"These are the first {_MOST_ROWS} of {len(frame):,} rows."] if len(frame) > _MOST_ROWS else []
        notes = [*more, *list(getattr(self, "notes", ()))[:5]]
        small = "".join(f"<p><small>{html.escape(note[:_MOST_CHARACTERS])}</small></p>" for note in notes)
        # The classes keep a notebook from reading dollar signs in the texts as maths.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(self.in_brief)}</p>{table}{small}</div>'
