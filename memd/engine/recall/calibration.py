"""The scale of the loaded embedding model's cosines."""

from weakref import WeakKeyDictionary

from memd.core.ranking.calibration import FITTED_SCALES, SAME_SCALE, Scale, measure_scale
from memd.engine.app import App
from memd.index.transformer import Embedder

_FITTED_ON = ("xenova/all-minilm-l6-v2", "sentence-transformers/all-minilm-l6-v2")
_scales: WeakKeyDictionary[Embedder, Scale] = WeakKeyDictionary()


def is_approximate(app: App) -> bool:
    """Whether relevance rests on a model for which neither the judge nor a scale was fitted."""
    return app.embedder.loaded is not None and _fitted_name(app) not in (*_FITTED_ON, *FITTED_SCALES)


def scale_of(app: App) -> Scale:
    """The model's scale. For another model than the default, the first call embeds a few dozen sentences."""
    embedder, name = app.embedder.loaded, _fitted_name(app)
    if embedder is None or name in _FITTED_ON:
        return SAME_SCALE
    if embedder not in _scales:
        scale = measure_scale(embedder.embed)
        pull, offset = FITTED_SCALES.get(name, (scale.pull, scale.offset))
        _scales[embedder] = scale._replace(pull=pull, offset=offset)
    return _scales[embedder]


def _fitted_name(app: App) -> str:
    """The name to look fitted values up by. They don't hold for another revision, which counts as an unknown model."""
    return "" if app.embedder.is_other_revision else app.embedder.name.lower()
