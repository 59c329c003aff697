import re

import pytest

ROUTES = [
    ("POST", "/api/memory/ada"),
    ("GET", "/api/memory/ada"),
    ("GET", "/api/memory/ada/relevant?query=x"),
    ("DELETE", "/api/memory/ada/x"),
    ("POST", "/api/memory/ada/summarize"),
    ("POST", "/dashboard/call/status"),
    ("GET", "/dashboard/settings"),
    ("GET", "/dashboard/revision"),
    ("POST", "/dashboard/markdown"),
    ("POST", "/dashboard/token"),
]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_the_token(ui, method, path):
    wrong = [None, "Bearer", "Bearer é", f"Bearer {ui.token[:-1]}", f"Bearer {ui.token}0", f"Basic {ui.token}"]
    for given in wrong:
        reply = ui.send(method, path, {"content": "x"}, Authorization=given)
        assert (reply.status, reply.body["code"], reply.headers["WWW-Authenticate"]) == (401, "unauthorized", "Bearer")
    assert ui.ok("GET", "/api/memory/ada") == []


@pytest.mark.parametrize("path", ["/", "/api/memory/ada"])
def test_only_loopback_names_and_the_own_origin_are_served(ui, path):
    for host in ("other.example", f"other.example:{ui.port}", "localhost.other.example", "127.0.0.1@other.example"):
        reply = ui.send("GET", path, Host=host)
        assert reply.status == 403 and "Host" in reply.body["error"]
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", f"{ui.url}.other.example"):
        reply = ui.send("GET", path, Origin=origin)
        assert reply.status == 403 and "Origin" in reply.body["error"]
        assert "Access-Control-Allow-Origin" not in reply.headers
    ui.ok("GET", path, Origin=ui.url)
    ui.ok("GET", path, Host="localhost:8000", Origin="http://localhost:8000")  # the end of a tunnel


def test_the_pages_need_no_token_hold_none_and_carry_a_strict_policy(ui):
    page = ui.send("GET", "/", Authorization=None)
    assert page.status == 200 and ui.token not in page.body
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    for path in re.findall(r'(?:src|href)="(/[^"]+)"', page.body):
        assert ui.ok("GET", path, Authorization=None)
    assert ui.send("GET", "/../../pyproject.toml").status == 404


@pytest.mark.parametrize(
    ("method", "params", "status"),
    [
        ("export", {"path": "~/out.jsonl"}, 403),
        ("ingest", {"paths": ["~"]}, 403),
        ("call_tool", {"name": "recall"}, 403),
        ("stop", {}, 403),
        ("session_start", {"session": "s"}, 403),
        ("forget", {"project": "shop", "purge": True}, 403),
        ("recall", {"query": "x", "cwd": "~"}, 403),
        ("recall", {"query": "x", "project": " ~/shop"}, 403),
        ("projects", {"folders": ["~"]}, 403),
        ("recall", {"query": "x", "limit": 1 << 70}, 400),
        ("recall", {"query": 5}, 400),
        ("get", {"id": "x"}, 404),
    ],
)
def test_the_dashboard_reaches_only_what_its_pages_need(ui, method, params, status):
    assert ui.send("POST", f"/dashboard/call/{method}", params).status == status
    assert ui.ok("POST", "/dashboard/call/status", {})["pid"] == ui.home.process.pid


def test_a_stale_edit_is_a_conflict(ui):
    note = ui.home.remember("Deploys are on Tuesdays.")
    assert ui.send("POST", "/dashboard/call/update", {"id": note, "text": "x", "if_version": "old"}).status == 409


def test_secrets_in_the_settings_are_never_sent(ui):
    written = '[resources]\ntoken = "hush-hush"\napi_url = "https://ada:hush-hush@git.example/api"\n'
    file = ui.home.write("memd/config.toml", written)
    shown = ui.ok("GET", "/dashboard/settings")
    assert shown["pending"]["resources.api_url"] == "https://git.example/api" and "hush" not in str(shown)
    file.write_text('[resources]\ntoken = ["hush-hush"]\n')
    shown = ui.ok("GET", "/dashboard/settings")
    assert shown["fault"] and "hush" not in str([shown, ui.ok("POST", "/dashboard/call/status", {})])
    file.unlink()
