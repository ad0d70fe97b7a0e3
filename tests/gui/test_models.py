from PySide6.QtWidgets import QLabel, QLineEdit, QPlainTextEdit

from fieldhand.core.models import keys, probing
from fieldhand.core.settings import Settings
from fieldhand.gui.dialogs.approval import ApprovalDialog
from fieldhand.gui.dialogs.model_settings import ModelSettings
from model_server import Reply, call, error

OPEN_QUESTION = "Summarise how the woodland is doing"
COUNT = call("query", layer="trees", measures=[{"stat": "count"}])
MARK_DEAD = call(
    "update_records",
    layer="trees",
    where=[[{"column": "tag", "values": ["T014"]}]],
    values={"health": "dead"},
)


def with_model(open_window, choice):
    Settings(model=choice).save()
    return open_window()


def texts(widget):
    return " ".join(one.text() for one in widget.findChildren(QLabel))


def test_settings_finds_a_running_server_tests_it_and_the_badge_names_it(
    app, model_server, home, monkeypatch
):
    found = probing.find_running({"compatible": f"{model_server.address}/v1"})
    monkeypatch.setattr(probing, "find_running", lambda: found)
    app.click(app.window.toolbar.badge.text())
    dialog = app.dialog(ModelSettings)
    app.until(dialog.running.isVisible)
    app.choose(dialog.running, "scripted (LM Studio)")
    app.qtbot.keyClicks(dialog.key, "sk-not-for-any-file")
    assert dialog.key.echoMode() == QLineEdit.EchoMode.Password
    model_server.play(call("calculate", expression="17 * 23"))
    app.click("Test connection", dialog)
    app.until(lambda: "correct tool call" in dialog.outcome.text())
    app.click("Save", dialog)
    app.until(lambda: "scripted" in app.window.toolbar.badge.text())
    assert keys.find_key("127.0.0.1") == "sk-not-for-any-file"
    assert not any(
        b"sk-not-for-any-file" in path.read_bytes() for path in home.rglob("*") if path.is_file()
    )


def test_text_streams_and_stop_ends_it(open_window, model_server):
    app = with_model(open_window, model_server.choice())
    model_server.play(Reply("Looking into it", ending="held"))
    app.type(OPEN_QUESTION)
    app.until(lambda: app.window.chat.cards[-1].headline.text() == "Looking into it")
    app.click("Stop")
    assert app.answer().status == "stopped"


def test_an_invented_figure_is_struck_out_and_the_trace_shows_tokens(open_window, model_server):
    app = with_model(open_window, model_server.choice())
    model_server.play(COUNT, *["There are 60 trees <b>and</b> 777 saplings."] * 2)
    app.ask(OPEN_QUESTION)
    assert (
        app.window.chat.cards[-1].headline.text()
        == "There are 60 trees &lt;b&gt;and&lt;/b&gt; <s>777</s> ⚠ saplings."
    )
    assert "110 tokens" in app.steps()[0].text(0)


def test_a_change_that_was_not_asked_for_needs_the_button_first(open_window, model_server):
    app = with_model(open_window, model_server.choice())
    model_server.play(MARK_DEAD, "I may not.", MARK_DEAD, "It is done.")
    assert app.ask(OPEN_QUESTION).steps[0].status == "refused"
    app.click("Allow changes for this question")
    app.click("Approve", app.dialog(ApprovalDialog))
    assert app.answer().status == "changed"


def test_an_outage_offers_the_built_in_brain(open_window, model_server):
    app = with_model(open_window, model_server.choice(takes_everything=True))
    model_server.play(*[error(500)] * 4)
    assert "out of service" in app.ask("how many trees").text
    app.click("Go on with the built-in brain")
    assert app.answer().results[0].value == 60


def test_the_first_cloud_request_asks_and_shows_what_is_sent(open_window, model_server):
    app = with_model(
        open_window, model_server.choice("ollama").model_copy(update={"model": "big-cloud"})
    )
    assert "data goes to ollama.com" in app.window.toolbar.badge.text()
    app.type(OPEN_QUESTION)
    dialog = app.dialog(ApprovalDialog)
    assert "dbh_cm" in dialog.findChild(QPlainTextEdit).toPlainText()
    app.click("Deny", dialog)
    assert ("Nothing was sent" in app.answer().text, model_server.requests) == (True, [])


def test_the_dialog_says_when_outside_text_was_read(open_window, model_server, monkeypatch):
    choice = model_server.choice("anthropic", web_search=True, takes_everything=True)
    monkeypatch.setenv("FIELDHAND_API_KEY", "sk-for-the-test")
    app = with_model(open_window, choice)
    model_server.play(
        Reply("Teak grows slowly.", search=("https://example.org/teak", "Teak grows slowly.")),
        MARK_DEAD,
    )
    app.ask(OPEN_QUESTION)
    app.type("mark T014 as dead")
    assert "other people's text, from the web" in texts(app.dialog(ApprovalDialog))
