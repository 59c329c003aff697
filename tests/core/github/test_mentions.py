import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.errors import MemdError
from memd.core.github.mentions import MOST_PER_MESSAGE, fetched_by, mentioned
from memd.core.github.references import Ref, host_of, parse

HOST, OWN = "github.com", "acme/shop"


def names(refs):
    return " ".join(ref.name for ref in refs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See https://github.com/Acme/Queue/issues/12.", "acme/queue#12"),
        ("[this](https://www.github.com/a/b/pull/7/files#diff-1) and a/b#7", "a/b#7"),
        ("https://github.com/a/b/issues/3#issuecomment-99, github.com/a/b/pull/4.diff", "a/b#3 a/b#4"),
        ("Use https://github.com/vercel/next.js.", "vercel/next.js"),
        ("Fixed in vercel/next.js#4521", "vercel/next.js#4521"),
        ("try github.com/a/b, or git clone git@github.com:c/d.git", "a/b c/d"),
        ("https://github.com/a/b/blob/main/issues/4", "a/b"),
        ("(a/b#1; c/d.rs2#2)", "a/b#1 c/d.rs2#2"),
        ("Ran: curl -s https://api.github.com/repos/a/b/pulls/5/comments", "a/b#5"),
        ("Ran: gh issue view 9 gh pr view 10 -R a/b", "acme/shop#9 a/b#10"),
        ("Ran: gh pr comment 3 --body 'a; b' --repo=github.com/a/b", "a/b#3"),
        ("Ran: gh pr diff 8 | head", "acme/shop#8"),
        ("Ran: gh repo clone a/b", "a/b"),
        ("Please fix issue #31, like PR #2 did", "acme/shop#31 acme/shop#2"),
        ("issue #4 in a/b, step #1, colour #123456", ""),
        ("Ran: gh issue list --limit 30; gh pr create --title 5; gh pr view main", ""),
        ("Ran: gh issue view 4 -R git.example.com/a/b", ""),
        ("Ran: x https://github.com/a/b… a/b#12… gh issue view 12…", ""),
        ("https://github.com/settings/tokens https://github.com/orgs/acme https://github.com/acme", ""),
        ("https://gist.github.com/a/b https://notgithub.com/a/b https://github.com.example.org/a/b", ""),
        ("https://github.com/owner/repo/issues/1 https://github.com/$OWNER/x https://github.com/a/b-${N}", ""),
        ('import "github.com/a/b"\nrequire github.com/c/d v1.2.0\ngithub.com/e/f/internal/g', ""),
        ("src/app.py#12 docs/a/b#3 https://example.com/a/b#4 a/b#0 a/b#12px a/..#1", ""),
    ],
)
def test_what_a_text_mentions(text, expected):
    assert names(mentioned(text, HOST, OWN, by_user=True)) == expected


def test_a_bare_number_needs_a_repository_and_in_prose_the_user():
    assert mentioned("Issue #1: the cache is stale.", HOST, OWN) == []
    assert mentioned("gh issue view 4, or issue #5", HOST, "", by_user=True) == []


def test_a_megabyte_without_a_space_is_read():
    assert names(mentioned("https://github.com/a/b/" + "github.com/a/b/" * 70_000, HOST)) == "a/b"


def test_a_pasted_list_is_capped():
    assert len(mentioned(" ".join(f"a/b#{number}" for number in range(1, 500)), HOST)) == MOST_PER_MESSAGE


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gh issue view 12", "acme/shop#12"),
        ("cd x && gh pr view --json title --jq '.a | .b' -R a/b '#7' 2>&1", "a/b#7"),
        ('bash -c "gh issue view --comments 3"; echo "done"', "acme/shop#3"),
        ("GH_REPO=a/b gh issue view \\\n 4", "a/b#4"),
        ("gh pr view https://github.com/a/b/pull/2", "a/b#2"),
        ("gh repo view; gh repo view a/b", "acme/shop a/b"),
        ("gh api /repos/{owner}/{repo}/issues/6/comments --paginate", "acme/shop#6"),
        ("gh api -X GET repos/a/b/readme", "a/b"),
        ("curl -fsSL -H 'Accept: x' \"https://api.github.com/repos/a/b/issues/1\" | jq .", "a/b#1"),
        ("wget -qO- https://github.com/a/b", "a/b"),
        ("gh issue close 12; gh pr diff 3; gh pr checks 3; gh issue view 3 --web; gh repo clone a/b", ""),
        ("gh api repos/a/b/issues/1/comments -f body=hi; gh api -X PATCH repos/a/b/issues/1", ""),
        ("gh api repos/a/b/commits; gh api --hostname git.example.com repos/a/b", ""),
        ("curl -d '{}' https://api.github.com/repos/a/b/issues/1/comments", ""),
        ("curl -LO https://github.com/a/b/releases/download/v1/x; curl https://github.com/a/b/pull/1.diff", ""),
        ("git commit -m 'Fix a/b#1, https://github.com/a/b/issues/2'", ""),
    ],
)
def test_what_a_command_fetches(command, expected):
    assert names(fetched_by(command, HOST, OWN)) == expected


def test_a_companys_server_has_its_own_items():
    host = host_of("https://git.example.com/api/v3")
    text = "https://git.example.com/a/b/pull/1 https://git.example.com/api/v3/repos/a/b/issues/2 https://github.com/c/d"
    assert mentioned(text, host) == [Ref("git.example.com", "a/b", 1), Ref("git.example.com", "a/b", 2)]
    assert [host_of(url) for url in ("https://api.github.com/", "http://127.0.0.1:9")] == [HOST, HOST]


@pytest.mark.parametrize(
    "url", ["", "github.com", "http://git.example.com", "https://me:pw@x.org", "https://x:y", "https://["]
)
def test_an_address_that_would_expose_the_token_or_is_none_is_refused(url):
    with pytest.raises(MemdError, match="must be an https"):
        host_of(url)


def test_names_as_people_type_them():
    typed = ("A/B#1", " https://github.com/a/b/pull/2 ", "a/b2", "#3", "4")
    assert names(parse(name, HOST, OWN) for name in typed) == "a/b#1 a/b#2 a/b2 acme/shop#3 acme/shop#4"
    for bad in ("", "shop", "a/b#x", "a/b/c", "../..", "5", "https://example.com/a/b"):
        with pytest.raises(MemdError, match="names nothing"):
            parse(bad, HOST)


PIECES = [
    "gh ",
    "issue ",
    "api ",
    "repo ",
    "view ",
    "-R ",
    "repos/",
    "a/b",
    "/",
    "..",
    ".git",
    "#",
    "7",
    "'",
    '"',
    "\\",
]


@given(
    st.lists(st.sampled_from([*PIECES, "https://github.com/", "curl ", "%2e", "?", "\n", "٣"]), max_size=14).map(
        "".join
    )
)
def test_whatever_is_found_is_a_name_that_reads_back(text):
    for ref in (*mentioned(text, HOST, OWN, by_user=True), *fetched_by(text, HOST, OWN)):
        assert parse(ref.name, HOST) == parse(ref.url, HOST) == Ref.from_key(ref.key) == ref
