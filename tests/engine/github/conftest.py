import pytest

from tests.support.github import GitHub, turn_on


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def memd(home, github):
    turn_on(home, github)
    return home.start(model=False)
