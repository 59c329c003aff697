"""The `ui` command, which serves the dashboard and the HTTP API."""

import json
import sys
from contextlib import ExitStack

import click

from memd.cli.options import json_option
from memd.cli.output import say
from memd_client import Client


@click.command()
@click.option("--port", type=click.IntRange(0, 65_535), default=4200, show_default=True, help="0 picks a free one.")
@json_option
@click.pass_context
def ui(context: click.Context, port: int) -> None:
    """Open the dashboard, and serve the HTTP API on 127.0.0.1.

    With --json no browser opens, and the first line is {"url": ..., "token": ...}.
    """
    from memd.web import auth, browser, server  # slow to import, and no other command needs them

    keys = auth.Keys()
    with server.listen(port) as listener, ExitStack() as until_exit:
        url = server.url_of(listener)
        with Client() as client:
            client.call("status")  # so that a daemon which can't start is reported here

        def announce() -> None:
            if context.meta.get("as_json"):
                click.echo(json.dumps({"url": url, "token": keys.token}))
                return
            opening = until_exit.enter_context(browser.opened(f"{url}/#token={keys.new_ticket()}"))
            say(f"The dashboard is at {url}. Ctrl-C stops it.")
            lead = "If no browser opens, use" if opening else "Open"
            say(f"{lead} this link, which works once: {url}/#token={keys.new_ticket()}")
            if sys.stdout.isatty():  # anything else may be a log
                say(f"The token, for the HTTP API or another browser: {keys.token}")

        server.serve(listener, keys, announce)


COMMANDS = (ui,)
