"""A script that takes the README's picture of the viewer, with the Chromium on the PATH."""

import os
import shutil
import subprocess
import sys

from offline import ROOT
from playwright.sync_api import sync_playwright

from tracestore import Store

_CASE = "evals/cases/negative/fixed-in-silence.yaml"

if __name__ == "__main__":
    [trace] = Store(ROOT / "traces").sql("SELECT trace_id FROM traces WHERE case_path = ?", _CASE)
    command = [sys.executable, "-m", "tracecli", "view", trace["trace_id"], "--no-open", "--store", "traces"]
    with (
        subprocess.Popen(
            command, cwd=ROOT, env=os.environ | {"TZ": "UTC"}, stdout=subprocess.PIPE, text=True
        ) as viewer,
        sync_playwright() as playwright,
    ):
        try:
            assert viewer.stdout
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium") or shutil.which("chromium-headless-shell")
            )
            page = browser.new_page(viewport={"width": 1280, "height": 1100})
            page.goto(viewer.stdout.readline())
            page.locator("details.what:has(.diff)").first.evaluate("fold => fold.open = true")
            page.screenshot(path=ROOT / "docs/viewer.png")
        finally:
            viewer.terminate()
