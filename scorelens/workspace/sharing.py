"""The owner's settings for sharing, and the address at which the app is reached."""

from collections.abc import Sequence

from scorelens.metrics import InputError

from .core import Workspace

_PUBLIC_URL, _GUEST_MODELS, _LOCAL_URL = "public_url", "guest_models", "local_url"


def public_url(workspace: Workspace) -> str:
    """Empty if none is set."""
    return str(workspace.settings.public_url or workspace.db.preference(_PUBLIC_URL) or "").rstrip("/")


def guest_models(workspace: Workspace) -> list[str]:
    return list(workspace.db.preference(_GUEST_MODELS) or [])


def configure(workspace: Workspace, address: str, models: Sequence[str]) -> None:
    if address and not address.startswith(("http://", "https://")):
        raise InputError("The address must start with http:// or https://.")
    workspace.db.prefer(_PUBLIC_URL, address)
    workspace.db.prefer(_GUEST_MODELS, list(models))


def record_local_url(workspace: Workspace, url: str) -> None:
    """When the app starts, so that the command's links have its port."""
    if workspace.db.preference(_LOCAL_URL) != url:
        workspace.db.prefer(_LOCAL_URL, url)


def base_url(workspace: Workspace) -> str:
    return str(public_url(workspace) or workspace.db.preference(_LOCAL_URL) or "http://localhost:8501")


def scores_link(workspace: Workspace, evaluation_id: str) -> str:
    return f"{base_url(workspace)}/scores?e={evaluation_id}"
