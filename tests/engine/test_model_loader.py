import shutil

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
