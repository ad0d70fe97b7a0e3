import ast
import re
import subprocess
from pathlib import Path

import PySide6
import pytest
from PySide6.QtCore import QCoreApplication, QLocale

from fieldhand import gui
from fieldhand.gui.app import translate

SHOWS_TEXT = re.compile(
    r"label|button|tell|say|add(Action|Menu|Tab|Row|Item|Items)|Q(Label|CheckBox|Menu|Action)"
    r"|set(Text|WindowTitle|ToolTip|PlaceholderText|Accessible\w+|\w*HeaderLabels)"
)
NAMES = {"Fieldhand"}
GERMAN = """<TS version="2.1" language="de"><context><name>ChatPanel</name>
<message><source>Ask</source><translation>Fragen</translation></message></context></TS>"""


def bare_words(node):
    """The literal text that an argument shows, unless it comes out of a call."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return re.findall(r"[A-Z][a-z]+|[a-z]{3,}", node.value)
    parts = {
        ast.JoinedStr: lambda: node.values,
        ast.List: lambda: node.elts,
        ast.IfExp: lambda: [node.body, node.orelse],
        ast.BinOp: lambda: [node.left, node.right],
    }.get(type(node), list)()
    return [word for part in parts for word in bare_words(part)]


def faults_in(path):
    for call in ast.walk(ast.parse(path.read_text("utf-8"))):
        if not (isinstance(call, ast.Call) and call.args):
            continue
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        shown = call.args[1 if name == "tell" else 0]
        if SHOWS_TEXT.fullmatch(name) and set(bare_words(shown)) - NAMES:
            yield f"{path.name}:{call.lineno} is not translated"
        if name == "tr" and not isinstance(shown, ast.Constant):
            yield f"{path.name}:{call.lineno} cannot be found by lupdate"


def test_interface_text_goes_through_tr():
    files = list(Path(gui.__file__).parent.rglob("*.py"))
    assert len(files) > 40
    assert [fault for path in files for fault in faults_in(path)] == []


@pytest.fixture
def german(qapp, tmp_path):
    (source := tmp_path / "fieldhand_de.ts").write_text(GERMAN)
    subprocess.run([Path(PySide6.__file__).parent / "lrelease", source], check=True)
    yield (installed := [])
    for one in installed:
        QCoreApplication.removeTranslator(one)


def test_the_translation_for_the_locale_is_loaded(german, open_window, tmp_path):
    assert translate(QLocale("fr_FR"), tmp_path) == []
    german += translate(QLocale("de_AT"), tmp_path)
    assert open_window().window.chat.send.text() == "Fragen"
