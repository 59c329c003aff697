"""The scale of the loaded embedding model's cosines."""

from weakref import WeakKeyDictionary

from memd.core.ranking.calibration import SAME_SCALE, Scale, measure_scale
from memd.engine.app import App
from memd.index.transformer import Embedder

_FITTED_ON = ("xenova/all-minilm-l6-v2", "sentence-transformers/all-minilm-l6-v2")
_scales: WeakKeyDictionary[Embedder, Scale] = WeakKeyDictionary()


def is_approximate(app: App) -> bool:
    """Whether relevance rests on a model that the judge wasn't fitted on."""
    return app.embedder.loaded is not None and app.embedder.name.lower() not in _FITTED_ON


def scale_of(app: App) -> Scale:
    """The model's scale. For another model than the default, the first call embeds a few dozen sentences."""
    embedder = app.embedder.loaded
    if embedder is None or not is_approximate(app):
        return SAME_SCALE
    if embedder not in _scales:
        _scales[embedder] = measure_scale(embedder.embed)
    return _scales[embedder]
