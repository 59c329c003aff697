"""Oh-My-Pi, a fork of pi."""

from functools import partial

from memd.agents import base, pi
from memd.sources.transcripts.formats import TranscriptFormat


def recognises(line: dict[str, object]) -> bool:
    return line.get("type") == "title" and "pad" in line


def _setup() -> base.Setup:
    folder = base.Place("PI_CODING_AGENT_DIR", "~/.omp/agent").path
    moved = base.Place("XDG_DATA_HOME", "~/.local/share", "omp").path  # used only once the user has made it
    return base.Setup(
        folder=folder,
        extension=base.Extension(folder / "extensions" / "memd.js", "pi.js"),
        server=base.Server(folder / "mcp.json"),
        transcripts=(folder / "sessions", *[moved / "sessions"] * moved.is_dir()),
    )


AGENT = base.Agent(
    name="omp",
    title="Oh-My-Pi",
    program="omp",
    transcript=TranscriptFormat(recognises, partial(pi.read_line, "omp")),
    setup=_setup,
    hook=pi.HOOK._replace(borrowing=base.Borrowing(("pi",), field="oh_my_pi")),
    mcp=base.McpDialect("^omp|oh-my-pi"),
    command_output=pi.printed,
)
