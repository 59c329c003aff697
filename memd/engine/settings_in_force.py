"""`settings`: those that the daemon runs with, and how the file has come to differ from them."""

from typing import Any

import msgspec

from memd.api import methods
from memd.api import overview as api
from memd.api.base import Nothing
from memd.config import Settings, current_settings
from memd.core.errors import MemdError
from memd.core.model import Problem
from memd.core.text.setting_secrets import redacted_cause, shown_setting
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.serializers import printable
from memd_client import locations


@handles(methods.SETTINGS)
def settings(request: Request, _: Nothing) -> api.SettingsInForce:
    sections = {
        name: {key: shown_setting(key, value) for key, value in table.items()}
        for name, table in _tables(request.settings).items()
    }
    return api.SettingsInForce(printable(locations.config_file()), sections, *_differences(request.app))


def config_problems(app: App) -> list[Problem]:
    pending, fault = _differences(app)
    if fault:
        cause = f"the daemon can't start again until this is mended: {fault}"
    elif pending:
        cause = f"changed, but not in force until the daemon restarts (`memd stop`): {', '.join(pending)}"
    else:
        return []
    return [Problem(locations.config_file(), cause)]


def _differences(app: App) -> tuple[dict[str, Any], str]:
    """The values that a restart would change, or why it would fail."""
    try:
        written = _tables(current_settings())
    except MemdError as error:
        return {}, printable(redacted_cause(error.message.removeprefix(f"{locations.config_file()}: ")))
    pending = {
        f"{name}.{key}": shown_setting(key, written[name][key])
        for name, table in _tables(app.settings).items()
        for key, value in table.items()
        if written[name][key] != value
    }
    return pending, ""


def _tables(settings: Settings) -> dict[str, dict[str, Any]]:
    return dict(msgspec.to_builtins(settings))
