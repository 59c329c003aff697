"""`memd resources sweep`, against a stand-in for GitHub."""

import re
import socket
from datetime import UTC, datetime

from memd.api.resources import LONGEST_COPY
from memd.cli.github.login import find_login
from tests.support.github import GitHub, mention, post, stand_in_gh, sweep, turn_on

TOKEN = "plain-words-that-no-pattern-would-catch"


def text_of(memd, name):
    return memd.call("resource", name=name)["text"]


def test_an_issue_a_pull_request_and_a_repository_are_noted_and_only_fetched_by_the_sweep(memd, github):
    github.issue(
        "acme/queue#12", "Jobs vanish", "Seen under load.", ["It is the ack timeout."], labels=[{"name": "bug"}]
    )
    github.issue("acme/queue#13", "Raise the timeout", None, pull_request={}, state="closed", user=None)
    pull = "/repos/acme/queue/pulls/13"
    github.bodies[pull] = {"merged": True, "head": {"ref": "slow-acks"}, "base": {"ref": "main"}, "review_comments": 1}
    github.bodies[f"{pull}/files"] = [{"filename": "ack.go", "additions": 3, "deletions": 1}]
    github.bodies[f"{pull}/reviews"] = [post("", state="APPROVED"), post("", state="COMMENTED")]
    github.bodies[f"{pull}/comments"] = [post("Why sixty?", path="ack.go", line=8)]
    github.repository("acme/queue", "A small broker", "# Queue\n\nRuns on one node.")
    mention(memd, "See acme/queue#12, https://github.com/acme/queue/pull/13 and https://github.com/acme/queue.")

    listed = memd.run("memd", "resources").stdout
    assert listed.count("not fetched") == 3 and "sweep" in memd.run("memd", "resources", "show", "acme/queue").stderr
    assert github.requests == []

    done = memd.run("memd", "resources", "sweep")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "3 fetched.") and "No GitHub login" in done.stderr
    assert text_of(memd, "acme/queue#12") == (
        "# Issue acme/queue#12: Jobs vanish\nState: open\nOpened: by mira on 2026-03-01\nLabels: bug\n\n"
        "Seen under load.\n\n## Comment by tomas, 2026-03-01\n\nIt is the ack timeout."
    )
    pulled = memd.call("resource", name="https://github.com/acme/queue/issues/13")
    assert (pulled["url"], pulled["fetched"]) == ("https://github.com/acme/queue/pull/13", memd.now)
    expected = ("State: merged", "by ghost", "slow-acks into main", "ack.go (+3 -1)", "(approved)", "on ack.go:8")
    assert [part for part in expected if part not in pulled["text"]] == [] and "commented" not in pulled["text"]
    shown = memd.run("memd", "resources", "show", "acme/queue").stdout
    assert "> Runs on one node." in shown and " · fetched 20" in shown
    for _, headers in github.requests:
        assert headers["User-Agent"].startswith("memd/") and headers["X-GitHub-Api-Version"] == "2022-11-28"
        assert (headers["Accept"], headers["Authorization"]) == ("application/vnd.github+json", None)

    (hit,) = memd.call("recall", query="ack timeout under load", kind="resource", limit=1)["hits"]
    assert (hit["source"], hit["low_trust"]) == ("https://github.com/acme/queue/issues/12", True)


def test_a_refresh_is_conditional_and_one_that_fails_keeps_the_copy(memd, github):
    path = github.issue("acme/queue#12", "Jobs vanish", comments=["First theory."])
    mention(memd, "acme/queue#12")
    sweep(memd)
    first = memd.call("resource", name="acme/queue#12")
    memd.advance(days=1)
    github.take_paths()
    assert sweep(memd)["unchanged"] == 1 and github.take_paths() == [path]
    assert memd.call("resource", name="acme/queue#12") == first | {"checked": memd.now}

    github.issue("acme/queue#12", "Jobs vanish", comments=["Second theory.", "Confirmed."])
    for broken in ((502, {}, b"<html>"), (200, {}, b"<html>"), (200, {"content-length": 99}, b"[]")):
        github.answers[f"{path}/comments"] = broken
        swept, kept = sweep(memd), memd.call("resource", name="acme/queue#12")
        assert (swept["exit"], swept["failed"], kept["text"]) == (1, 1, first["text"]) and kept["fault"]
    github.answers.clear()
    assert sweep(memd)["fetched"] == 1
    renewed = memd.call("resource", name="acme/queue#12")
    assert (renewed["id"], renewed["fetched"], renewed.get("fault")) == (first["id"], memd.now, None)
    assert memd.texts("theory") == [renewed["text"]] and "First" not in renewed["text"]

    github.answers[path] = (410, {}, {"message": "This issue was deleted"})
    assert sweep(memd)["exit"] == 0 and text_of(memd.restart(), "acme/queue#12") == renewed["text"]


def test_missing_and_private_items_are_named_and_do_not_stop_the_rest(memd, github):
    github.answers = {
        "/repos/a/b/issues/2": (410, {}, {"message": "This issue was deleted"}),
        "/repos/a/b/issues/3": (451, {}, {"message": "Repository access blocked", "block": {"reason": "dmca"}}),
        "/repos/a/b/issues/4": (403, {}, {"message": "Resource not accessible by personal access token"}),
        "/repos/a/b/issues/5": (403, {"x-github-sso": "required; url=https://example.com/sso"}, {}),
    }
    github.repository("a/c", "Has no README")
    mention(memd, "a/b#1 a/b#2 a/b#3 a/b#4 a/b#5 https://github.com/a/c")
    swept = sweep(memd)
    assert (swept["exit"], swept["unavailable"], swept["fetched"]) == (0, 5, 1)
    faults = {item["name"]: item.get("fault") for item in memd.call("resources")["resources"]}
    causes = ("or private", "deleted", "legal reasons", "not accessible", "single sign-on")
    assert [cause in faults[f"a/b#{number}"] for number, cause in enumerate(causes, 1)] == [True] * 5
    assert "or private" in memd.run("memd", "resources", "show", "a/b#1").stderr

    github.issue("a/b#1", "Visible after a login")
    github.take_paths()
    assert sweep(memd, "a/b#1")["fetched"] == 1 and github.take_paths() == ["/repos/a/b/issues/1"]
    assert "no recorded session mentions a/b#9" in memd.run("memd", "resources", "sweep", "a/b#9").stderr


def test_comments_are_paged_by_link_and_a_long_thread_keeps_both_ends(memd, github):
    github.issue("a/b#1", "Short remarks", comments=[f"remark {number}." for number in range(250)])
    github.issue("a/b#2", "Essays", "word " * 13_000, [f"essay {number}. " + "word " * 2000 for number in range(40)])
    github.issue("a/b#3", "Endless", comments=["+1"] * 1001)
    mention(memd, "a/b#1 a/b#2 a/b#3")
    sweep(memd)
    assert text_of(memd, "a/b#1").count("remark ") == 250
    essays = text_of(memd, "a/b#2")
    assert len(essays) <= LONGEST_COPY and all(
        part in essays for part in ("essay 0.", "essay 39.", "comments left out")
    )
    assert text_of(memd, "a/b#3").endswith("[Later comments were not fetched.]")


def test_a_renamed_repository_and_a_transferred_issue_are_followed(memd, github):
    github.repository("acme/broker", "Renamed", "New name.", path="/repositories/7")
    moved = github.issue("acme/broker#40", "Moved here", comments=["Still open."], path="/repositories/7/issues/40")
    github.answers["/repos/acme/queue"] = (301, {"location": f"{github.url}/repositories/7"}, {})
    github.answers["/repos/acme/shop/issues/3"] = (301, {"location": moved}, {})
    github.answers["/repos/acme/loop"] = (307, {"location": "/repos/acme/loop"}, {})
    mention(memd, "https://github.com/acme/queue acme/shop#3 https://github.com/acme/loop")
    swept = sweep(memd, GH_TOKEN=TOKEN)
    assert swept["fetched"] == 2 and "too many redirects" in swept["printed"]
    assert {headers["Authorization"] for _, headers in github.requests} == {f"Bearer {TOKEN}"}
    assert "New name." in text_of(memd, "acme/queue") and "Still open." in text_of(memd, "acme/shop#3")
    assert memd.call("resource", name="acme/broker#40")["url"] == "https://github.com/acme/broker/issues/40"

    github.issue("acme/broker#40", "Moved here")
    mention(memd, "acme/broker#40", project="blog")
    sweep(memd)
    assert memd.call("list", kind="resource")["total"] == 3  # the same address under its other name stays


def test_a_redirect_or_a_link_to_another_server_is_not_followed(memd, github):
    with GitHub() as other:
        path = github.issue("a/b#2", "Paged", comments=["One."])
        github.answers["/repos/a/b/issues/1"] = (301, {"location": other.url + other.issue("a/b#1", "Elsewhere")}, {})
        github.answers[f"{path}/comments"] = (200, {"link": f'<{other.url}{path}/comments>; rel="next"'}, [])
        mention(memd, "a/b#1 a/b#2")
        swept = sweep(memd, GH_TOKEN=TOKEN, HTTP_PROXY=other.url, http_proxy=other.url, NO_PROXY="", no_proxy="")
        assert (swept["failed"], swept["printed"].count("points away"), other.requests) == (2, 2, [])


def test_the_primary_rate_limit_stops_the_sweep_and_the_next_goes_on(memd, github):
    paths = [github.issue(f"a/b#{number}", "One of five") for number in range(1, 6)]
    mention(memd, "a/b#1 a/b#2 a/b#3 a/b#4 a/b#5")
    github.allowance, github.reset = 2, int(datetime(2031, 5, 6, 7, 8, tzinfo=UTC).timestamp())
    swept = sweep(memd, TZ="UTC")
    assert (swept["exit"], swept["fetched"], swept["left"]) == (1, 2, 3)
    assert "rate limit is reached; sweep again from 2031-05-06 07:08" in swept["stopped"]
    assert github.take_paths() == paths[:2]  # it doesn't run into a limit that was announced

    swept = sweep(memd)
    assert (swept["left"], len(github.take_paths())) == (5, 1) and "rate limit" in swept["stopped"]
    github.allowance = 3
    assert sweep(memd)["fetched"] == 3 and github.take_paths() == paths[2:]


def test_an_answer_that_every_request_would_get_stops_the_sweep_at_once(memd, github):
    mention(memd, "a/b#1 a/b#2")
    for answer, message in (
        ((403, {"retry-after": 10**9}, {}), "rate limit is reached; sweep again from 20[5-9]"),
        ((403, {}, {"message": "You have exceeded a secondary rate limit."}), "rate limit is reached"),
        ((429, {"retry-after": "soon"}, b""), "rate limit is reached"),
        ((401, {}, {"message": f"Bad credentials {TOKEN}"}), "refused the token from GH_TOKEN"),
        ((410, {}, {"message": "API version 2022-11-28 is no longer supported"}), "upgrade memd"),
    ):
        github.answers["/repos/a/b/issues/1"] = answer
        swept = sweep(memd, GH_TOKEN=TOKEN)
        assert (swept["exit"], swept["left"], len(github.take_paths())) == (1, 2, 1)
        assert re.search(message, swept["stopped"]) and TOKEN not in swept["printed"]


def test_a_server_that_keeps_failing_is_left_alone(memd, github):
    github.answers = {f"/repos/a/b/issues/{number}": (503, {}, b"") for number in range(1, 9)}
    mention(memd, " ".join(f"a/b#{number}" for number in range(1, 9)))
    swept = sweep(memd)
    assert (swept["failed"], swept["left"], swept["stopped"]) == (5, 3, "5 fetches in a row failed")


def test_a_server_that_is_down_is_named(memd, github):
    mention(memd, "a/b#1 a/b#2")
    github.shutdown()
    github.socket.shutdown(socket.SHUT_RDWR)  # refuses connections, and keeps the port from other tests
    assert f"{github.url} can't be reached" in sweep(memd)["stopped"]


def test_the_token_comes_from_the_setting_the_environment_or_gh_and_is_kept_nowhere(home, github):
    turn_on(home, github, "[log]", 'level = "debug"')
    home.start(model=False)
    stand_in_gh(home, '[ "$*" = "auth token --hostname github.com" ] && echo from-the-gh-login')
    github.issue("a/b#1", "Leak", f"Somebody pasted {TOKEN} here.")
    mention(home, "a/b#1")

    def sent(**env):
        printed = sweep(home, **env)["printed"]
        token = github.requests[-1][1]["Authorization"].removeprefix("Bearer ")
        assert token not in printed
        return token

    assert sent(MEMD_RESOURCES_TOKEN=TOKEN, GH_TOKEN="from-gh-token") == TOKEN
    assert sent(GH_TOKEN="from-gh-token\n", GITHUB_TOKEN="from-github-token") == "from-gh-token"
    assert sent(GITHUB_TOKEN="from-github-token") == "from-github-token"
    assert sent() == "from-the-gh-login"
    assert home.files_holding(TOKEN) == home.files_holding("from-the-gh-login") == []
    refused = home.run("memd", "resources", "sweep", GH_TOKEN="two\nlines").stderr
    assert "GH_TOKEN is no token" in refused and "lines" not in refused

    commands = (("set", "resources.token", TOKEN), ("get",), ("get", "resources.token"), ("get", "--json"))
    printed = [home.run("memd", "config", *command).stdout for command in commands]
    assert all("********" in text and TOKEN not in text for text in printed)
    assert sent() == TOKEN and home.files_holding(TOKEN) == [home.memd_home / "config.toml"]


def test_a_token_for_github_is_not_taken_for_a_companys_server(home, monkeypatch):
    stand_in_gh(home, "exit 1")
    monkeypatch.setenv("PATH", str(home.path / "stand-ins"))
    monkeypatch.setenv("GH_TOKEN", "for-github")
    assert find_login("", "git.example.com") is None
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for-the-company")
    assert [find_login("", host).token for host in ("git.example.com", "github.com")] == [
        "for-the-company",
        "for-github",
    ]


def test_stored_text_is_cleaned_post_by_post(memd, github):
    key = "ghp_" + "aB3dE6gH9" * 4
    github.issue("a/b#1", f"Key {key}", "Open <private>hidden", ["x" * 5950 + f" {key}", "\x1b[31mLast\x00 word"])
    mention(memd, "a/b#1")
    sweep(memd)
    assert "Last\ufffd word" in text_of(memd, "a/b#1")
    assert memd.files_holding("ghp_aB3") == memd.files_holding("hidden") == []


def test_a_pull_request_is_stored_without_a_diff_that_github_gives_up_on_and_without_an_unsent_review(memd, github):
    github.issue("acme/queue#7", "Vendor everything", "Brings in the parser.", pull_request={})
    pull = "/repos/acme/queue/pulls/7"
    github.bodies[pull] = {"review_comments": 2}
    github.answers[f"{pull}/files"] = (422, {}, {"message": "The diff took too long."})
    github.bodies[f"{pull}/reviews"] = [
        post("Looks sound.", id=1, state="APPROVED"),
        post("Draft verdict.", id=2, state="PENDING", created_at=None),
    ]
    github.bodies[f"{pull}/comments"] = [
        post("Sent remark.", pull_request_review_id=1),
        post("Draft remark.", pull_request_review_id=2),
    ]
    mention(memd, "See acme/queue#7.")
    assert sweep(memd)["exit"] == 0
    text = text_of(memd, "acme/queue#7")
    assert all(part in text for part in ("the parser", "could not list", "Looks sound", "Sent remark"))
    assert "Draft" not in text
