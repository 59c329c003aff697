import shutil
import socket

import numpy as np
import onnx

from memd.config import Model
from memd.index import model_files
from tests.support import sample_brain as sample


def test_without_a_model_recall_works_on_words_and_says_why(home):
    home.use_sample_brain().start(model=False)
    answer = home.call("recall", query="kafka partitions")
    assert (answer["hits"][0]["id"], answer["mode"], sample.problems(home)) == (sample.KAFKA, "words", [])
    assert "model is off" in answer["notice"]

    home.write("damaged/model.onnx", "not a model")
    home.write("damaged/tokenizer.json", "{}")
    offline = {"MEMD_MODEL_EMBEDDING": Model().embedding, "HF_HOME": str(home.path / "empty"), "HF_HUB_OFFLINE": "1"}
    for env in (offline, {"MEMD_MODEL_EMBEDDING": "~/damaged"}):
        answer = home.restart(**env).call("recall", query="kafka partitions")
        assert (answer["hits"][0]["id"], answer["mode"]) == (sample.KAFKA, "words")
        assert "model is unavailable" in answer["notice"]
        assert "recall works on words only" in sample.problems(home)[0]


def test_another_model_gets_vectors_of_its_own(home):
    # The default model with its dimensions reversed: as good, and useless if mixed with the default.
    files, folder = model_files.locate(Model().embedding), home.path / "reversed"
    graph = onnx.load(files.graph)
    output = graph.graph.output[0]
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(384)[::-1], "order"))
    graph.graph.node.append(onnx.helper.make_node("Gather", [output.name, "order"], ["reversed"], axis=2))
    output.name = "reversed"
    folder.mkdir()
    onnx.save(graph, folder / "model.onnx")
    shutil.copy(files.tokenizer, folder)

    home.use_sample_brain().start()
    [before] = home.memd_home.rglob("*.i8")
    home.restart(MEMD_MODEL_EMBEDDING=str(folder))
    [after] = home.memd_home.rglob("*.i8")
    assert after != before
    assert home.call("status")["index"]["pending"] == 0
    assert home.ids("message broker")[0] == sample.KAFKA


def test_a_cached_revision_that_memd_was_not_fitted_on_works_offline_and_is_reported(home):
    repository = f"hf/hub/models--{Model().embedding.replace('/', '--')}"
    home.write(f"{repository}/refs/main", "0" * 40)
    (home.path / repository / "snapshots").mkdir()
    (home.path / repository / "snapshots" / ("0" * 40)).symlink_to(model_files.locate(Model().embedding).folder)
    home.use_sample_brain().start(HF_HOME=str(home.path / "hf"), HF_HUB_OFFLINE="1")
    assert home.ids("message broker")[0] == sample.KAFKA
    [problem] = sample.problems(home)
    assert "another revision" in problem


def test_the_download_goes_through_a_socks_proxy(home):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(60)
        address = f"127.0.0.1:{proxy.getsockname()[1]}"
        home.env = {name: value for name, value in home.env.items() if not name.upper().endswith("_PROXY")}
        route = {"ALL_PROXY": f"socks5://{address}", "HF_ENDPOINT": f"https://{address}", "HF_HUB_OFFLINE": "0"}
        home.start(settle=False, MEMD_MODEL_EMBEDDING="example/absent", **route)
        with proxy.accept()[0] as connection:
            assert connection.recv(1) == b"\x05"  # the protocol's version
