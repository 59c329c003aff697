"""What the tests of fading, forgetting and transfer share."""

import json

import pytest

from memd_client import RemoteError

FACTS = [
    "The invoice exporter was found to be rather slow whenever the ledger holds more than 4000 rows at once.",
    "It turned out that the refund queue is drained by a worker that Marisol wrote for the autumn launch.",
    "After a long search we learned that the tax tables are loaded from data/rates.csv when the server starts.",
    "Customers who pay by bank transfer are sent their receipt on the morning after the money has arrived.",
    "The dunning letters are written in a friendlier tone than they used to be, since ticket BILL-217 asked for it.",
    "Whenever a coupon has run out, the checkout page quietly falls back to showing the ordinary list price.",
]


def use_for(home, days):
    """Let days pass on each of which memd is used."""
    for _ in range(days):
        home.advance(days=1)
        home.call("auto_recall", session="daily", prompt="ok, thanks")


def listed(home, **params):
    return {record["id"]: record for record in home.call("list", limit=1000, **params)["records"]}


def brain_index(home):
    return json.loads((home.brain / "index.json").read_text())


def refused(home, code, method, **params):
    with pytest.raises(RemoteError, match=code):
        home.call(method, **params)


def summarised(home, texts=FACTS, **params):
    """The id of a new summary, and those of its sources."""
    sources = [home.remember(text, **params) for text in texts]
    home.advance(days=8)
    return home.call("summarize")["summary_id"], sources
