"""Where the packaged app starts. It points Fieldhand at the programs that were packed with it."""

import os
import sys
from importlib import import_module
from pathlib import Path

PACKED = Path(getattr(sys, "_MEIPASS", ""))

os.environ["MONTY_BIN"] = str(PACKED / ("monty.exe" if os.name == "nt" else "monty"))
os.environ["PATH"] = os.pathsep.join([str(PACKED / "llama"), os.environ.get("PATH", os.defpath)])
# We have our libraries by now. A program that we start must not be given them in place of its own.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
import_module("fieldhand.gui.launch").main()
