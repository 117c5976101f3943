"""Everything a user can do, as plain functions over one Workspace. Pages, the command and Python all call these."""

from .core import Workspace

__all__ = ["Workspace"]
