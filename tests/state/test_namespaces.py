import pytest

from memd.config import Model
from memd_client import RemoteError
from tests.support.sample_brain import listed


def test_no_read_crosses_a_namespace(home):
    home.start(model=False)
    names = [None, "ada", "Ada", "../ada"]
    notes = [home.remember(f"Walrus number {number}.", namespace=name) for number, name in enumerate(names)]
    home.call("ingest", paths=[str(home.write("s.jsonl", '{"text": "A narwhal."}\n'))], namespace="ada")
    home.restart()
    for name, note in zip(names, notes, strict=True):
        assert list(listed(home, namespace=name)) == home.ids("walrus", kind="note", namespace=name) == [note]
        assert ("A narwhal." in home.texts("narwhal", namespace=name)) == (name == "ada")
    for method in ("get", "forget"):
        with pytest.raises(RemoteError, match="not_found"):
            home.call(method, id=notes[1])
    assert home.ids("walrus", namespace="nobody") == []
    assert home.ids("walrus", namespace="default") == notes[:1]
    assert len(list(home.brain.rglob("*.md"))) == 1
    with pytest.raises(RemoteError, match="invalid_params"):
        home.remember("Whose?", namespace=" ")


def test_settle_embeds_a_namespace_that_nobody_has_used_since_the_start(home):
    home.start(model=False).remember("Walruses eat clams.", namespace="ada")
    home.restart(MEMD_MODEL_EMBEDDING=Model().embedding)
    assert home.call("status", namespace="ada")["index"]["embedded"] == 1


def test_an_export_of_a_mistyped_namespace_is_refused(home):
    home.start(model=False).remember("Walruses eat clams.", namespace="ada")
    refused = {"remember": {"text": " "}, "ingest": {"paths": ["/nowhere"]}, "import": {"path": "/nowhere"}}
    for method, params in refused.items():  # none of these may make it
        with pytest.raises(RemoteError):
            home.call(method, namespace="adda", **params)
    with pytest.raises(RemoteError, match="not_found: no namespace is called 'adda'"):
        home.call("export", path=str(home.path / "out.jsonl"), namespace="adda")
    assert not (home.path / "out.jsonl").exists()
    assert home.call("export", path=str(home.path / "out.jsonl"), namespace="ada")["notes"] == 1
