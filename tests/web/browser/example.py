"""An invented memory with something for every page."""

from datetime import UTC, datetime
from types import SimpleNamespace

from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest

GUIDE = """# Shop

## Install

Run `make setup`, which starts Postgres and Redis and loads the sample catalogue.

## Refunds

A refund goes back through Stripe to the original card, and takes up to five working days.
"""
SESSIONS = {
    "double-charge-hunt": (
        9,
        "claude-code",
        "Customers report being charged twice when checkout times out. Can you find out why?",
        "The client retries POST /charge after a timeout, and payments/charge.py makes a new Stripe charge each time.",
        "We decided to use an idempotency key on every Stripe call.",
        "Done: createCharge now sends the order id as the idempotency key, and a test covers the retry.",
    ),
    "cache-the-catalogue": (
        2.1,
        "codex",
        "The catalogue page takes two seconds. Let's use Redis for the cache.",
        "I added a read-through cache in catalogue/cache.py, with a five-minute expiry.",
        "Never cache prices, because they change during a sale.",
        "Prices now bypass the cache and come straight from Postgres.",
    ),
    "nightly-export": (
        2,
        "gemini",
        "We use Postgres for orders. Export yesterday's to the warehouse each night.",
        "jobs/export.py now runs at 02:00 and writes one file a day.",
    ),
}
PROMPTS = [
    "Why would a retried checkout charge the card twice?",
    "ok, thanks",
    "How are prices stored in the database, as cents?",
    "Write a haiku about autumn leaves",
]


def fill(home, *, model=False):
    """Starts the daemon. Returns the ids of the notes."""
    today = home.now
    home.write("docs/guide.md", GUIDE)
    for name, (age, agent, *texts) in SESSIONS.items():
        lines = []
        for turn, text in enumerate(texts):
            time = datetime.fromtimestamp(today - age * DAY + 240 * turn, UTC).isoformat()
            role = "assistant" if turn % 2 else "user"
            lines.append({"text": text, "role": role, "time": time, "project": "shop", "agent": agent})
        home.write_session(name, *lines)
    home.set_clock(today - 60 * DAY)
    home.start(model=model, MEMD_SOURCES_DOCUMENTS=str(home.path / "docs"))

    def note(age, text, **params):
        home.set_clock(today - age * DAY)
        return home.remember(text, **{"project": "shop"} | params)

    notes = SimpleNamespace()
    notes.money = note(60, "Prices are stored as integer cents in the database.", tags=["money"], type="decision")
    notes.flaky = note(40, "The staging mail server was slow on Monday mornings.", type="observation")
    notes.banner = note(25, "The cookie banner overlaps the basket on small phones.", type="observation")
    notes.retry = note(
        21,
        "A retried checkout can charge the card twice.",
        title="Checkout retries need an idempotency key",
        tags=["payments", "incident"],
        type="learning",
        related=[notes.money],
    )
    notes.webhook = note(
        16,
        "Stripe may deliver a payment webhook twice, so the handler records each event id in Postgres before it acts.",
        title="Payment webhooks arrive at least once",
        tags=["payments"],
        type="insight",
        related=[notes.retry],
    )
    notes.tests = note(12, "Run the tests with pytest before every commit.", project=None, pinned=True)
    notes.blog = note(11, "The blog takes card donations through a hosted checkout page.", project="blog")
    home.set_clock(today - 9 * DAY)
    longer = "A retried checkout can charge the card twice. Send the order id to Stripe as the idempotency key."
    home.call("update", id=notes.retry, text=longer)
    notes.tuesday = note(8, "Releases go out on Tuesday.", tags=["process"])
    notes.thursday = note(1, "Releases go out on Thursday.", tags=["process"])
    home.call("contest", id=notes.tuesday, rival=notes.thursday)
    home.set_clock(today - 3600)
    for prompt in PROMPTS:
        home.advance(600)
        home.call("auto_recall", session="checkout-review", project="shop", prompt=prompt)
    home.set_clock(today)
    home.call("upkeep")  # for the sessions' digests
    home.call("settle")
    return notes


def add_work(home):
    """A coding agent's session, with edits, a failure, a refusal and lessons."""
    agent = Claude(home.path / "work/refunds.jsonl", "refunds", cwd="/src/shop", time=home.now - 600)
    agent.branch = "partial-refunds"
    agent.user("Let a customer return one item of an order, and get only that refunded.")
    agent.says("I'll look at how refunds are made first.").edits("payments/refund.py")
    agent.runs("pytest tests/payments", "Exit code 1\nAssertionError: refunded 1999, expected 1799", error=True)
    agent.call("Edit", file_path="/src/shop/payments/ledger.py").result("String to replace not found", error=True)
    agent.edits("payments/discounts.py").runs("pytest tests/payments", "14 passed")
    agent.call("Bash", command="git push --force").refuses("Never force-push a shared branch.")
    agent.says(
        "Partial refunds work:\n\n- `refund_items` takes the returned lines\n- a discount is **shared** by price"
    )
    agent.user("Always write a migration when you change a table. Now show the refund on the order page.")
    agent.edits("orders/page.py")
    agent.says("The order page lists each refund with its items. The confirmation email is still left to do.")
    ingest(home, agent, project="shop")
