"""A small client for the memd daemon.

    from memd_client import Client

    with Client() as memd:
        memd.call("remember", text="Use Redis for the cache.")
        hits = memd.call("recall", query="caching")["hits"]

The names in `__all__` are public; the modules inside this package are not.
"""

from memd_client.client import Client
from memd_client.errors import DaemonUnavailable, MemdError, RemoteError
from memd_client.locations import socket_path

__all__ = ["Client", "DaemonUnavailable", "MemdError", "RemoteError", "socket_path"]
