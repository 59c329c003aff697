"""`python -m tests.web.browser.screenshot` renews the manual's picture."""

import random
from contextlib import closing
from pathlib import Path

from tests.support.home import DAY, Home
from tests.web.browser import example
from tests.web.browser.chromium import Tab, chromium
from tests.web.serving import Ui


def send_weeks_of_prompts(home):
    today, chance = home.now, random.Random(1)
    for age in reversed(range(28)):
        home.set_clock(today - age * DAY)
        for number in range(chance.randint(5, 18) if age % 7 not in (3, 4) else 0):
            prompt = chance.choice([*example.PROMPTS, "ok, go on", "Rename that variable"])
            home.call("auto_recall", session=f"day-{age}-{number}", project="shop", prompt=prompt)


if __name__ == "__main__":
    with closing(Home()) as home:
        example.fill(home)
        example.add_work(home)
        send_weeks_of_prompts(home)
        with closing(Ui(home)) as ui, chromium() as browser:
            tab = Tab(browser, ui, viewport={"width": 1280, "height": 720}).sign_in()
            tab.open("home/shop")
            tab.page.screenshot(path=Path(__file__).parents[3] / "docs/dashboard.png")
