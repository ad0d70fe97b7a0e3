"""Tab goes through the window as it is read. Qt's own order is that in which widgets were made."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget


def _stops(window: QWidget) -> Iterator[QWidget]:
    part = window.nextInFocusChain()
    while part and part is not window:
        takes_tab = part.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        is_usable = part.isVisible() and part.isEnabled() and not part.focusProxy()
        # A scroll area shows no focus, and gets the keys of whatever is in it.
        if takes_tab and is_usable and not isinstance(part, QScrollArea):
            yield part
        part = part.nextInFocusChain()


def move_focus(window: QWidget, regions: Sequence[QWidget], is_forward: bool) -> bool:
    """To the next stop, region by region. False if the focus is on none of the stops."""
    every = list(_stops(window))
    stops = [part for region in regions for part in every if region.isAncestorOf(part)]
    if (now := window.focusWidget()) not in stops:
        return False
    part = stops[(stops.index(now) + (1 if is_forward else -1)) % len(stops)]
    part.setFocus(
        Qt.FocusReason.TabFocusReason if is_forward else Qt.FocusReason.BacktabFocusReason
    )
    holder = part
    while holder := holder.parentWidget():
        if isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(part, 0, 12)
    return True
