"""The progress bar that is shown while the daemon settles."""

from concurrent.futures import wait

from memd.cli.output import Answer
from memd.core.text.formatting import counted
from memd_client import Client
from memd_client.background import call_in_background


def settle_with_progress(*, embedded: bool = True, timeout: float | None = None) -> Answer:
    """Call `settle`, and show on a terminal how far it is."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Client() as watching, Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        watching.call("status")
        settled = call_in_background("settle", {} if embedded else {"embedded": False}, timeout)
        task = bar.add_task("", total=None)
        while not wait([settled], 0.3).done:
            report = watching.call("status")
            index, state = report["index"], report["model"]["state"]
            if embedded:
                doing = "Downloading the model" if state == "downloading" else "Embedding"
                bar.update(task, description=doing, completed=index["embedded"], total=index["passages"])
            else:
                bar.update(task, description=f"Read {counted(report['counts']['sessions'], 'session')}")
    return settled.result()
