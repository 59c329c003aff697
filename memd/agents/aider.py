"""Aider, whose history is read. It has no hooks and takes no tools."""

from memd.agents import base
from memd.config import absolute

AGENT = base.Agent(name="aider", title="Aider", program="aider", setup=lambda: base.Setup(folder=absolute("~/.aider")))
