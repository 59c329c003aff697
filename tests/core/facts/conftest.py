import pytest

from bench import model
from memd.index.transformer import Embedder


@pytest.fixture(scope="module")
def embed():
    return Embedder(model.files(), 1).embed


@pytest.fixture(params=["rules alone", "with the model"])
def any_embed(request, embed):
    return embed if request.param == "with the model" else None
