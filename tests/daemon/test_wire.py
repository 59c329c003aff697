import socket
from contextlib import contextmanager
from itertools import islice

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.api.table import METHODS
from memd.daemon import wire
from memd.daemon.dispatch import HANDLERS
from memd_client import RemoteError


@pytest.fixture
def memd(home):
    return home.start(model=False)


@contextmanager
def connected(home):
    """A way to send bytes, and the replies as they come."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(60)
        connection.connect(str(home.socket))
        with connection.makefile("rb", buffering=0) as stream:
            yield connection.sendall, msgpack.Unpacker(stream)


@given(st.lists(st.recursive(st.text() | st.integers(0, 2**40), st.lists, max_leaves=5)), st.integers(1, 50))
def test_messages_are_found_wherever_the_stream_is_cut(messages, step):
    frames, framer = [msgpack.packb(message) for message in messages], wire.Framer()
    stream = b"".join(frames)
    assert [frame for at in range(0, len(stream), step) for frame in framer.feed(stream[at : at + step])] == frames


def test_requests_are_answered_in_order_and_notifications_not_at_all(memd):
    calls = [
        [2, "remember", [{"text": "Walruses eat clams."}]],
        [2, "no_such_method", []],
        [0, 7, "list", [{"project": None}]],
        [0, 2**32 - 1, "nope", [{}]],
        [0, 9, "status", [[]]],
    ]
    stream = b"".join(map(msgpack.packb, calls))
    with connected(memd) as (send, replies):
        send(stream[:-3])
        listed, refused = islice(replies, 2)
        assert memd.is_up()  # a client that stalls in mid-message holds up no other
        send(stream[-3:])
        assert next(replies)[:3] == [1, 9, None]
    assert listed[:3] == [1, 7, None] and None not in listed[3]["records"][0].values()
    assert refused[:2] == [1, 2**32 - 1] and refused[2].startswith("unknown_method: ") and refused[3] is None


def test_what_is_not_a_request_gets_one_error_and_harms_nobody(memd):
    for data, code in [
        (b"\xc1", "invalid_request"),
        (b"GET / HTTP/1.1\r\n\r\n", "invalid_request"),
        (msgpack.packb([1, 1, None, None]), "invalid_request"),
        (b"\x91" * 5000 + b"\x00", "invalid_request"),
        (b"\x94\x00\x01\xa4list\x91\x81\x90\x01", "invalid_request"),  # a list as a map's key
        (b"\xdb\xff\xff\xff\xff" + b"x" * (wire.LARGEST_MESSAGE - 4), "too_large"),
    ]:
        with connected(memd) as (send, replies):
            send(data)
            assert [reply[2].partition(":")[0] for reply in replies] == [code]
    assert memd.is_up() and "level=error" not in memd.log()


def test_a_refusal_has_a_code_and_names_its_cause(memd):
    with memd.client() as client:
        for method, params, code, cause in [
            ("recal", {}, "unknown_method", "did you mean recall"),
            ("recall", {}, "invalid_params", "query"),
            ("recall", {"query": "x", "limt": 1}, "invalid_params", "limt"),
            ("recall", {"query": "x", "limit": 201}, "invalid_params", "limit"),
            ("recall", {"query": "x", "since": float("nan")}, "invalid_params", "since"),
            ("recall", {"query": "x", "only_project": True}, "invalid_params", "only_project"),
            ("list", {"offset": 2**64 - 1}, "invalid_params", "offset"),
            ("remember", {"text": " "}, "invalid_params", "empty"),
            ("remember", {"text": "x" * 1_000_001}, "invalid_params", "text"),
            ("remember", {"text": "語" * 700_000}, "too_large", "bytes"),
            ("get", {"id": "mem_0"}, "not_found", "mem_0"),
        ]:
            with pytest.raises(RemoteError) as refusal:
                client.call(method, **params)
            assert refusal.value.code == code and cause in refusal.value.message


def test_every_described_method_has_a_handler_that_takes_its_least_parameters(memd):
    described = {method["name"]: method for method in memd.call("describe")["methods"]}
    assert described.keys() == HANDLERS.keys() == METHODS.keys()
    for name in sorted(described, key="stop".__eq__):
        try:
            result = memd.call(name, **dict.fromkeys(described[name]["params"].get("required", ()), "x"))
        except RemoteError as refusal:
            assert refusal.code in ("invalid_params", "not_found", "unknown_method"), name
        else:
            assert set(described[name]["result"].get("required", ())) <= result.keys()
    assert memd.process.wait(60) == 0
