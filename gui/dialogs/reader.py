"""Opens a document at a passage."""

import logging
from pathlib import PurePath

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QFont, QImage, QPixmap, QTextBlockFormat, QTextCharFormat
from PySide6.QtWidgets import QLabel, QScrollArea, QTextEdit, QWidget

from ...core.library import citing, viewing
from ...core.library.index import library_of
from ...core.library.viewing import Line, Page
from ...core.project.project import Project
from ...core.query.result import Citation
from ..widgets import button, label, row
from ..worker import Worker
from .working import WorkingDialog

_MARKER = QColor("#ffed73")
_ABOVE_THE_MARK = 120

log = logging.getLogger(__name__)


def open_document(window: QWidget, worker: Worker, citation: Citation) -> None:
    worker.with_project(lambda one: one, lambda project: Reader(window, project, citation).open())


class Reader(WorkingDialog):
    def __init__(self, parent: QWidget, project: Project, citation: Citation) -> None:
        super().__init__(parent, "reading")
        self._project, self._citation = project, citation
        self.page: Page | None = None
        self.setWindowTitle(citation.document)
        self.resize(960, 680)
        self.text = QTextEdit(readOnly=True)
        self.text.setAccessibleName(citation.document)
        self.text.document().setDocumentMargin(20)
        self._picture = QLabel(alignment=Qt.AlignmentFlag.AlignHCenter)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setAccessibleName(citation.document)
        self._scroll.setWidget(self._picture)
        self.place = label(self.tr("Opening…"), "muted", wrap=False)
        self._back = button(self.tr("‹ Previous page"), lambda: self._turn(-1))
        self._on = button(self.tr("Next page ›"), lambda: self._turn(1))
        self.column.addWidget(label(citing.source(citation), "headline"))
        self.column.addWidget(self.text, 1)
        self.column.addWidget(self._scroll, 1)
        close = button(self.tr("Close"), self.reject, "primary")
        self.column.addLayout(row(self._back, self._on, self.place, None, close))
        self._is_pdf = PurePath(citation.document).suffix.lower() == ".pdf"
        self.text.setVisible(not self._is_pdf)
        for part in (self._scroll, self._back, self._on):
            part.setVisible(self._is_pdf)
        self._go_to(citation.page or 1)

    def _turn(self, by: int) -> None:
        if self.page:
            self._go_to(self.page.number + by)

    def _go_to(self, number: int) -> None:
        project, cited, is_pdf = self._project, self._citation, self._is_pdf
        gone = self.tr("This document is no longer in the project.")
        unreadable = self.tr("This document cannot be shown. It may be locked or damaged.")

        def read() -> Page | list[Line] | str:
            try:
                if (content := project.document(cited.document)) is None:
                    return gone
                if is_pdf:
                    return viewing.page_of(content, number, cited.quote * (number == cited.page))
                passages = library_of(project).documents()[cited.document]
                return viewing.lines_of(passages, cited.quote, cited.heading) or unreadable
            except Exception:
                log.exception("A document could not be shown")
                return unreadable

        self._work.run("page", read, self._show)

    def _show(self, shown: Page | list[Line] | str) -> None:
        if isinstance(shown, Page):
            self._show_page(shown)
        elif isinstance(shown, str):
            self.place.setText(shown)
        else:
            self._show_lines(shown)

    def _show_page(self, page: Page) -> None:
        self.page = page
        height, width, _ = page.pixels.shape
        image = QImage(page.pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
        self._picture.setPixmap(QPixmap.fromImage(image.copy()))
        self._picture.setAccessibleName(self._citation.quote)
        self.place.setText(self.tr("Page {at} of {all}").format(at=page.number, all=page.count))
        self._back.setEnabled(page.number > 1)
        self._on.setEnabled(page.number < page.count)
        bar, top = self._scroll.verticalScrollBar(), (page.marked_at or 0) - _ABOVE_THE_MARK
        bar.setMaximum(height)  # It has not yet heard of the new picture's size.
        bar.setValue(top)

    def _show_lines(self, lines: list[Line]) -> None:
        plain, bold, marked = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        bold.setFontWeight(QFont.Weight.Bold)
        marked.setBackground(_MARKER)
        marked.setForeground(QColor("black"))
        cursor, first = self.text.textCursor(), None
        cursor.beginEditBlock()
        for line in lines:
            spacing = QTextBlockFormat()
            spacing.setTopMargin(16 if line.is_heading else 6)
            cursor.setBlockFormat(spacing)
            start, end = line.marked or (0, 0)
            cursor.insertText(line.text[:start], plain)
            first = cursor.position() if first is None and line.marked else first
            cursor.insertText(line.text[start:end], marked)
            cursor.insertText(line.text[end:], bold if line.is_heading else plain)
            cursor.insertBlock()
        cursor.endEditBlock()
        cursor.setPosition(first or 0)
        self.text.setTextCursor(cursor)
        self.place.setText(self.tr("Its text only, without pictures or layout."))
        QTimer.singleShot(0, self, self._bring_up_the_mark)

    def _bring_up_the_mark(self) -> None:
        bar = self.text.verticalScrollBar()
        bar.setValue(bar.value() + self.text.cursorRect().top() - _ABOVE_THE_MARK)
