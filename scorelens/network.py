"""Where this computer, and this process, can be reached."""

import ipaddress
import socket
from contextlib import suppress

import psutil


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def listens_beyond_loopback() -> bool:
    """Asks the operating system, because a server can be started in ways that no setting shows."""
    sockets = psutil.Process().net_connections("tcp")
    return any(
        found.status == psutil.CONN_LISTEN and not is_loopback(found.laddr[0]) for found in sockets if found.laddr
    )


def network_address() -> str | None:
    """This computer's address on a network that is up, if it has one."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = (
        a.address
        for name, found in psutil.net_if_addrs().items()
        if name in up
        for a in found
        if a.family == socket.AF_INET
    )
    return next((address for address in addresses if not is_loopback(address)), None)
