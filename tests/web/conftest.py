import pytest

from tests.support.home import Home
from tests.web.serving import Ui


@pytest.fixture
def serve(home):
    """Starts `memd ui` in the test's own home."""
    started = []
    yield lambda *options, **env: started.append(Ui(home, *options, **env)) or started[-1]
    for one in started:
        one.close()


@pytest.fixture(scope="module")
def ui():
    """One server and one daemon, without the model, for a module whose tests each keep to their own namespace."""
    home = Home(forks=True)
    try:
        served = Ui(home.start(model=False))
        yield served
        assert served.stop() == (0, "")
    finally:
        home.close()
