"""The database: tables, migrations, the stored form of a Dataset, and backups."""

from .database import Database

__all__ = ["Database"]
