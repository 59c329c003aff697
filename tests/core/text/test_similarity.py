import pytest

from memd.core.text.similarity import may_contradict, nearly_the_same, statement_of, wording_of

SAME = [
    ("Use Redis for the cache.", "use redis for the cache"),
    ("We use Redis for the cache.", "Use  Redis for cache."),
    ("Please don't push to main.", "Do not push to main"),
    ("Workers can’t share a port.", "Workers cannot share a port."),
    ("Our API runs on PostgreSQL.", "The API currently runs on Postgresql"),
    ("# Steps\n\n1. Build  \n2. Ship", "# Steps\n1. Build\n2. Ship"),
]
DIFFERENT = [
    ("Staging listens on 6001.", "Staging listens on 6002."),
    ("Serve the docs over https.", "Serve the docs over http."),
    ("Query the users table.", "Query the user table."),
    ("Delete with git branch -d.", "Delete with git branch -D."),
    ("Config lives in ~/etc/app.", "Config lives in /etc/app."),
    ("Import it from ../shared.", "Import it from ./shared."),
    ("Sync with rsync src/ dest.", "Sync with rsync src dest."),
    ("Stage with git add .", "Stage with git add"),
    ("Pin react to ^18.2.", "Pin react to ~18.2."),
    ("The plan costs €5.", "The plan costs £5."),
    ("The limit is 10 Mb.", "The limit is 10 MB."),
    ("The limit is 1,500.", "The limit is 1.500."),
    ("We go with plan A.", "We go with plan."),
    ("A few tests are flaky.", "Few tests are flaky."),
    ("No, deploy on Friday.", "No deploy on Friday."),
    ("Use Redis for the cache?", "Use Redis for the cache."),
    ("Migration ✅", "Migration ❌"),
    ("Deploy now.", "Deploy."),
    ("Alice reviews Bob.", "Bob reviews Alice."),
    ("Call getUser first.", "Call getuser first."),
    ("Set DEBUG before running.", "Set debug before running."),
    ("Name the class `Order`.", "Name the class `order`."),
    ('The title is "The Plan".', 'The title is "Plan".'),
    ("Compute (a + b) * c.", "Compute a + b * c."),
    ("a:\n  b: 1\nc: 2", "a:\n  b: 1\n  c: 2"),
    ("Use Redis for the cache.", "Use Redis for the cache, but only in production."),
    ("キャッシュを使う", "キャッシュを使わない"),
    ("the", "we"),
]
CONTRADICTING = [
    ("Staging listens on 6001.", "Staging listens on 6002."),
    ("We use Redis for sessions.", "We use Memcached for sessions."),
    ("The upload timeout is 30 seconds.", "The upload timeout is 60 seconds."),
    ("Keep audit logs for 30 days.", "Keep audit logs for 90 days."),
    ("Always squash feature branches.", "Never squash feature branches."),
    ("The importer retries failed rows.", "The importer no longer retries failed rows."),
    ("Workers can share a socket.", "Workers can't share a socket."),
    ("Telemetry is enabled.", "Telemetry is disabled."),
    ("The gateway uses https.", "The gateway uses http."),
]
COMPATIBLE = [
    ("Staging listens on 6001.", "Production listens on 6000."),
    ("Staging listens on 6000.", "Production listens on 6000."),
    ("Use Redis for sessions.", "Use Redis for queues."),
    ("Use Redis for sessions.", "Use Postgres for invoices."),
    ("The timeout is 30s on uploads.", "The timeout is 30s on exports."),
    ("Tracing is enabled on staging.", "Tracing is enabled on production."),
    ("The installer runs on Linux.", "The installer runs on Windows."),
    ("Port 6000 is open in the firewall.", "Port 6001 is open in the firewall."),
    ("Issue 12 needs a backport.", "Issue 13 needs a backport."),
    ("Alice owns billing.", "Bob owns billing."),
    ("Use tabs.", "Use Redis."),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_a_restatement_is_the_same_statement(one, other):
    assert statement_of(one) == statement_of(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT + CONTRADICTING + COMPATIBLE)
def test_any_difference_that_can_matter_makes_another_statement(one, other):
    assert statement_of(one) != statement_of(other)


@pytest.mark.parametrize(("one", "other"), CONTRADICTING)
def test_a_changed_value_may_contradict(one, other):
    assert may_contradict(wording_of(one), wording_of(other))
    assert may_contradict(wording_of(other), wording_of(one))
    assert not nearly_the_same(wording_of(one), wording_of(other))


@pytest.mark.parametrize(("one", "other"), COMPATIBLE + SAME)
def test_statements_about_different_cases_do_not_contradict(one, other):
    assert not may_contradict(wording_of(one), wording_of(other))
    assert not may_contradict(wording_of(other), wording_of(one))
