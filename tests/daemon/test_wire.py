import socket

import msgpack
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memd.api.table import METHODS
from memd.daemon.framing import LARGEST_REQUEST
from memd.engine.handlers import handlers
from memd_client import RemoteError
from tests.daemon.raw import Raw, request
from tests.daemon.test_framing import EDITS, VALUES, damaged


@pytest.fixture
def memd(home):
    return home.start(model=False)


def test_requests_are_answered_in_order_and_notifications_not_at_all(memd):
    calls = [
        [2, "remember", [{"text": "Walruses eat clams."}]],
        [2, "no_such_method", []],
        [0, 7, "list", [{"project": None}]],
        [0, 2**32 - 1, "nope", [{}]],
        [0, 9, "status", [[]]],
    ]
    stream = b"".join(map(msgpack.packb, calls))
    with Raw(memd) as connection:
        listed, refused = connection.say(stream[:-3]).reply(), connection.reply()
        assert memd.is_up()  # a client that stalls in mid-message holds up no other
        assert connection.say(stream[-3:]).reply()[:3] == [1, 9, None]
    assert listed[:3] == [1, 7, None] and None not in listed[3]["records"][0].values()
    assert refused[:2] == [1, 2**32 - 1] and refused[2].startswith("unknown_method: ") and refused[3] is None


def test_what_is_not_a_request_gets_one_error_and_harms_nobody(memd):
    for data, code in [
        (b"\xc1", "invalid_request"),
        (b"GET / HTTP/1.1\r\n\r\n", "invalid_request"),
        (msgpack.packb([1, 1, None, None]), "invalid_request"),
        (b"\x91" * 5000 + b"\x00", "invalid_request"),
        (b"\x94\x00\x01\xa4list\x91\x81\x90\x01", "invalid_request"),  # a list as a map's key
        (b"\xdb\xff\xff\xff\xff" + bytes(LARGEST_REQUEST), "too_large"),
        (request("list", tags=[[]] * 1_000_000), "too_large"),
    ]:
        with Raw(memd) as connection:
            assert [error.partition(":")[0] for error in connection.say(data).errors()] == [code]
    assert memd.is_up() and "level=error" not in memd.log()


def test_the_python_client_gets_the_refusal_of_a_request_that_it_could_not_finish_sending(memd):
    with pytest.raises(RemoteError, match=r"too_large: .* 16,777,216 bytes"):
        memd.call("recall", query="x" * 20_000_000)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["id", "namespace", "archived"]), VALUES, EDITS)
def test_damaged_bytes_get_well_formed_replies_and_no_internal_error(memd, name, value, edits):
    with Raw(memd) as connection:
        connection.say(request("list") + damaged(request("get", **{"id": "x", name: value}), edits))
        connection.shutdown(socket.SHUT_WR)
        first, *others = iter(connection.reply, None)
    assert first == [1, 1, None, {"records": [], "total": 0}]
    assert all(kind == 1 and not str(error).startswith("internal") for kind, _, error, _ in others)
    assert "level=error" not in memd.log()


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
    assert described.keys() == handlers().keys() == METHODS.keys()
    for name in sorted(described, key="stop".__eq__):
        try:
            result = memd.call(name, **dict.fromkeys(described[name]["params"].get("required", ()), "x"))
        except RemoteError as refusal:
            assert refusal.code in ("invalid_params", "not_found", "unknown_method", "forbidden"), name
        else:
            assert set(described[name]["result"].get("required", ())) <= result.keys()
    assert memd.process.wait(60) == 0
