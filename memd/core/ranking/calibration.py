"""Calibration of another embedding model's cosines to the scale that the judge was fitted on.

Models differ widely: unrelated texts lie near 0.05 for one and near 0.75 for another. A straight line maps
the mean and spread of unrelated pairs onto the default model's, which keeps false alarms as rare.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from memd.core.ranking.evidence import Array

# Model-written. A prompt is related to its own statement, and to no other.
_PAIRS = (
    ("how do people sign in?", "Login goes through Okta with single sign-on; there are no local passwords."),
    ("add a column to the orders table", "Every schema change needs a Flyway migration that can be rolled back."),
    ("why is the page so slow to load?", "The hero image weighed 4 MB, so we now serve WebP and load it lazily."),
    ("what do we use for sending email?", "Transactional mail is sent with Postmark from the notifications worker."),
    ("ship this to production", "Deploys happen on Tuesdays, after the staging smoke run is green."),
    ("the container keeps getting killed", "Pods are limited to 512 MB and the JVM heap must stay below that."),
    ("translate the settings screen into French", "UI strings live in locale files; never hard-code English text."),
    ("who should look at my pull request?", "Priya reviews all changes to billing, and Tom reviews the rest."),
    ("customers were charged twice", "Send an idempotency key with each payment, because the gateway retries."),
    ("tabs or spaces?", "Indent with four spaces and keep lines under 100 characters."),
    ("can we get yesterday's data back?", "Nightly backups are kept for 30 days; restoring takes about an hour."),
    ("the API answers with 429", "The vendor allows 60 requests a minute, so back off when rate limited."),
    ("make search tolerate typos", "Full-text search runs on Meilisearch, with fuzzy matching turned off."),
    ("the certificate has expired", "TLS certificates are renewed by certbot from a weekly cron job."),
    ("add a dark theme", "Colours come from design tokens, with a light and a dark palette."),
    ("the report shows the wrong hour", "Store timestamps in UTC and convert to the local zone only for display."),
    ("let users attach a PDF", "Uploads go straight to S3 through presigned URLs, up to 20 MB each."),
    ("which licence is this under?", "The library is Apache 2.0, so it can't take GPL dependencies."),
    ("train the classifier again", "The model overfits after three epochs; stop early on validation loss."),
    ("the battery drains overnight", "Polling GPS in the background kept the phone awake; use geofences."),
    ("where did Anna go on holiday?", "I just got back from two weeks in Portugal, and the beaches were lovely!"),
    ("what should I cook for Sam?", "Sam is vegetarian and allergic to peanuts."),
    ("does he have any pets?", "We adopted a puppy from the shelter last month and named her Luna."),
    ("what instrument does she play?", "I've been taking violin lessons again, and my first recital is in June."),
)
_FITTED_MEAN, _FITTED_SPREAD = 0.045, 0.0702  # of the default model's cosines between unrelated pairs
_LEAST_SPREAD = 1e-4
# Each model's pull and offset, as `python -m bench.fitting.scales MODEL` prints them.
FITTED_SCALES = {
    "sentence-transformers/paraphrase-multilingual-minilm-l12-v2": (0.5, 0.035),
}


class Scale(NamedTuple):
    """A linear map from one model's cosines to the default model's."""

    slope: float = 1.0
    background: Array | None = None  # the mean vector of the statements; None for the default model
    pull: float = 1.0  # how much of a prompt's likeness to the background is taken off
    offset: float = _FITTED_MEAN

    def of(self, cosines: Array, query: Array) -> Array:
        if self.background is None:
            return cosines
        # Some models find certain prompts similar to everything, so each prompt gets its own zero.
        scaled: Array = self.offset + self.slope * (cosines - self.pull * (self.background @ query))
        return scaled.clip(-1, 1)


SAME_SCALE = Scale()


def measure_scale(embed: Callable[[str], Array]) -> Scale:
    prompts, statements = (np.array([embed(text) for text in side]) for side in zip(*_PAIRS, strict=True))
    unrelated = (prompts @ statements.T)[~np.eye(len(_PAIRS), dtype=bool)].reshape(len(_PAIRS), -1)
    spread = float(np.sqrt(unrelated.var(axis=1).mean()))
    return Scale(_FITTED_SPREAD / spread if spread > _LEAST_SPREAD else 0.0, statements.mean(axis=0))
