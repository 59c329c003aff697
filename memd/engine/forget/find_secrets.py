"""`find_secrets`: the credentials that the current rules find in what is already stored."""

from collections.abc import Iterator

from memd.api import methods
from memd.api import secrets as api
from memd.core.model import Extract, Message
from memd.core.text.redaction import MARK, secrets_in
from memd.engine.handlers import handles
from memd.engine.request import Request
from memd.store import versions

_MOST_SECRETS, _MOST_PLACES = 200, 10
_LEAD = 40  # characters


@handles(methods.FIND_SECRETS)
def find_secrets(request: Request, _: api.FindSecrets) -> api.FoundSecrets:
    holders: dict[str, dict[tuple[str, str], api.SecretPlace]] = {}
    for record_id, kind, project, text in _stored_texts(request):
        shown, at = "", 0
        for start, end in secrets_in(text):
            shown, at = (shown + text[at:start])[-5 * _LEAD :] + MARK, end
            place = api.SecretPlace(id=record_id, kind=kind, project=project, excerpt=shown)
            holders.setdefault(text[start:end], {}).setdefault((record_id, kind), place)
    found = [
        api.FoundSecret(text=text, masked=_masked(text), count=len(places), places=[*places.values()][:_MOST_PLACES])
        for text, places in list(holders.items())[:_MOST_SECRETS]
    ]
    for place in (place for secret in found for place in secret.places):
        # A secret may also stand where no rule recognises it, such as just before another.
        for secret in found:
            place.excerpt = place.excerpt.replace(secret.text, MARK)
        place.excerpt = " ".join(place.excerpt[-_LEAD - len(MARK) :].split())
    return api.FoundSecrets(secrets=found, total=len(holders))


def _stored_texts(request: Request) -> Iterator[tuple[str, str, str, str]]:
    """Each text that the viewer may see, after its record's id, kind and project."""
    viewer = request.viewer
    for note in viewer.notes():
        for text in (note.text, note.title, note.about, *note.tags):
            yield note.id, "note", note.project, text
        for version in versions.history(request.database, note.id):
            for text in (version.text, version.title, *version.tags):
                if text not in (note.text, note.title, *note.tags):
                    yield note.id, "version", note.project, text
    for note_id, seen in list(request.namespace.locations.items()):
        if viewer.sees(seen.project) and not viewer.find_note(note_id):  # deleted, excluded or hidden
            for version in versions.history(request.database, note_id):
                for text in (version.text, version.title, *version.tags):
                    yield note_id, "version", seen.project, text
    _, messages, extracts = viewer.stored()
    records: list[Message | Extract] = [*messages, *extracts]
    for record in records:
        yield record.id, record.kind, record.project, record.text
        if more := record.title if isinstance(record, Extract) else record.detail:
            yield record.id, record.kind, record.project, more
    for session, project in {message.session: message.project for message in messages}.items():
        details = viewer.session_details(session)
        for text in (details.title, *details.todos.values()):
            yield session, "session", project, text


def _masked(secret: str) -> str:
    return f"{secret[: min(4, len(secret) // 6)]}… ({len(secret)} characters)"
