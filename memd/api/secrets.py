"""Scanning what is stored for credentials."""

from typing import Annotated

from memd.api.base import Namespace, Params, Result, means


class FindSecrets(Params, frozen=True, kw_only=True):
    """The parameters of `find_secrets`."""

    namespace: Namespace = None


class SecretPlace(Result, kw_only=True):
    """A record that holds a secret."""

    id: Annotated[str, means("The record's, or the session's")]
    kind: Annotated[
        str, means("The record's kind, `version` for a note's earlier text, or `session` for its title or to-dos")
    ]
    project: str
    excerpt: Annotated[str, means("The words that lead up to the secret, without it or any other")]


class FoundSecret(Result, kw_only=True):
    """One string that the current rules would redact."""

    text: Annotated[str, means("The whole string, to pass to `erase_text`. Show `masked` instead")]
    masked: Annotated[str, means("At most its first four characters, and its length")]
    count: Annotated[int, means("Of the places where it is recognised")]
    places: Annotated[list[SecretPlace], means("The first 10")]


class FoundSecrets(Result, kw_only=True):
    """The result of `find_secrets`."""

    secrets: Annotated[list[FoundSecret], means("The first 200")]
    total: int
