import shutil

import pytest

from tests.support.home import FIXTURES, Home
from tests.sync.machines import Machine


@pytest.fixture(scope="module")
def pair():
    """Starting daemons is what takes time, so a file's tests share them, and each gets fresh clones."""
    homes = [Home(forks=True), Home(forks=True)]
    try:
        yield [home.start(model=False) for home in homes]
    finally:
        for home in homes:
            home.close()


@pytest.fixture
def machines(pair, tmp_path):
    """Both begin with Brain's sample folder."""
    origin = tmp_path / "brain.git"
    assert pair[0].run("git", "init", "-q", "--bare", "-b", "main", origin).returncode == 0
    for home in pair:
        shutil.rmtree(home.brain, ignore_errors=True)
        home.call("settle")
        home.advance(3600)  # later than anything that an earlier test has left
    first = Machine(pair[0], origin)
    shutil.copytree(FIXTURES / "brain", first.brain, dirs_exist_ok=True)
    first.push()
    second = Machine(pair[1], origin)
    for home in pair:
        home.call("settle")
    return first, second
