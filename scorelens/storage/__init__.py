"""The database: tables, migrations, saved evaluations and backups."""

from .database import Database

__all__ = ["Database"]
