"""The `fieldhand` command with the two checks on a model's answer taken out.

It shows what the checks are worth; docs/figures.md says how to run it.
"""

from unittest import mock

from fieldhand.core.models.brain import ModelBrain
from fieldhand.gui.launch import main

if __name__ == "__main__":
    with (
        mock.patch.object(ModelBrain, "words_left_out", return_value=[]),
        mock.patch.object(ModelBrain, "figures_unsupported", return_value=[]),
    ):
        main()
