"""For tests that run the engine in their own process."""

from memd.engine.request import Request


def viewer(app):
    return Request.unrestricted(app, app.own).viewer
