from zlib import crc32

import numpy as np
import pytest

from memd.core.ranking.calibration import SAME_SCALE, measure_scale
from memd.core.ranking.evidence import Array


def spread_out(text: str) -> Array:
    vector = np.random.default_rng(crc32(text.encode())).normal(size=200)
    return np.append(vector / np.linalg.norm(vector), 0.0)


def huddled(text: str) -> Array:
    """The same geometry, with every cosine squeezed between 0.5 and 1."""
    return np.append(0.5 * spread_out(text)[:-1], np.sqrt(0.75))


def test_the_default_scale_changes_nothing() -> None:
    assert SAME_SCALE.of(np.array([0.3]), np.ones(3)) == 0.3


def test_models_that_differ_only_in_scale_come_out_alike() -> None:
    wide, narrow = (
        measure_scale(embed).of(np.array([embed(text) @ embed("q") for text in "abcq"]), embed("q"))
        for embed in (spread_out, huddled)
    )
    assert narrow == pytest.approx(wide)
    assert narrow[:3].max() < 0.3 < narrow[3]


def test_a_model_that_tells_nothing_apart_finds_nothing_near() -> None:
    vector = np.ones(4) / 2
    assert measure_scale(lambda _: vector).of(np.ones(1), vector) < 0.1
