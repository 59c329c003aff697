"""The sweep: it fetches the items that the daemon has noted, and stores each copy as soon as it is whole."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from memd.cli import output
from memd.cli.github.client import FetchFailed, GitHub, SweepStopped, Unavailable
from memd.cli.github.copies import fetch_copy
from memd.cli.github.login import find_login
from memd.cli.options import current_folder
from memd.cli.output import Answer
from memd.config import Resources, current_settings
from memd.core.errors import MemdError
from memd.core.github.references import Ref, host_of
from memd_client import Client

OUTCOMES = ("fetched", "unchanged", "unavailable", "failed")
_FAILURES_IN_A_ROW = 5  # then the fault is the server's or the network's


def sweep(names: Sequence[str], namespace: str | None, on_each: Callable[[Answer], None]) -> Answer:
    settings = current_settings().resources
    done: list[Answer] = []
    stopped = ""
    with Client() as client:
        listed = client.call("resources_to_fetch", names=names, cwd=current_folder(), namespace=namespace)
        host, wanted = listed["host"], listed["wanted"]
        if not settings.enabled or host_of(settings.api_url) != host:
            raise MemdError("conflict", "the daemon runs with other resource settings than this shell; run `memd stop`")
        if wanted:
            with closing(_connect(settings, host)) as github:
                try:
                    for item in wanted:
                        _stop_after_failures(done)
                        outcome, found = _fetch(github, Ref.from_key(f"{host}/{item['name']}"), item.get("etag", ""))
                        kept = "failed" if outcome == "unavailable" else outcome
                        client.call("store_resource", name=item["name"], outcome=kept, namespace=namespace, **found)
                        done.append({"name": item["name"], "outcome": outcome, "fault": found.get("fault", "")})
                        on_each(done[-1])
                except SweepStopped as halt:
                    stopped = str(halt)
    counts = {outcome: sum(item["outcome"] == outcome for item in done) for outcome in OUTCOMES}
    return {**counts, "left": len(wanted) - len(done), "stopped": stopped, "resources": done}


def _connect(settings: Resources, host: str) -> GitHub:
    if (login := find_login(settings.token, host)) is None:
        output.warn("No GitHub login was found, so only public items are fetched, 60 requests an hour.")
    return GitHub(settings.api_url, login)


def _fetch(github: GitHub, ref: Ref, etag: str) -> tuple[str, dict[str, Any]]:
    try:
        copy = fetch_copy(github, ref, etag)
    except FetchFailed as failure:
        return "unavailable" if isinstance(failure, Unavailable) else "failed", {"fault": str(failure)}
    return ("fetched", copy._asdict()) if copy else ("unchanged", {})


def _stop_after_failures(done: list[Answer]) -> None:
    if [item["outcome"] for item in done[-_FAILURES_IN_A_ROW:]] == ["failed"] * _FAILURES_IN_A_ROW:
        raise SweepStopped(f"{_FAILURES_IN_A_ROW} fetches in a row failed")
