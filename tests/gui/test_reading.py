from documents import make_pdf, make_scan

from fieldhand.gui.dialogs.documents import DocumentsDialog
from fieldhand.gui.dialogs.reader import Reader
from support import imported


def test_a_citation_opens_its_text_at_the_marked_quote(app):
    app.ask("how often should the pH meter be calibrated")
    app.click("pond-sop.md · Meter care ↗")
    text = app.dialog(Reader).text
    app.until(lambda: text.verticalScrollBar().value())
    cursor = text.textCursor()
    assert cursor.block().text().startswith("Calibrate the pH meter")
    assert text.viewport().rect().contains(text.cursorRect())
    app.click("Close")


def test_a_citation_opens_its_page_of_a_pdf(open_window, empty, tmp_path):
    imported(empty, make_pdf(tmp_path / "rules.pdf"))
    app = open_window(empty.project.path)
    app.ask("when do I lift the trays")
    app.click("rules.pdf, page 2 · Feeding ↗")
    reader = app.dialog(Reader)
    app.until(lambda: reader.page)
    assert reader.place.text() == "Page 2 of 2" and reader.page.marked_at
    app.click("‹ Previous page")
    app.until(lambda: reader.page.number == 1)
    assert reader.page.marked_at is None
    app.click("Close")


def test_the_list_of_documents_tells_of_a_scan(open_window, empty, tmp_path):
    imported(empty, make_scan(tmp_path / "scan.pdf"))
    app = open_window(empty.project.path)
    app.pick("Project", "Documents…")
    dialog = app.dialog(DocumentsDialog)
    app.until(lambda: app.find("Add search by meaning (24 MB)"))
    assert "No text" in dialog.titles.item(0).text()
    app.click("Close")
