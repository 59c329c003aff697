import socket
import sys

import msgpack

path, session, cwd, prompt = sys.argv[1:]
with socket.socket(socket.AF_UNIX) as daemon:
    daemon.settimeout(5)
    daemon.connect(path)
    daemon.sendall(msgpack.packb([0, 1, "auto_recall", [{"session": session, "cwd": cwd, "prompt": prompt}]]))
    _, _, error, result = next(msgpack.Unpacker(daemon.makefile("rb", buffering=0)))
sys.exit(error) if error else print(result["context"])
