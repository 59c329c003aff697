"""Who is at the other end of a Unix socket, on Linux and macOS."""

import socket
import struct
import sys
from contextlib import suppress


def peer_uid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        return int(struct.unpack("iIi", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])
    sol_local, local_peercred, xucred_size = 0, 1, 76
    return int(struct.unpack_from("II", connection.getsockopt(sol_local, local_peercred, xucred_size))[1])


def peer_pid(connection: socket.socket) -> int:
    sol_local, local_peerpid = 0, 2
    with suppress(OSError):  # macOS doesn't say once the peer has gone
        option = (socket.SOL_SOCKET, socket.SO_PEERCRED) if sys.platform == "linux" else (sol_local, local_peerpid)
        return int(struct.unpack_from("i", connection.getsockopt(*option, 12))[0])
    return 0
