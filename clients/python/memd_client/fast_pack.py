"""The hook's MessagePack, since loading `msgpack` would take a fifth of its whole time.

It packs only flat parameters, and unpacks only what the daemon sends.
"""

from _struct import calcsize, pack, unpack_from

_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
_NUMBERS = dict(zip(range(0xCA, 0xD4), "fdBHIQbhiq", strict=True))
_SIZES = dict(zip(range(0xD9, 0xE0), "BHIHIHI", strict=True))  # of a string, a list or a map


class Incomplete(ValueError):
    """Data that ends within a value."""


def pack_request(method: str, params: dict[str, object]) -> bytes:
    given = [_packed(part) for name, value in params.items() if value is not None for part in (name, value)]
    return b"".join([b"\x94\x00\x01", _packed(method), pack(">BBH", 0x91, 0xDE, len(given) // 2), *given])


def unpack(data: bytes) -> object:
    return _value(data, 0)[0]


def _packed(value: object) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return bytes(pack(">BI", 0xDB, len(text)) + text)
    return bytes(pack(">Bd", 0xCB, value) if isinstance(value, float) else pack(">Bq", 0xD3, value))


def _value(data: bytes, at: int) -> tuple[object, int]:
    """The value that starts there, and where it ends."""
    tag, at = _number(data, at, "B")
    if tag < 0x80 or tag >= 0xE0:
        return tag - 0x100 * (tag >= 0xE0), at
    if tag in _CONSTANTS:
        return _CONSTANTS[tag], at
    if tag in _NUMBERS:
        return _number(data, at, _NUMBERS[tag])
    if tag >= 0xC0 and tag not in _SIZES:
        raise ValueError(f"the daemon sends no value of type {tag:#x}")
    size, at = _number(data, at, _SIZES[tag]) if tag in _SIZES else (tag & (0x1F if tag >= 0xA0 else 0x0F), at)
    if 0xA0 <= tag <= 0xDB:
        if at + size > len(data):
            raise Incomplete
        return data[at : at + size].decode(), at + size
    is_map, members = tag < 0x90 or tag >= 0xDE, []
    for _ in range(size * (1 + is_map)):
        member, at = _value(data, at)
        members.append(member)
    return dict(zip(members[::2], members[1::2], strict=True)) if is_map else members, at


def _number(data: bytes, at: int, code: str) -> tuple[int, int]:
    if (end := at + calcsize(f">{code}")) > len(data):
        raise Incomplete
    return unpack_from(f">{code}", data, at)[0], end
