"""Chooses who answers what the built-in brain cannot."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QProgressBar,
    QSpinBox,
    QWidget,
)

from ...core.errors import FieldhandError
from ...core.models import downloading, keys, places, probing
from ...core.models.local_server import find_program
from ...core.settings import ModelChoice
from ...core.tools.context import Cancel
from ..widgets import button, label, row
from .working import WorkingDialog

_USUAL_MODELS = {
    "anthropic": ["claude-sonnet-5-5", "claude-haiku-5-5"],
    "openai": ["gpt-6.1-terra", "gpt-6-luna"],
}


def _try(choice: ModelChoice, cancel: Cancel) -> str:
    from ...core.models.trial import try_model  # Its libraries take seconds to load.

    return try_model(choice, cancel)


class ModelSettings(WorkingDialog):
    chosen = Signal(object, str)
    """The ModelChoice, and anything that the person should be told."""
    _progressed = Signal(float, float)

    def __init__(self, parent: QWidget, choice: ModelChoice) -> None:
        super().__init__(parent, "settings")
        self._choice, self._found = choice, list[ModelChoice]()
        self.setWindowTitle(self.tr("Language model"))
        self.resize(720, 600)
        self._make_editors(choice)
        self._lay_out()
        self._show_provider(choice)
        self._progressed.connect(self._show_progress)
        self._work.run("find", probing.find_running, self._show_running)

    def _make_editors(self, choice: ModelChoice) -> None:
        self.provider = QComboBox()
        for name, text in {
            "builtin": self.tr("None: the built-in brain alone"),
            "local": self.tr("A model on this computer, run by Fieldhand"),
            "ollama": "Ollama",
            "compatible": self.tr("LM Studio, llama.cpp, OpenRouter or another server"),
            "anthropic": "Anthropic",
            "openai": "OpenAI",
        }.items():
            self.provider.addItem(text, name)
        self.provider.setCurrentIndex(self.provider.findData(choice.provider))
        self.provider.activated.connect(lambda _: self._show_provider(self._usual()))
        self.model, self.address, self.server = (
            QComboBox(editable=True),
            QLineEdit(),
            QLineEdit(choice.server),
        )
        self.server.setPlaceholderText(self.tr("Found by itself, if it is installed"))
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.key.setPlaceholderText(
            self.tr("Kept in the system keyring. Leave empty to keep the saved one.")
        )
        self.everything = QCheckBox(
            self.tr("Send it every question, not just those the built-in brain cannot read")
        )
        self.everything.setChecked(choice.takes_everything)
        self.web = QCheckBox(self.tr("Let the provider search the web"))
        self.web.setChecked(choice.web_search)
        self.limits: dict[str, Any] = {
            "steps": QSpinBox(suffix=self.tr(" steps"), minimum=1, maximum=100),
            "seconds": QSpinBox(suffix=" s", minimum=10, maximum=3600),
            "tokens": QSpinBox(suffix=self.tr(" tokens"), minimum=4000, maximum=2_000_000),
            "dollars": QDoubleSpinBox(prefix="$", minimum=0.01, maximum=100),
        }
        called = {
            "steps": self.tr("Most steps"),
            "seconds": self.tr("Most seconds"),
            "tokens": self.tr("Most tokens"),
            "dollars": self.tr("Most dollars"),
        }
        for name, box in self.limits.items():
            box.setValue(getattr(choice, name))
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            box.setAccessibleName(called[name])
        for edited in (self.model.currentTextChanged, self.address.textChanged):
            edited.connect(self._show_destination)

    def _lay_out(self) -> None:
        self._get = button(self.tr("Get a local model (2.5 GB)"), self._download)
        self.running = QComboBox(placeholderText=self.tr("Choose one of their models…"))
        self.running.activated.connect(lambda place: self._show_provider(self._found[place]))
        self._test = button(self.tr("Test connection"), self._try_it)
        self._stop = button(self.tr("Stop"), lambda: self._cancel.set(), "danger")
        self._progress = QProgressBar(textVisible=False)
        self._where, self.outcome = label(kind="muted"), label()
        self._form = form = QFormLayout()
        form.setVerticalSpacing(8)
        remote = ("ollama", "compatible", "anthropic", "openai")
        keyed = row(self.key, button(self.tr("Forget"), self._forget_key, "link"))
        self._rows: list[tuple[str, Any, tuple[str, ...]]] = [
            (self.tr("Running here"), self.running, ()),
            (self.tr("Address"), self.address, remote[:2]),
            (self.tr("Model"), self.model, ("local", *remote)),
            (
                "",
                row(self._get, button(self.tr("Pick a file…"), self._pick_file), None),
                ("local",),
            ),
            ("llama-server", self.server, ("local",)),
            (self.tr("Key"), keyed, remote[1:]),
            ("", self.everything, ("local", *remote)),
            ("", self.web, remote[2:]),
            (self.tr("Most for one question"), row(*self.limits.values()), ("local", *remote)),
        ]
        form.addRow(self.tr("Model from"), self.provider)
        for text, field, _ in self._rows:
            form.addRow(text, field)
            if text and isinstance(field, QWidget):
                field.setAccessibleName(text)
        self.provider.setAccessibleName(self.tr("Model from"))
        self.key.setAccessibleName(self.tr("Key"))
        self.save = button(self.tr("Save"), self._save, "primary")
        self.column.addWidget(
            label(
                self.tr(
                    "The built-in brain answers everyday questions at once."
                    " A language model takes the open-ended ones."
                ),
                "headline",
            )
        )
        self.column.addLayout(form)
        for part in (self._where, self._progress, self.outcome):
            self.column.addWidget(part)
        self.column.addStretch()
        self.column.addLayout(
            row(self._test, self._stop, None, button(self.tr("Cancel"), self.reject), self.save)
        )
        self._set_busy(False)

    def _usual(self) -> ModelChoice:
        provider = self.provider.currentData()
        known = [one for one in (self._choice, *self._found) if one.provider == provider]
        return (
            known[0]
            if known
            else ModelChoice(provider=provider, model=_USUAL_MODELS.get(provider, [""])[0])
        )

    def _show_provider(self, choice: ModelChoice) -> None:
        self.provider.setCurrentIndex(self.provider.findData(choice.provider))
        self.model.clear()
        self.model.addItems(
            [one.model for one in self._found if one.provider == choice.provider]
            or _USUAL_MODELS.get(choice.provider, [])
        )
        self.model.setCurrentText(choice.model)
        self.address.setText(places.address_of(choice))
        self.key.clear()
        self.outcome.clear()
        for _, field, providers in self._rows:
            self._form.setRowVisible(
                field, choice.provider in providers or (field is self.running and bool(self._found))
            )
        self._test.setVisible(choice.provider != "builtin")
        if choice.provider == "local":
            self._start(lambda: find_program(choice.server) and "", self.outcome.setText)
        self._show_destination()

    def _show_running(self, running: list[ModelChoice]) -> None:
        self._found = running
        self.running.addItems(
            [
                f"{one.model} ({'Ollama' if one.provider == 'ollama' else 'LM Studio'})"
                for one in running
            ]
        )
        self._form.setRowVisible(self.running, bool(running))

    def _show_destination(self) -> None:
        choice = self.choice()
        goes = self.tr(
            "Questions, and the records that the model looks up, go to {place}."
            " Each project asks first."
        )
        place = places.destination(choice)
        self._where.setText(
            goes.format(place=place) if place else self.tr("Nothing leaves this computer.")
        )
        self.save.setEnabled(choice.provider == "builtin" or bool(choice.model))

    def choice(self) -> ModelChoice:
        edited = {
            "provider": self.provider.currentData(),
            "model": self.model.currentText().strip(),
            "base_url": self.address.text().strip(),
            "server": self.server.text().strip(),
            "takes_everything": self.everything.isChecked(),
            "web_search": self.web.isChecked(),
        }
        return self._choice.model_copy(
            update=edited | {name: box.value() for name, box in self.limits.items()}
        )

    def _start(self, job: Callable[[], Any], then: Callable[[Any], object]) -> None:
        def guarded() -> Any:
            try:
                return job()
            except FieldhandError as error:
                return error

        def ended(result: Any) -> None:
            self._set_busy(False)
            if isinstance(result, FieldhandError):
                self.outcome.setText(f"✕ {result}")
            else:
                then(result)

        self._cancel = Cancel()
        self._set_busy(True)
        self._work.run(object(), guarded, ended)

    def _set_busy(self, is_busy: bool) -> None:
        self._progress.setRange(0, 0)
        for part in (self._progress, self._stop):
            part.setVisible(is_busy)
        for part in (self._test, self._get, self.provider):
            part.setEnabled(not is_busy)

    def _with_key_kept(self) -> Callable[[], str]:
        """A job that stores the typed key, and returns a warning if it will not last."""
        account, key = places.key_account(self.choice()), self.key.text().strip()
        warning = self.tr(
            "This computer has no keyring, so the key lasts only until Fieldhand closes."
        )
        return lambda: warning if key and not keys.keep_key(account, key) else ""

    def _forget_key(self) -> None:
        account = places.key_account(self.choice())
        self._start(
            lambda: keys.forget_key(account),
            lambda _: self.outcome.setText(self.tr("The saved key is gone.")),
        )

    def _try_it(self) -> None:
        choice, keep_key = self.choice(), self._with_key_kept()
        self.outcome.setText(
            self.tr("Asking it to make one tool call. None of your records are sent.")
        )
        self._start(
            lambda: f"{keep_key()} ✓ {_try(choice, self._cancel)}".strip(), self.outcome.setText
        )

    def _pick_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, self.tr("Pick a model"), "", self.tr("GGUF models (*.gguf)")
        )
        if name:
            self.model.setCurrentText(name)

    def _download(self) -> None:
        def fetched(path: object) -> None:
            self.model.setCurrentText(str(path))
            self.outcome.setText(self.tr("✓ Downloaded, and its checksum is right."))

        self._start(lambda: downloading.download(self._progressed.emit, self._cancel), fetched)

    def _show_progress(self, done: float, size: float) -> None:
        self._progress.setRange(0, 1000)
        self._progress.setValue(int(1000 * done / size))
        told = self.tr("{done} of {size} MB from huggingface.co. If stopped, it goes on from here.")
        self.outcome.setText(told.format(done=f"{done / 1e6:,.0f}", size=f"{size / 1e6:,.0f}"))

    def _save(self) -> None:
        def kept(warning: str) -> None:
            self.chosen.emit(self.choice(), warning)
            self.accept()

        self._cancel.set()
        self._start(self._with_key_kept(), kept)
