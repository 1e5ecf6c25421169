"""Chromium, driven by the WebDriver protocol."""

import base64
import os
from contextlib import contextmanager
from pathlib import Path

from runs import program
from serving import listening

ENTER, ESCAPE, LEFT, RIGHT, DOWN = "\ue007", "\ue00c", "\ue012", "\ue014", "\ue015"
_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-background-networking", "--disable-quic"),
    *("--disable-component-update", "--window-size=1000,800", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_UNNAMED = """return [...document.querySelectorAll('input, textarea, button, [role=img]')]
    .filter(e => !(e.labels?.length || e.ariaLabel || e.textContent.trim())).length"""


class Browser:
    def __init__(self, driver, session):
        self.driver, self.session = driver, session

    def call(self, path, **body):
        method = "POST" if body else "GET"
        answer = self.driver.request(method, self.session + path, json=body or None)
        assert answer.ok, answer.text
        return answer.json()["value"]

    def open(self, url):
        self.call("/url", url=url)

    def run(self, script, *arguments):
        return self.call("/execute/sync", script=script, args=arguments)

    def shown(self, selector):
        """Return the texts of the visible elements."""
        found = "return [...document.querySelectorAll(arguments[0])]"
        return self.run(
            f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent)", selector
        )

    def press(self, keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def click(self, selector):
        (found,) = self.call("/element", using="css selector", value=selector).values()
        self.call(f"/element/{found}/click", button=0)

    def check(self, picture):
        """Check that the page fits a phone and names its controls, and leave pictures of it."""
        for width in (390, 1000):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            self.call("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=size)
            assert self.run("return document.documentElement.scrollWidth") <= width
            Path(f"{picture}-{width}.png").write_bytes(base64.b64decode(self.call("/screenshot")))
        assert self.run(_UNNAMED) == 0

    def messages(self):
        """Return the console's new lines. Anything that the page's policy refuses leaves one."""
        return self.call("/se/log", type="browser")


@contextmanager
def chromium(folder):
    flags = _FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
    wanted = {"goog:chromeOptions": {"binary": program("chromium"), "args": flags}}
    command = [program("chromedriver"), "--port=0"]
    with listening(command, folder / "driver.log", r"successfully on port (\d+)") as driver:
        started = driver.post("/session", json={"capabilities": {"alwaysMatch": wanted}})
        session = f"/session/{started.json()['value']['sessionId']}"
        try:
            yield Browser(driver, session)
        finally:
            driver.delete(session)
