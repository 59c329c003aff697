"""Real installs under a path with spaces and accents. The dependencies are borrowed from the tests' environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
NOTE = "The billing service rounds invoices with banker's rounding."
OFFLINE = {"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    clone = folder / "repository"
    for name in ("memd", "clients"):
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, clone)
    for words in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "."]):
        subprocess.run(["git", *words], cwd=clone, check=True, capture_output=True)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{clone.as_uri()}"}


@pytest.mark.parametrize(
    ("installer", "source", "folder"),
    [
        ("pip", "wheel", "plain"),
        ("pip", "git", "Données d’appli é"),
        ("uv", "wheel", "Données d’appli é"),
        ("uv", "git", "l'été à Nîmes"),
    ],
)
def test_the_hook_and_the_commands_that_setup_writes_run(home, sources, installer, source, folder):
    def run(*command, **env):
        done = home.run(*command, **env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    place, borrowed = home.path / folder, sysconfig.get_path("purelib")
    venv = place / "venvs/brain-memd"
    programs = place / "bin" if source == "wheel" else venv / "bin"  # links, as pipx and `uv tool` make them
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    packages = next(venv.glob("lib/python*/site-packages"))
    (packages / "borrowed.pth").write_text(borrowed)  # a plain folder, whose own .pth files are not read
    (packages / "msgpack").symlink_to(f"{borrowed}/msgpack")  # the hook looks for this one beside its own package
    python, options = venv / "bin/python", ("install", "--no-deps", "--no-build-isolation", sources[source])
    if installer == "pip":
        run(python, "-m", "pip", *options, "--ignore-installed", "--no-compile", **OFFLINE)
    else:
        run(BIN / "uv", "pip", *options, "--python", python, **OFFLINE)
    if programs != venv / "bin":
        programs.mkdir()
        for program in venv.glob("bin/memd*"):
            (programs / program.name).symlink_to(program)

    home.start(model=False).remember(NOTE, pinned=True)
    home.env["PATH"] = "/usr/bin:/bin"
    run(programs / "memd", "setup", "--yes", "claude-code")
    [group] = json.loads((home.path / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    written = group["hooks"][0]["command"]
    assert str(BIN) not in written
    (home.path / "alone").symlink_to(programs / "memd-hook")
    ways = ([programs / "memd-hook", "claude-code"], [home.path / "alone", "claude-code"], ["/bin/sh", "-c", written])
    for session, command in enumerate(ways):
        payload = {"hook_event_name": "SessionStart", "session_id": f"s{session}", "cwd": str(home.path)}
        assert NOTE in run(*command, stdin=json.dumps(payload))
    server = json.loads((home.path / ".claude.json").read_text())["mcpServers"]["memd"]
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    assert '"recall"' in run(server["command"], *server.get("args", ()), stdin=request)
