"""The machine's own Chromium, and a tab that notes whatever goes wrong in it."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
_PATIENCE = 60_000  # milliseconds; only a broken test waits this long
_AXE = Path(__file__).with_name("node_modules") / "axe-core/axe.min.js"
_SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`)"""


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH; on Debian: apt-get install chromium"
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*_QUIET, "--disable-gpu", "--no-first-run"])
        yield browser
        browser.close()


class Tab:
    def __init__(self, browser, ui, *, live=False, **options):
        """Unless it is `live`, the tab passes for a hidden one, so only the test redraws it."""
        self.ui, self.faults = ui, []
        usual = {"viewport": {"width": 1280, "height": 860}, "locale": "en-GB", "timezone_id": "UTC"}
        self.page = page = browser.new_context(**usual | options).new_page()
        self.main = page.locator("main")
        if not live:
            page.add_init_script('Object.defineProperty(document, "hidden", {value: true})')
        page.set_default_timeout(_PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: said.type in ("error", "warning") and self.faults.append(said.text))
        page.on("dialog", lambda dialog: (self.faults.append(f"a dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(f"{ui.url}/") or self.faults.append(f"asked {sent.url}"))

    def sign_in(self):
        self.page.goto(f"{self.ui.url}/#token={self.ui.token}")
        return self.drawn()

    def open(self, route):
        self.page.evaluate(
            """(hash) => new Promise((done) => {
                addEventListener("hashchange", () => done(), {once: true});
                history.replaceState(null, "", "#");
                location.hash = hash;
            })""",
            f"#/{route}",
        )
        return self.drawn()

    def drawn(self):
        self.page.locator("main:not([aria-busy]) h1").wait_for()
        return self

    def press(self, name, within=None):
        """A button that redraws the page."""
        shown = self.page.locator("h1").element_handle()
        (within or self.page).get_by_role("button", name=name).first.click()
        shown.wait_for_element_state("hidden")
        return self.drawn()

    def part(self, name):
        return self.page.get_by_role("region", name=name)

    def accessibility_faults(self):
        """What axe-core finds serious or critical, in either theme."""
        if not self.page.evaluate("'axe' in window"):
            assert _AXE.exists(), f"axe-core is missing; run `npm install` in {_AXE.parents[2]}"
            self.page.evaluate(_AXE.read_text())
        found = []
        for theme in ("light", "dark"):
            self.page.emulate_media(color_scheme=theme)
            found += [f"{theme}: {fault}" for fault in self.page.evaluate(_SERIOUS)]
        return found

    def refused(self, status):
        """Chromium logs each refusal as an error. This one was meant."""
        meant = [fault for fault in self.faults if f"status of {status}" in fault]
        assert meant
        self.faults = [fault for fault in self.faults if fault not in meant]
