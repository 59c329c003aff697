"""Commands that read and change `config.toml`."""

import difflib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import msgspec

from memd.cli import output
from memd.cli.options import json_option
from memd.cli.output import say
from memd.cli.setup.settings_file import SettingsFile, write_privately
from memd.config import Settings, current_settings, load_settings, settings_from, variable_names
from memd.core.errors import MemdError
from memd.core.github.references import host_of
from memd_client import Client, locations
from memd_client.client import stop_daemon


def _flat(settings: Settings) -> dict[str, Any]:
    sections = msgspec.to_builtins(settings)
    return {f"{section}.{key}": value for section, table in sections.items() for key, value in table.items()}


def _shown(key: str, value: Any) -> Any:
    return "********" if key == "resources.token" and value else value


def _known(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    keys, key = list(_flat(Settings())), given and given.lower().replace("-", "_")
    if key is not None and key not in keys:
        close = difflib.get_close_matches(key, keys, n=1, cutoff=0.4)
        raise click.BadParameter(
            f"no setting {given!r}; {f'did you mean {close[0]}?' if close else 'see `memd config get`'}"
        )
    return key


def _completions(_: click.Context, __: click.Parameter, begun: str) -> list[str]:
    return [key for key in _flat(Settings()) if key.startswith(begun)]


@click.group()
def config() -> None:
    """Read and change the settings."""


@config.command()
@click.argument("key", required=False, callback=_known, shell_complete=_completions)
@json_option
def get(key: str | None) -> None:
    """Print the setting KEY, or all, as the file and the environment give them."""
    values = {name: _shown(name, value) for name, value in _flat(current_settings()).items()}
    if key:
        value = values[key]
        output.present({key: value}, lambda _: say(value if isinstance(value, str) else json.dumps(value)))
    else:
        output.present(values, lambda _: output.table((name, json.dumps(value)) for name, value in values.items()))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key", callback=_known, shell_complete=_completions)
@click.argument("value")
def set_(key: str, value: str) -> None:
    """Set KEY to VALUE. A list is written with commas, or as JSON."""
    section, name = key.split(".")
    given: object = value
    if value.startswith("["):
        with suppress(ValueError):
            given = json.loads(value)
    checked = _flat(settings_from({section: {name: given}}, Path(locations.config_file()), {}))[key]
    if key == "resources.api_url":
        host_of(checked)
    change_setting(key, list(checked) if isinstance(checked, tuple) else checked)


@config.command()
@click.argument("key", callback=_known, shell_complete=_completions)
def unset(key: str) -> None:
    """Put KEY back to its default."""
    change_setting(key, None)


def change_setting(key: str, value: object) -> None:
    document = SettingsFile(Path(locations.config_file()))
    document.put(key.split("."), value, key)
    if document.changes:
        write_privately(document.path, document.text.encode())
    say(f"{key} = {json.dumps(_flat(Settings())[key] if value is None else _shown(key, value))}")
    if key == "resources.enabled" and document.changes:
        say(f"Run `memd setup` to {'add' if value else 'remove'} the hook that tells agents of stored copies.")
    for variable in filter(os.environ.get, variable_names(*key.split("."))):
        output.warn(f"{variable} is set, and wins over the file.")
    try:
        load_settings(document.path, os.environ)
    except MemdError as error:
        output.warn(f"The daemon was not restarted, because of another setting: {error.message}")
        return
    if document.changes and stop_daemon(locations.socket_path()):
        with Client() as client:
            chosen = client.call("configure_auto_recall")["overridden"]
        if key in (f"auto_recall.{name}" for name in chosen):
            output.warn("`memd auto-recall` has set it too, which wins; `memd auto-recall --reset` ends that.")


COMMANDS = (config,)
