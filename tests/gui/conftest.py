import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def open_window(qtbot):
    """Opens the real window, and fails the test if it leaves a thread behind."""
    from driving import Driver
    from fieldhand.gui.window import MainWindow

    windows = []

    def open_(project=None, as_it_was_left=False):
        window = MainWindow(project)
        windows.append(window)
        qtbot.addWidget(window)
        (window.show_as_it_was_left if as_it_was_left else window.show)()
        driver = Driver(qtbot, window)
        driver.settle()
        return driver

    yield open_
    for window in windows:
        window.close()
    assert not {"agent", "drawing", "finding"} & {thread.name for thread in threading.enumerate()}


@pytest.fixture
def app(open_window):
    """The window on its first run, showing the sample."""
    return open_window()
