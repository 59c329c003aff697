import os

import pytest
from hypothesis import settings

from memd.config import Model
from memd.index import model_files
from tests.support.home import Home, clean_environment

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Fetch the default models once, before any worker or daemon needs them."""
    if not hasattr(session.config, "workerinput"):
        for name in (Model().embedding, Model().reranker):
            if not model_files.locate(name):
                model_files.fetch(name)


@pytest.fixture(autouse=True)
def _scratch_environment(tmp_path_factory, monkeypatch):
    """Even code that runs in the test's own process can't reach the real home."""
    clean = clean_environment(tmp_path_factory.mktemp("home"))
    clean["PATH"] = os.environ["PATH"]
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    for name, value in clean.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def make_home():
    homes = []
    yield lambda: homes.append(Home(forks=True)) or homes[-1]
    for made in homes:
        made.close()


@pytest.fixture
def home(make_home):
    """A scratch home whose daemon isn't started yet."""
    return make_home()


@pytest.fixture
def memd(home):
    """A scratch home with a running daemon, an empty memory and the real model."""
    return home.start()
