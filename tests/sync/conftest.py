import shutil

import pytest

from tests.support.home import FIXTURES
from tests.sync.machines import Machine


@pytest.fixture
def machines(make_home, tmp_path):
    """Both begin with Brain's sample folder."""
    pair = [make_home().start(model=False) for _ in range(2)]
    origin = tmp_path / "brain.git"
    assert pair[0].run("git", "init", "-q", "--bare", "-b", "main", origin).returncode == 0
    first = Machine(pair[0], origin)
    shutil.copytree(FIXTURES / "brain", first.brain, dirs_exist_ok=True)
    first.push()
    second = Machine(pair[1], origin)
    for home in pair:
        home.call("settle")
    return first, second
