"""`memd doctor --secrets`: show the credentials that are stored, and offer to erase them."""

import sys

import click

from memd.cli import output
from memd.cli.erase_command import show_leftovers
from memd.cli.output import Answer, say
from memd.core.text.formatting import counted
from memd_client import Client, RemoteError


def scan(namespace: str | None, *, yes: bool) -> bool:
    """Report each stored secret, and erase those that the user agrees to. Returns whether none is left."""
    asks = sys.stdin.isatty() and not click.get_current_context().meta.get("as_json")
    with Client() as client:
        answer = client.call("find_secrets", namespace=namespace)
        texts = [secret.pop("text") for secret in answer["secrets"]]
        output.present(answer, _show)
        if texts and not (yes or asks):
            output.warn("Nothing was erased. In a terminal this asks about each; --yes erases them all.")
            return False
        if texts:
            output.warn("Erasing is for good. All backups and the prompt log go too.")
        erased = 0
        for number, (text, secret) in enumerate(zip(texts, answer["secrets"], strict=True), 1):
            name = f"{number}. {secret['masked']}"
            try:
                erased += _erase(client, text, name, namespace, yes=yes)
            except RemoteError as error:
                output.warn(f"{name}: {error}")
    return bool(erased == answer["total"])


def _erase(client: Client, text: str, name: str, namespace: str | None, *, yes: bool) -> bool:
    if not yes:
        count = client.call("erase_text", text=text, dry_run=True, namespace=namespace)["count"]
        if not click.confirm(f"Erase {name} in {counted(count, 'place')}?", err=True):
            return False
    answer = client.call("erase_text", text=text, namespace=namespace)
    say(f"Erased {name} in {counted(answer['count'], 'place')}.", err=True)
    show_leftovers(answer)
    return "left" not in answer


def _show(answer: Answer) -> None:
    for number, secret in enumerate(answer["secrets"], 1):
        say(f"{number}. {secret['masked']}", bold=True)
        for place in secret["places"]:
            project = f" in {place['project']}" if place["project"] else ""
            say(f"{place['kind']} {place['id']}{project}: {place['excerpt']}", indent=3)
        if more := secret["count"] - len(secret["places"]):
            say(f"and {more} more", indent=3)
    if not answer["total"]:
        say("The current rules find no credential in what is stored.")
    elif more := answer["total"] - len(answer["secrets"]):
        say(f"{more} more will show once these are erased.")
