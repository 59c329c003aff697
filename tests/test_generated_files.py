"""`make docs` renews the generated files; the rest of the manual is checked against the code."""

import re
from pathlib import Path

import msgspec

from memd.agents.__main__ import dialects_module
from memd.api.reference import reference
from memd.api.tools import tool_list
from memd.cli.main import memd
from memd.cli.setup.units import samples
from memd.config import Settings

ROOT = Path(__file__).parents[1]


def test_generated_files_are_current():
    assert (ROOT / "docs/methods.md").read_text() == reference()
    assert (ROOT / "clients/python/memd_client/tools.json").read_text() == tool_list()
    assert (ROOT / "clients/python/memd_client/dialects.py").read_text() == dialects_module()
    assert {file.name: file.read_bytes() for file in (ROOT / "systemd").iterdir()} == samples()


def test_every_command_and_setting_is_documented():
    guide, configuration = ((ROOT / "docs" / page).read_text() for page in ("guide.md", "configuration.md"))
    assert [name for name in memd.commands if not re.search(f"`(memd )?{name}[ `]", guide)] == []
    keys = [f"{section}.{key}" for section, table in msgspec.to_builtins(Settings()).items() for key in table]
    assert [key for key in keys if f"`{key}`" not in configuration] == []


def test_every_command_has_help():
    def without_help(command, path):
        yield from [] if command.help else [path]
        for name, inner in getattr(command, "commands", {}).items():
            yield from without_help(inner, f"{path} {name}")

    assert list(without_help(memd, "memd")) == []


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
