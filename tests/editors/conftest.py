"""The real editors, headless. Only the picker and the message area are replaced, so that they can be read."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).parent
CLIENTS = HERE.parents[1] / "clients"


class Editor:
    def __init__(self, name, home):
        self.name, self.home, self.program = name, home, shutil.which(name)
        if not self.program:
            pytest.fail(f"{name} is not on PATH; on Debian: apt-get install neovim emacs-nox", pytrace=False)

    def do(self, command, file=None, *, timeout=60, **job):
        """Open `file`, run one command, and return what the user sees. The drivers read the fields of `job`."""
        job |= {"command": command, "timeout": timeout} | ({"file": str(file)} if file else {})
        self.home.write("job.json", json.dumps(job))
        if self.name == "nvim":
            words = ["--headless", "--clean", "-n", "--cmd", f"set rtp^={CLIENTS / 'nvim'}", "-S", HERE / "drive.lua"]
        else:
            words = ["-Q", "--batch", "-L", CLIENTS / "emacs", "-l", HERE / "drive.el"]
        done = self.home.run(self.program, *words)
        assert (done.returncode, done.stderr.strip()) == (0, "")
        seen = json.loads((self.home.path / "seen.json").read_text())
        return SimpleNamespace(**{name: [] if value == {} else value for name, value in seen.items()})


@pytest.fixture(params=["nvim", "emacs"])
def editor(request, home):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"  # for the daemons that an editor starts
    return Editor(request.param, home)


@pytest.fixture
def nvim(home):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    return Editor("nvim", home)


@pytest.fixture
def emacs(home):
    return Editor("emacs", home)
