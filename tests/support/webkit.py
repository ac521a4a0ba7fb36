"""The system's WebKit, which is the nearest thing to an iPhone's browser that Linux has."""

import contextlib
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from support.browsing import PATIENCE

WEBKIT, XVFB = shutil.which("WebKitWebDriver"), shutil.which("Xvfb")
IN_WEBKIT = pytest.mark.skipif(
    not (WEBKIT and XVFB), reason="it needs WebKitWebDriver and Xvfb on the PATH"
)
ZOOM = 1.5
"""Without it, the toolbar keeps the window wider than a phone. With it, clicks miss their mark."""


@contextlib.contextmanager
def virtual_screen():
    """WebKitGTK has no headless mode."""
    command = [XVFB, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "2100x1300x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


@contextlib.contextmanager
def webkit(zoom=1):
    with virtual_screen() as display:
        settings = {
            "DISPLAY": display,
            "GDK_DPI_SCALE": str(zoom),
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        service = webdriver.WebKitGTKService(WEBKIT, env=os.environ | settings)
        with webdriver.WebKitGTK(service=service) as driver:
            driver.set_script_timeout(PATIENCE)
            yield driver


def resize(driver, size):
    """Gives a page at `ZOOM` this size, to within a pixel."""

    def lacking():
        width, height = driver.execute_script("return [innerWidth, innerHeight]")
        return size["width"] - width, size["height"] - height

    def has_size(_):
        across, down = lacking()
        if is_near := max(abs(across), abs(down)) <= 1:
            return is_near
        window = driver.get_window_size()
        driver.set_window_size(ZOOM * size["width"], window["height"] + ZOOM * down)

    WebDriverWait(driver, PATIENCE, poll_frequency=0.05).until(has_size)
