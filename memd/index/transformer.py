"""ONNX transformers, run on one text or one pair of texts.

Texts go one at a time: batches are no faster on a CPU, and an 8-bit model's answer would depend on
what else was in the batch.
"""

import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from memd.core.text.language import is_foreign, reads_only_english
from memd.index.arrays import Array
from memd.index.model_files import POOLING, ModelFiles

_LONGEST_INPUT = 256  # tokens


class Transformer:
    """An ONNX session with its tokenizer."""

    def __init__(self, files: ModelFiles, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_cpu_mem_arena = False  # it keeps 10 MB from the longest text, to save 3% of the time
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(files.graph), options, ["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()

    def run(self, text: str | tuple[str, str], longest: int = _LONGEST_INPUT) -> Array:
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(longest))
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        feed = {name: np.array([given[name]], np.int64) for name in self._inputs}
        output: Array = self._session.run(None, feed)[0][0]
        return output


class Embedder(Transformer):
    """A model that turns a text into a unit vector."""

    def __init__(self, files: ModelFiles, threads: int) -> None:
        super().__init__(files, threads)
        pooling = files.folder / POOLING
        self._first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        with files.graph.open("rb") as graph:
            self.identity = file_digest(graph, "sha256").hexdigest()[:16]
        self.dimension = len(self.embed("memory"))
        if self.dimension < 8:
            raise ValueError("it gives scores, not embeddings")
        self.english_only = reads_only_english(self._pieces)

    def can_read(self, text: str) -> bool:
        """Whether the text's vector would mean anything. An English model finds all foreign text alike."""
        return not (self.english_only and is_foreign(text, self._pieces))

    def embed_passage(self, text: str) -> Array:
        """The vector to store for a text: all zeros if the model can't read it."""
        return self.embed(text) if self.can_read(text) else np.zeros(self.dimension, np.float32)

    def embed(self, text: str, longest: int = _LONGEST_INPUT) -> Array:
        """A unit vector."""
        output = self.run(text, longest)
        if output.ndim == 2:
            output = output[0] if self._first_token else output.mean(axis=0)
        length = np.linalg.norm(output)
        if not 0 < length < np.inf:
            raise ValueError("the model gave a vector that is zero or not finite")
        vector: Array = (output / length).astype(np.float32)
        return vector

    def _pieces(self, word: str) -> int:
        # Byte-level tokenizers know a word only with the space before it.
        return len(self._tokenizer.encode(f" {word}", padding=None, add_special_tokens=False).ids)


class Reranker(Transformer):
    """A cross-encoder that scores how well a passage answers a query."""

    def __init__(self, files: ModelFiles, threads: int) -> None:
        super().__init__(files, 1)  # a pair for each thread is quicker than all threads on each pair
        self._threads = threads
        if self.run(("memory", "memory")).size != 1:
            raise ValueError("it is not a cross-encoder with one score")

    def logits(self, query: str, passages: Iterable[str]) -> Array:
        with ThreadPoolExecutor(self._threads) as pool:
            return np.array(list(pool.map(lambda passage: self.run((query, passage)).item(), passages)))
