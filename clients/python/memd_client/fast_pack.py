"""A packer of hook requests without `msgpack`, so that the daemon is already working while that package loads.

Loading it takes a fifth of a hook's whole time. Only flat parameters are needed here.
"""

from _struct import pack


def pack_request(method: str, params: dict[str, object]) -> bytes:
    given = [_packed(part) for name, value in params.items() if value is not None for part in (name, value)]
    return b"".join([b"\x94\x00\x01", _packed(method), pack(">BBH", 0x91, 0xDE, len(given) // 2), *given])


def _packed(value: object) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return bytes(pack(">BI", 0xDB, len(text)) + text)
    return bytes(pack(">Bd", 0xCB, value) if isinstance(value, float) else pack(">Bq", 0xD3, value))
