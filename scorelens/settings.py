"""What the operator can set through the environment."""

import os
from pathlib import Path

import platformdirs

from scorelens.metrics import Option


def data_folder() -> Path:
    return Path(os.environ.get("SCORELENS_HOME") or platformdirs.user_data_dir("scorelens"))


def cache_folder() -> Path:
    home = os.environ.get("SCORELENS_HOME")
    return Path(home, "cache") if home else Path(platformdirs.user_cache_dir("scorelens"))


def cache_bytes() -> int:
    megabytes = Option("SCORELENS_CACHE_MB", 2000, "").parse(os.environ.get("SCORELENS_CACHE_MB", "2000"))
    return int(megabytes) * 10**6


def database_url() -> str:
    return os.environ.get("SCORELENS_DATABASE_URL") or f"sqlite:///{data_folder() / 'scorelens.db'}"


def owner_key() -> str | None:
    return os.environ.get("SCORELENS_OWNER_KEY") or None


def public_url() -> str | None:
    return os.environ.get("SCORELENS_PUBLIC_URL") or None


def scheduler() -> str | None:
    return os.environ.get("SCORELENS_SCHEDULER") or None
